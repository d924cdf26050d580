/* A host input. runtime/door.c explains its lock. Valid C and C++. */
#ifndef WAKE_PORT_H
#define WAKE_PORT_H

#include <wake/lane.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Its address tells threads apart, without the call that pthread_self() is. */
WAKE_API extern __thread char wake_thread_mark __attribute__((tls_model("initial-exec")));

/* A sending thread's own flag. */
typedef struct wake_seat {
  WAKE_OWN_LINE const char *thread;
  bool busy;
  struct wake_seat *next;
} wake_seat;

/* Starts the struct that holds the input's lanes. */
typedef struct wake_port {
  wake_seat *favoured; /* may send without the lock; never NULL */
  wake_seq room;       /* a private sender may store the events below this; else 0 */
  struct wake_door *door;
} wake_port;

/* A wake_graph starts with its inputs, by stage. */
WAKE_INLINE wake_port *wake_graph_port(wake_graph *graph, int stage) {
  return (*(wake_port ***)(void *)graph)[stage];
}

/* Sends `count` events in order, waiting for room until `timeout` has passed. Returns the result
 * for the last one tried, and stores how many were accepted in `accepted`, if given. */
WAKE_API int wake_port_send(wake_port *port, const void *events, size_t count, int64_t timeout,
                            size_t *accepted);

/* A port with lanes of its own; or, where the graph needs one order or there is no memory for
 * more lanes, the shared one. */
WAKE_API wake_port *wake_sender_open(wake_port *shared);
WAKE_API void wake_sender_close(wake_port *port);

WAKE_INLINE void wake_port_leave(wake_seat *seat) {
  __atomic_store_n(&seat->busy, false, __ATOMIC_RELEASE);
}

/* Takes the port if it favours this thread. Returns the seat to leave, or NULL. */
WAKE_INLINE wake_seat *wake_port_enter(wake_port *port) {
  wake_seat *seat = __atomic_load_n(&port->favoured, __ATOMIC_ACQUIRE);
  if (WAKE_UNLIKELY(seat->thread != &wake_thread_mark)) return NULL;
  WAKE_POKE(seat->busy, true);
  WAKE_LIGHT_FENCE();
  if (WAKE_LIKELY(WAKE_PEEK(port->favoured) == seat)) return seat;
  wake_port_leave(seat);
  return NULL;
}

/* The layout of an input that has one lane, of events that borrow nothing. */
typedef struct {
  wake_port port;
  wake_lane lane;
} wake_simple_port;

WAKE_INLINE wake_lane *wake_simple_lane(wake_port *port) {
  return &((wake_simple_port *)(void *)port)->lane;
}

/* The fast path for such an input. On false, nothing was sent: use wake_port_send(). */
WAKE_INLINE bool wake_port_push(wake_port *port, const void *event, size_t size) {
  wake_seat *seat = wake_port_enter(port);
  if (WAKE_UNLIKELY(!seat)) return false;
  wake_lane *lane = wake_simple_lane(port);
  wake_seq number = lane->tail;
  bool fits = number < lane->room;
  if (WAKE_LIKELY(fits)) {
    memcpy(wake_lane_slot(lane, number, size), event, size);
    wake_lane_publish(lane, number);
  }
  wake_port_leave(seat);
  return fits;
}

/* A private sender of such an input takes no seat: see runtime/door.c. */
WAKE_API int wake_sender_confirm(wake_port *port);

/* Not atomic where it need not be, so that the tail stays in a register round the sender's loop. */
WAKE_INLINE bool wake_sender_has_room(wake_port *port) {
  wake_lane *lane = wake_simple_lane(port);
#if WAKE_PLAIN_TAIL
  return WAKE_LIKELY(lane->tail < *(volatile wake_seq *)&port->room);
#else
  return WAKE_LIKELY(WAKE_PEEK(lane->tail) < WAKE_PEEK(port->room));
#endif
}

/* Follows each slow path: with the tail known on every path, no send loads it. */
WAKE_INLINE int wake_sender_result(wake_port *port WAKE_UNUSED, int result) {
#if WAKE_PLAIN_TAIL
  __asm__ volatile("" : : "r"(wake_simple_lane(port)->tail));
#endif
  return result;
}

WAKE_INLINE int wake_sender_push(wake_port *port, const void *event, size_t size) {
  wake_lane *lane = wake_simple_lane(port);
  wake_seq number = lane->tail;
  memcpy(wake_lane_slot(lane, number, size), event, size);
  if (WAKE_LIKELY(!wake_lane_store_tail(lane, number + 1))) return WAKE_OK;
  return wake_sender_result(port, wake_sender_confirm(port));
}

#ifdef __cplusplus
}
#endif
#endif
