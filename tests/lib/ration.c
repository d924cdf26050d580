/* See ration.h. Its atomics are relaxed, so that they hide no race from ThreadSanitizer.
 *
 * A whole program is rationed by its environment: RATION="RESOURCE NTH FOR_GOOD", as numbers. As it
 * exits, it writes "REFUSED LIVE_BLOCKS" to the file `ration`. */
#include "ration.h"

#include <errno.h>
#include <event2/event.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define GET(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define SET(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)
#define SWAP(place, from, to)                                                       \
  atomic_compare_exchange_strong_explicit(&(place), from, to, memory_order_relaxed, \
                                          memory_order_relaxed)

static struct { atomic_int requests, first, end; } rations[2];

/* Blocks are listed, not counted, because libc also hands out blocks that the program frees. */
static _Atomic(void *) blocks[1 << 16];
static atomic_int slots_used;

void ration_refuse(resource what, int nth, bool for_good) {
  SET(rations[what].requests, 0);
  SET(rations[what].first, nth);
  SET(rations[what].end, for_good ? INT_MAX : nth + 1);
}

bool ration_lift(resource what) {
  SET(rations[what].end, 0);
  return GET(rations[what].requests) > GET(rations[what].first);
}

int ration_live_blocks(void) {
  int count = 0;
  for (int i = 0; i < GET(slots_used); i++) count += GET(blocks[i]) != NULL;
  return count;
}

static bool grants(resource what) {
  int request = atomic_fetch_add_explicit(&rations[what].requests, 1, memory_order_relaxed);
  if (request < GET(rations[what].first) || request >= GET(rations[what].end)) return true;
  errno = what == MEMORY ? ENOMEM : EAGAIN;
  return false;
}

static bool replace(void *from, void *to) {
  for (int i = 0; i < GET(slots_used); i++) {
    void *found = GET(blocks[i]);
    if (found == from && SWAP(blocks[i], &found, to)) return true;
  }
  return false;
}

static void *listed(void *block) {
  while (block && !replace(NULL, block))
    if (atomic_fetch_add_explicit(&slots_used, 1, memory_order_relaxed) + 1 ==
        sizeof blocks / sizeof *blocks)
      abort();
  return block;
}

#define ALLOCATOR(name, parameters, arguments) \
  void *__real_##name parameters;              \
  void *__wrap_##name parameters { return grants(MEMORY) ? listed(__real_##name arguments) : NULL; }

ALLOCATOR(malloc, (size_t size), (size))
ALLOCATOR(calloc, (size_t count, size_t size), (count, size))
ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
ALLOCATOR(strdup, (const char *text), (text))
ALLOCATOR(strndup, (const char *text, size_t size), (text, size))

void *__real_realloc(void *block, size_t size);
void __real_free(void *block);
int __real_posix_memalign(void **block, size_t alignment, size_t size);
int __real_vasprintf(char **text, const char *pattern, va_list arguments);
FILE *__real_open_memstream(char **text, size_t *size);
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

void *__wrap_realloc(void *block, size_t size) {
  if (!grants(MEMORY)) return NULL;
  if (block) replace(block, NULL);
  return listed(__real_realloc(block, size));
}

void *__wrap_reallocarray(void *block, size_t count, size_t size) {
  return __wrap_realloc(block, count * size);
}

void __wrap_free(void *block) {
  if (block) replace(block, NULL);
  __real_free(block);
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t size) {
  if (!grants(MEMORY) || __real_posix_memalign(block, alignment, size)) return ENOMEM;
  listed(*block);
  return 0;
}

int __wrap_vasprintf(char **text, const char *pattern, va_list arguments) {
  int size = grants(MEMORY) ? __real_vasprintf(text, pattern, arguments) : -1;
  if (size >= 0) listed(*text);
  return size;
}

/* What a library that was built with _FORTIFY_SOURCE calls instead. */
int __wrap___vasprintf_chk(char **text, int level, const char *pattern, va_list arguments) {
  (void)level;
  return __wrap_vasprintf(text, pattern, arguments);
}

FILE *__wrap_open_memstream(char **text, size_t *size) {
  return grants(MEMORY) ? __real_open_memstream(text, size) : NULL;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
  return grants(THREADS) ? __real_pthread_create(thread, attributes, run, argument) : EAGAIN;
}

/* libevent warns on standard error when it is refused memory. */
static void ignore_warning(int severity, const char *message) {
  (void)severity;
  (void)message;
}

static resource of_the_program;

static void report(void) {
  FILE *file = fopen("ration", "we");
  if (!file) abort();
  fprintf(file, "%d %d\n", ration_lift(of_the_program), ration_live_blocks());
  fclose(file);
}

__attribute__((constructor)) static void begin(void) {
  event_set_log_callback(ignore_warning);
  event_set_mem_functions(__wrap_malloc, __wrap_realloc, __wrap_free);
  char *order = getenv("RATION");
  if (!order) return;
  of_the_program = (resource)strtol(order, &order, 10);
  int nth = (int)strtol(order, &order, 10);
  ration_refuse(of_the_program, nth, strtol(order, NULL, 10));
  atexit(report);
}
