/* What the runtime needs from the operating system beyond POSIX. See linux.c. */
#ifndef WAKE_SYSTEM_H
#define WAKE_SYSTEM_H

#include <wake.h>

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

static inline int64_t wake_time_after(int64_t time, int64_t delay) {
  return delay > WAKE_FOREVER - time ? WAKE_FOREVER : time + GREATER(delay, 0);
}

/* Monotonic nanoseconds. */
WAKE_API int64_t wake_clock(void);

/* Sleeps while *word is `expected`, until `deadline` at most. May return early. */
void wake_futex_wait(uint32_t *word, uint32_t expected, int64_t deadline);
/* Wakes all. Safe in a signal handler, and leaves errno alone. */
void wake_futex_wake(uint32_t *word);

/* Whether wake_fence_all_threads() works in this process. */
bool wake_can_fence_all_threads(void);
/* Acts as a full fence on every thread of the process. */
void wake_fence_all_threads(void);

/* A bell is a descriptor that another thread, or a signal handler, can make readable. */
WAKE_API int wake_bell_open(void);
WAKE_API void wake_bell_ring(int bell);
WAKE_API void wake_bell_silence(int bell);

/* A timer is a descriptor that is readable from its deadline, which is above 0, until it is set
 * anew. */
int wake_timer_open(void);
void wake_timer_set(int timer, int64_t deadline);

/* 1 if `fd` can be waited for, 0 if it is always ready, or -1 with errno set. */
int wake_can_poll(int fd);

/* These act on the calling thread. Those that can fail return false and set errno. */
void wake_name_thread(const char *name);
bool wake_pin_thread(int64_t cpu);
bool wake_nice_thread(int64_t niceness);

/* Opens a file, or returns -1, from which another thread can tell whether this one is blocked. */
int wake_thread_state_open(void);
bool wake_thread_is_blocked(int state_file);

/* The CPUs that the calling thread may run on, whatever its quota. */
int wake_usable_cores(void);

/* A hint for a large table that is read at random. */
void wake_prefer_huge_pages(void *memory, size_t size);

uint64_t wake_random_seed(void);

#endif
