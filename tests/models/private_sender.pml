/* A private sender's race with the end of its lane: runtime/door.c names the steps. The reader must
 * take exactly the events whose send succeeded. Each WITHOUT_ name leaves one step out.
 *
 * holds:
 * fails: -DWITHOUT_HOLDING_THE_READER
 * fails: -DWITHOUT_ZEROING_THE_LIMIT
 * fails: -DWITHOUT_FENCING_ALL_THREADS
 * fails: -DWITHOUT_READING_THE_TAIL_FIRST
 * fails: -DWITHOUT_ASKING_UNDER_THE_LOCK
 */
#define EVENTS 3
#define NONE 255

#define SENDER 0
#define STOPPER 1

#define TAIL 0
#define ADDRESSES 1
#include "lib/store_buffers.pml"

/* These are stored with a fence. */
byte room = EVENTS, limit = 2, lane_end = NONE;
bool locked, closed, sender_is_done;
byte accepted;

inline lock() {
  fence(me);
  atomic { !locked -> locked = true }
}

active proctype sender() {
  byte me = SENDER, tail;
  do
  :: tail >= room -> break
  :: else ->
     tail++;
     store(TAIL, tail);
     if
     :: tail < limit -> accepted++
     :: else ->
#ifndef WITHOUT_ASKING_UNDER_THE_LOCK
        lock();
#endif
        if
        :: tail > lane_end -> tail = lane_end; store_and_fence(TAIL, tail)
        :: else -> accepted++; limit = (closed -> 0 : EVENTS + 1)
        fi;
        locked = false
     fi
  od;
  sender_is_done = true
}

active proctype stopper() {
  byte me = STOPPER;
  room = 0;
  lock();
#ifndef WITHOUT_HOLDING_THE_READER
  lane_end = 0; /* E1 */
#endif
#ifndef WITHOUT_ZEROING_THE_LIMIT
  limit = 0; /* E2 */
#endif
#ifndef WITHOUT_FENCING_ALL_THREADS
  fence(SENDER);
#endif
  byte seen;
  seen = memory[TAIL];
  lane_end = seen; /* E3 */
  closed = true;
  locked = false
}

active proctype reader() {
  byte head, tail, cut;
  bool is_final;
  do
  :: is_final -> break
  :: else ->
     is_final = closed;
#ifdef WITHOUT_READING_THE_TAIL_FIRST
     cut = lane_end;
     tail = memory[TAIL];
#else
     tail = memory[TAIL];
     cut = lane_end;
#endif
     tail = (cut < tail -> cut : tail);
     head = (head < tail -> tail : head)
  od;
  sender_is_done;
  assert(head == accepted)
}
