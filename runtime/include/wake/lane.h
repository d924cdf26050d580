/* The sending end of a lane: a ring with one writer. runtime/lane.c argues why it is right.
 * Valid C and C++. */
#ifndef WAKE_LANE_H
#define WAKE_LANE_H

#include <wake/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Slots, and apart from them the contents of bytes, may each take this much of a queue. */
#define WAKE_QUEUE_BYTES ((size_t)4 << 20)
/* Without `capacity`, a ring takes about this much, or has this many slots if that is more. Large
 * events lap a small ring so fast that each line is still in the reader's cache when it is due. */
#define WAKE_RING_BYTES ((size_t)512 << 10)
#define WAKE_RING_SLOTS 4096

#if defined __x86_64__ && !WAKE_THREAD_SANITIZER
#define WAKE_PLAIN_TAIL 1
#else
#define WAKE_PLAIN_TAIL 0
#endif

/* A lane into a stage that spins also puts each small event beside its tail, so that a lone event
 * crosses between cores in one cache line, not two. */
#define WAKE_EXPRESS_BYTES 24
#define WAKE_IS_EXPRESS(slot) (WAKE_PLAIN_TAIL && sizeof(slot) <= WAKE_EXPRESS_BYTES)

typedef struct wake_lane {
  WAKE_OWN_LINE wake_seq tail; /* events published; the slot for one more is always free */
  char express[2][WAKE_EXPRESS_BYTES];
  WAKE_OWN_LINE wake_seq limit; /* publishing this many takes the slow path; a sleeper zeroes it */
  uintptr_t origin;             /* where slot 0 would be if this lap of the ring went back so far */
  wake_seq room;                /* while tail is below this, publishing does not wait */
  char *spare, *spare_end;      /* free space for the contents of bytes */
  wake_seq express_tail; /* the sender's own copy, since a spinning reader takes the tail's line */
  bool overflowed;       /* a feedback lane that takes no more */
  struct wake_queue *queue;
} wake_lane;

/* The lanes into a keyed instance of a pool: one for each worker. */
typedef struct {
  wake_lane *lanes;
  uint32_t count;
} wake_shards;

/* These leave errno alone. Those that wait serve what lies downstream meanwhile. */
WAKE_API void wake_lane_advance(wake_lane *lane);
WAKE_API bool wake_lane_find_room(wake_lane *lane, size_t extent);
WAKE_API bool wake_lane_await_room(wake_lane *lane, size_t extent, int64_t timeout);
WAKE_API bool wake_lane_await_space(wake_lane *lane, size_t extent);
WAKE_API void wake_lane_count_overflow(wake_lane *lane);
WAKE_API void wake_lane_count_dropped(wake_lane *lane);
WAKE_API void wake_lane_count_diverted(wake_lane *lane);

/* Publishes as many of `count` events as fit without waiting, and returns how many. */
WAKE_API size_t wake_lane_put_many(wake_lane *lane, const void *events, size_t count);

/* The slot of an event that the reader has not taken yet, or NULL if there is none. The reader
 * keeps off it until wake_lane_merged(). */
WAKE_API void *wake_lane_untaken(wake_lane *lane);
WAKE_API void wake_lane_merged(wake_lane *lane);
/* Instead of that, if there was no memory for the event. Fails the graph. */
WAKE_API void wake_lane_fail_to_merge(wake_lane *lane, const void *untaken);

/* The reader has a copy of every line that we are about to write. Asking for them ahead of time
 * keeps the stores from waiting one by one. */
WAKE_INLINE void wake_prepare_to_write(uintptr_t address) {
  __builtin_prefetch((void *)(address + 1024), 1); // NOLINT(performance-no-int-to-ptr)
}

WAKE_INLINE void *wake_lane_slot(const wake_lane *lane, wake_seq number, size_t slot_size) {
  uintptr_t address = lane->origin + (uintptr_t)number * slot_size;
  wake_prepare_to_write(address);
  return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

/* GCC copies a large struct with `rep movs`, which is slow to start and keeps the source in memory.
 * After a few moves in a row, it can build the event in its slot instead. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized" /* a sender may leave part of an array unset */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
WAKE_INLINE void wake_store_bulky(void *slot, const void *event, size_t size) {
#if defined __OPTIMIZE__ && !defined __clang__
  char *to = (char *)slot;
  const char *from = (const char *)event;
  typedef uint64_t piece __attribute__((vector_size(__BIGGEST_ALIGNMENT__), aligned(1), may_alias));
  typedef uint64_t word __attribute__((aligned(1), may_alias));
  size_t done = 0;
  if (size <= 16 * sizeof(word)) {
#pragma GCC unroll 16
    for (; done + sizeof(word) <= size; done += sizeof(word)) {
      uint64_t value = *(const word *)(from + done);
      __asm__("" : "+r"(value)); /* a load wider than the store just before it would stall */
      *(word *)(to + done) = value;
    }
  } else if (size <= 16 * sizeof(piece)) {
#pragma GCC unroll 16
    for (; done + sizeof(piece) <= size; done += sizeof(piece))
      *(piece *)(to + done) = *(const piece *)(from + done);
  } else {
    __asm__("" : "+r"(size)); /* so that it calls the C library */
  }
  memcpy(to + done, from + done, size - done);
#else
  memcpy(slot, event, size);
#endif
}
#pragma GCC diagnostic pop

/* Release-stores the tail, then says whether it has reached the limit. */
WAKE_INLINE bool wake_lane_store_tail(wake_lane *lane, wake_seq tail) {
#if WAKE_PLAIN_TAIL
  /* Every store is a release here. After a plain one, unlike an atomic one, the compiler still
   * knows the tail, and carries it round the sender's loop in a register. The comparison names the
   * tail as an input, which keeps the store ahead of it. */
  bool reached;
  __asm__ volatile("" ::: "memory");
  lane->tail = tail;
  __asm__ volatile("cmp{q %2, %1| %1, %2}"
                   : "=@ccae"(reached)
                   : "r"(tail), "m"(lane->limit), "m"(lane->tail));
  return reached;
#else
  __atomic_store_n(&lane->tail, tail, __ATOMIC_RELEASE);
  WAKE_LIGHT_FENCE();
  return tail >= WAKE_PEEK(lane->limit);
#endif
}

/* The fence keeps this behind the last tail store, by which a reader knows its copy is stale. */
WAKE_INLINE void wake_lane_express(wake_lane *lane, wake_seq number, const void *slot,
                                   size_t size) {
  lane->express_tail = number + 1;
  WAKE_LIGHT_FENCE();
  if (size <= WAKE_EXPRESS_BYTES) memcpy(lane->express[number & 1], slot, size);
}

/* Publishes the event in slot `number`. If that fills the lane, waits until it has room. */
WAKE_INLINE void wake_lane_publish(wake_lane *lane, wake_seq number) {
  if (WAKE_LIKELY(!wake_lane_store_tail(lane, number + 1))) return;
  wake_lane_advance(lane);
#if WAKE_PLAIN_TAIL
  lane->tail = number + 1; /* no change, but now the compiler knows it on both paths */
#endif
}

/* False, and counts the event, once a feedback lane has passed its limit. */
WAKE_INLINE bool wake_lane_feeds_back(wake_lane *lane) {
  if (WAKE_LIKELY(!lane->overflowed)) return true;
  wake_lane_count_overflow(lane);
  return false;
}

WAKE_INLINE bool wake_lane_has_space(const wake_lane *lane, size_t extent) {
  return extent <= (size_t)(lane->spare_end - lane->spare);
}

/* Makes `extent` bytes free at lane->spare. False means no memory, and the graph has failed. */
WAKE_INLINE bool wake_lane_make_space(wake_lane *lane, size_t extent) {
  return WAKE_LIKELY(wake_lane_has_space(lane, extent)) || wake_lane_await_space(lane, extent);
}

/* Whether an event whose bytes take `extent` can be sent without waiting. */
WAKE_INLINE bool wake_lane_fits(wake_lane *lane, size_t extent) {
  return WAKE_LIKELY(lane->tail < lane->room && wake_lane_has_space(lane, extent)) ||
         wake_lane_find_room(lane, extent);
}

WAKE_INLINE bool wake_lane_fits_within(wake_lane *lane, size_t extent, int64_t timeout) {
  return wake_lane_fits(lane, extent) ||
         (timeout > 0 && wake_lane_await_room(lane, extent, timeout));
}

WAKE_INLINE bool wake_shards_fit(const wake_shards *shards, size_t extent, int64_t timeout) {
  for (uint32_t i = 0; i < shards->count; i++)
    if (!wake_lane_fits_within(&shards->lanes[i], extent, timeout)) return false;
  return true;
}

/* Takes the high half of the hash, since key tables take the low half. */
WAKE_INLINE wake_lane *wake_shard(const wake_shards *shards, uint64_t hash) {
  return &shards->lanes[(hash >> 32) * shards->count >> 32];
}

/* What a drain function is told of the events it is given. */
typedef struct wake_batch {
  wake_seq first; /* the number of the first */
  int sender;     /* which worker of its stage sent them */

  /* In a pool, where an idle worker may take over the rest of a batch. See runtime/pool.c. */
  wake_seq begun;  /* the worker has begun, or is about to begin, the events below this */
  wake_seq limit;  /* from this event on it must ask first */
  wake_seq copied; /* it is done with the slots below this */
} wake_batch;

WAKE_API bool wake_batch_still_owns(wake_batch *batch, wake_seq number);

/* Whether the batch's event `index` is still this worker's to handle. */
WAKE_INLINE bool wake_batch_begin(wake_batch *batch, size_t index) {
  wake_seq number = batch->first + index;
  WAKE_POKE(batch->begun, number + 1);
  WAKE_LIGHT_FENCE();
  return WAKE_LIKELY(number < WAKE_PEEK(batch->limit)) || wake_batch_still_owns(batch, number);
}

WAKE_INLINE void wake_batch_copied(wake_batch *batch, size_t index) {
  __atomic_store_n(&batch->copied, batch->first + index + 1, __ATOMIC_RELEASE);
}

#ifdef __cplusplus
}
#endif
#endif
