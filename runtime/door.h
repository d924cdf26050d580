/* The runtime's side of a host input, or of a private sender. door.c explains its lock. */
#ifndef WAKE_DOOR_H
#define WAKE_DOOR_H

#include "engine.h"

struct wake_door {
  wake_worker *worker;
  wake_port *port;
  const wake_stage_def *def;
  bool shut, sealed; /* atomic */
  uint32_t waiting;  /* atomic; senders make it odd and sleep on it, and a wake-up counts it on */
  bool is_private;
  bool in_use; /* under the graph's lock */

  WAKE_OWN_LINE pthread_mutex_t lock;
  wake_seat *holder; /* was favoured, and may still be inside */
  wake_seq sent_at_favour;
  wake_seat *seats;
  int seat_count;
  const char *last_sender;
  int streak;
};

/* Lets this thread put events on the lanes. False if the door is shut, or if a hurried caller
 * would have to wait. */
bool wake_door_lock(wake_door *door, bool hurried);
void wake_door_unlock(wake_door *door);
/* Ends the lanes if the door is shut. The caller holds the graph's lock. */
void wake_door_seal(wake_door *door);

#endif
