/* How a lane's sender and reader sleep and wake each other: runtime/lane.c names the steps.
 *
 * The sender sends EVENTS events and then does nothing more, so a lost wake-up shows as a thread
 * that sleeps for ever. Each WITHOUT_ name leaves one step out.
 *
 * holds:
 * holds: -DNO_MEMBARRIER
 * fails: -DWITHOUT_ZEROING_THE_LIMIT
 * fails: -DWITHOUT_FENCING_ALL_THREADS
 * fails: -DWITHOUT_THE_READERS_SECOND_LOOK
 * fails: -DWITHOUT_SETTING_THE_WORD_FIRST
 * fails: -DWITHOUT_REFILLING_FIRST
 * fails: -DWITHOUT_THE_FENCE_IN_THE_REFILL
 * fails: -DWITHOUT_THE_FENCE_IN_THE_REFILL -DNO_MEMBARRIER
 * fails: -DWITHOUT_THE_SENDERS_SECOND_LOOK
 * fails: -DWITHOUT_THE_FENCE_AFTER_THE_HEAD
 * fails: -DWITHOUT_THE_FENCE_AFTER_WANTED
 */
#define EVENTS 5
#define CAPACITY 2

#define SENDER 0
#define READER 1

/* Addresses. The first two are the threads' sleeping words. */
#define TAIL 2
#define LIMIT 3
#define HEAD 4
#define WANTED 5
#define ADDRESSES 6

#include "lib/store_buffers.pml"

/* A futex returns once its word has been cleared. */
inline sleep() { fence(me); memory[me] == 0 }

inline wake(thread) {
  if
  :: LOAD(thread) -> store_and_fence(thread, 0)
  :: else
  fi
}

inline refill() {
#ifdef NO_MEMBARRIER
  store(LIMIT, 0);
#else
  store(LIMIT, room >= tail -> room + 1 : 0);
#endif
#ifndef WITHOUT_THE_FENCE_IN_THE_REFILL
  fence(me)
#endif
}

inline refill_and_wake() {
#ifdef WITHOUT_REFILLING_FIRST
  wake(READER);
  refill()
#else
  refill();    /* S1 */
  wake(READER) /* S2 */
#endif
}

inline refresh() { room = LOAD(HEAD) + CAPACITY }

inline await_room() {
  do
  :: tail <= room -> break
  :: else ->
     store_and_fence(me, 1);
     store(WANTED, 1);
#ifndef WITHOUT_THE_FENCE_AFTER_WANTED
     fence(me);
#endif
#ifndef WITHOUT_THE_SENDERS_SECOND_LOOK
     refresh();
#endif
     if
     :: tail > room -> sleep()
     :: else
     fi;
     store_and_fence(me, 0);
     refresh()
  od
}

active proctype sender() {
  byte me = SENDER, tail, room;
  do
  :: tail == EVENTS -> break
  :: else ->
     tail++;
     assert(tail <= memory[HEAD] + CAPACITY + 1);
     store(TAIL, tail);
     if
     :: tail < LOAD(LIMIT)
     :: else ->
        refresh();
        if
        :: tail > room -> refill_and_wake(); await_room()
        :: else
        fi;
        refill_and_wake()
     fi
  od
}

inline arm() {
#ifndef WITHOUT_SETTING_THE_WORD_FIRST
  store_and_fence(me, 1); /* R1 */
#endif
#ifndef WITHOUT_ZEROING_THE_LIMIT
  store_and_fence(LIMIT, 0); /* R2 */
#endif
#ifdef WITHOUT_SETTING_THE_WORD_FIRST
  store_and_fence(me, 1);
#endif
#if !defined WITHOUT_FENCING_ALL_THREADS && !defined NO_MEMBARRIER
  fence(SENDER) /* R3 */
#endif
}

inline take() {
  head++;
  store(HEAD, head);
#ifndef WITHOUT_THE_FENCE_AFTER_THE_HEAD
  fence(me);
#endif
  if
  :: LOAD(WANTED) -> store_and_fence(WANTED, 0); wake(SENDER)
  :: else
  fi
}

active proctype reader() {
  byte me = READER, head;
  do
  :: head == EVENTS -> break
  :: head < LOAD(TAIL) -> take()
  :: else ->
     arm();
#ifdef WITHOUT_THE_READERS_SECOND_LOOK
     sleep();
#else
     if
     :: head == LOAD(TAIL) -> sleep() /* R4, R5 */
     :: else
     fi;
#endif
     store_and_fence(me, 0)
  od
}
