/* Compiler hints and small types that the runtime's other headers share. */
#ifndef WAKE_BASE_H
#define WAKE_BASE_H

#include <wake.h>

#define WAKE_UNUSED __attribute__((unused))
#define WAKE_INLINE static inline __attribute__((always_inline, unused))
#define WAKE_FUSED static inline __attribute__((unused))
#define WAKE_APART static __attribute__((noinline, unused))
#define WAKE_PRINTF(pattern) __attribute__((format(printf, pattern, (pattern) + 1)))
#define WAKE_LIKELY(test) __builtin_expect(!!(test), 1)
#define WAKE_UNLIKELY(test) __builtin_expect(!!(test), 0)

/* Two cache lines, since processors fetch them in pairs. */
#define WAKE_OWN_LINE __attribute__((aligned(128)))

#define WAKE_CONTAINER(pointer, type, member) \
  ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* &whole->member. Given that, GCC looks through all of a stage's struct again at every call. */
#define WAKE_MEMBER(whole, member) \
  ((__typeof__(&(whole)->member))(void *)((char *)(whole) + offsetof(__typeof__(*(whole)), member)))

/* Accesses that are atomic and order nothing. */
#define WAKE_PEEK(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define WAKE_POKE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

/* Adds to a counter that one thread writes and any may read. */
#define WAKE_COUNT(counter, amount) WAKE_POKE(counter, WAKE_PEEK(counter) + (amount))

/* Our half of an asymmetric fence. The other thread pays, with wake_fence_all_threads(). */
#define WAKE_LIGHT_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* In one stage. wakec checks this too. */
enum { WAKE_MOST_THREADS = 4096 };

#ifdef __has_feature
#define WAKE_HAS_FEATURE(name) __has_feature(name)
#else
#define WAKE_HAS_FEATURE(name) 0
#endif

#if defined __SANITIZE_ADDRESS__ || WAKE_HAS_FEATURE(address_sanitizer)
#define WAKE_ADDRESS_SANITIZER 1
#else
#define WAKE_ADDRESS_SANITIZER 0
#endif

#if defined __SANITIZE_THREAD__ || WAKE_HAS_FEATURE(thread_sanitizer)
#define WAKE_THREAD_SANITIZER 1
#else
#define WAKE_THREAD_SANITIZER 0
#endif

/* An event's number in its lane. It would take centuries to wrap. It is not uint64_t, so that the
 * compiler knows that storing a user's integer does not change a cursor. */
typedef unsigned long long wake_seq;

/* A hook, alarm or watch of a handler. */
typedef void wake_body(void *self);

typedef struct wake_node wake_node;

#endif
