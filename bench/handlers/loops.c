/* What a plain C program would do for each case: loops LOOP --n COUNT --file FILE. */
#include "../common/serve.h"
#include "work.h"

#include <pthread.h>
#include <string.h>

static uint64_t n;
static const char *file;
static char text[4096];

#define EACH_X for (uint64_t x = 0, count = n; x < count; x++)

/* A loop that makes `value` of each x. */
#define LOOP_OF(name, value)         \
  static void name(void) {           \
    EACH_X {                         \
      const uint64_t made = (value); \
      CONSUME(made);                 \
    }                                \
  }

LOOP_OF(range, x)
LOOP_OF(map, mix(x))
LOOP_OF(sizes, text_size(x))
LOOP_OF(read_clock, clock_ns())
LOOP_OF(numerals, snprintf(text, sizeof text, NUMERALS, x, (int)text_size(x)))
LOOP_OF(quote, snprintf(text, sizeof text, QUOTE, (int)text_size(x), letters, "seen"))
LOOP_OF(fractions, snprintf(text, sizeof text, FRACTION, (double)x / 7))
LOOP_OF(print, fwrite(letters, 1, text_size(x), stdout) + (putchar('\n') == EOF))

static void filter(void) { EACH_X if (is_chosen(x)) CONSUME(x); }

static void scan(void) {
  uint64_t sum = 0;
  EACH_X {
    sum += x;
    CONSUME(sum);
  }
}

static void copy_text(uint64_t x) {
  size_t size = text_size(x);
  __asm__("" : "+r"(size)); /* as if it came from outside */
  memcpy(text, letters, size);
  CONSUME(text);
}

static void copy(void) { EACH_X copy_text(x); }

static void locked_copy(void) {
  static pthread_spinlock_t lock;
  pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
  EACH_X {
    pthread_spin_lock(&lock);
    copy_text(x);
    pthread_spin_unlock(&lock);
  }
}

static void atomic(void) {
  static uint64_t sum;
  EACH_X __atomic_fetch_add(&sum, x, __ATOMIC_SEQ_CST);
}

static void batch(void) {
  enum { SIZE = 1000 };
  static uint64_t held[SIZE];
  size_t size = 0;
  EACH_X {
    held[size++] = x;
    if (size < SIZE) continue;
    for (size_t i = 0; i < size; i++) {
      uint64_t event = held[i];
      CONSUME(event);
    }
    size = 0;
  }
}

/* A chained hash table that doubles, with an allocation for each key. */
typedef struct Entry {
  struct Entry *next;
  uint64_t key, value;
} Entry;

static Entry **buckets;
static size_t bucket_count, entry_count;

static Entry **link_to(uint64_t key) {
  Entry **link = &buckets[(mix(mix(key) >> 20 ^ key) >> 24) & (bucket_count - 1)];
  while (*link && (*link)->key != key) link = &(*link)->next;
  return link;
}

static void grow(void) {
  Entry **old = buckets;
  size_t old_count = bucket_count;
  bucket_count = old_count ? 2 * old_count : 16;
  buckets = (Entry **)calloc(bucket_count, sizeof *buckets);
  if (!buckets) die("out of memory");
  for (size_t i = 0; i < old_count; i++) {
    for (Entry *entry = old[i], *next = NULL; entry; entry = next) {
      next = entry->next;
      entry->next = NULL;
      *link_to(entry->key) = entry;
    }
  }
  free((void *)old);
}

static Entry *find_or_add(uint64_t key) {
  if (entry_count >= bucket_count / 2) grow();
  Entry **link = link_to(key);
  if (*link) return *link;
  *link = malloc(sizeof **link);
  if (!*link) die("out of memory");
  **link = (Entry){.key = key};
  entry_count++;
  return *link;
}

static void take(uint64_t key) {
  Entry **link = link_to(key);
  Entry *entry = *link;
  if (!entry) return;
  *link = entry->next;
  CONSUME(entry->value);
  free(entry);
  entry_count--;
}

static void groups(void) { EACH_X find_or_add(mix(x) % 1000)->value += x; }
static void distinct(void) { EACH_X find_or_add(x); }

static void join_behind(uint64_t distance) {
  EACH_X {
    find_or_add(x)->value = x;
    take(x - distance);
  }
}

static void join(void) { join_behind(0); }
static void join_late(void) { join_behind(100000); }

static FILE *open_input(const char *path) {
  FILE *input = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
  if (!input) die("cannot open the input");
  return input;
}

static void each_line(const char *path, void (*handle)(char *line, size_t size)) {
  FILE *input = open_input(path);
  char *line = NULL;
  size_t room = 0;
  for (ssize_t size; (size = getline(&line, &room, input)) > 0;) handle(line, (size_t)size);
  free(line);
  fclose(input);
}

static void consume_line(char *line, size_t size) { CONSUME(line[size - 1]); }
static void print_line(char *line, size_t size) { fwrite(line, 1, size, stdout); }

static void print_file(char *path, size_t size) {
  path[size - 1] = '\0';
  each_line(path, print_line);
}

static void lines(void) { each_line(file, consume_line); }
static void files(void) { each_line(file, print_file); }

static void chunks(void) {
  FILE *input = open_input(file);
  for (size_t size; (size = fread(text, 1, sizeof text, input)) > 0;) print_line(text, size);
  fclose(input);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } loops[] = {{"range", range},         {"map", map},           {"text", sizes},
               {"clock", read_clock},    {"numerals", numerals}, {"quote", quote},
               {"fractions", fractions}, {"print", print},       {"filter", filter},
               {"scan", scan},           {"copy", copy},         {"locked-copy", locked_copy},
               {"atomic", atomic},       {"batch", batch},       {"groups", groups},
               {"distinct", distinct},   {"join", join},         {"join-late", join_late},
               {"lines", lines},         {"files", files},       {"chunks", chunks}};
  for (int i = 2; i + 1 < argc; i += 2) {
    if (strcmp(argv[i], "--n") == 0) n = strtoull(argv[i + 1], NULL, 10);
    if (strcmp(argv[i], "--file") == 0) file = argv[i + 1];
  }
  for (size_t i = 0; argc > 1 && i < sizeof loops / sizeof *loops; i++) {
    if (strcmp(argv[1], loops[i].name) != 0) continue;
    loops[i].run();
    return 0;
  }
  die("usage: loops LOOP --n COUNT --file FILE");
}
