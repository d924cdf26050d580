/* What a consumer's keeper does about a message that cannot be decoded.
 *
 * It stores a copy, and the node skips the message. Once that is acknowledged, in its turn, the
 * link fails, and the next start goes on from there. Emitting pauses meanwhile, so that nothing is
 * handled twice; but only for ack_wait, since earlier events may be waiting for later ones. */
#include "consumer.h"

static bool store_copy(nats_link *link, natsMsg *message, uint64_t place, char *stream) {
  char subject[SUBJECT_ROOM];
  (void)snprintf(subject, sizeof subject, "wake.rejected.%s.%s.%" PRIu64, link->options.stream,
                 link->options.consumer, place);
  return wake_jetstream_ensure_beside(link, "rejected", stream) &&
         js_Publish(NULL, link->jetstream, subject, natsMsg_GetData(message),
                    natsMsg_GetDataLength(message), NULL, NULL) == NATS_OK;
}

/* The node changes neither the problem nor its place in the inbox until it hears of the copy. */
static void set_aside(wake_nats_consumer *consumer) {
  nats_inbox *inbox = &consumer->inbox;
  nats_link *link = &inbox->link;
  nats_rejection *rejection = &consumer->rejection;
  natsMsg *message = inbox_at(inbox, inbox->emitted);
  uint64_t place = wake_consumer_place_of(message).in_stream.number;
  char stream[SUBJECT_ROOM];
  char verdict[TEXT_ROOM];
  bool is_copied = store_copy(link, message, place, stream);
  (void)snprintf(verdict, sizeof verdict,
                 "cannot decode message %" PRIu64 " of %.128s, which %s set aside in %.160s: %s",
                 place, link->options.stream, is_copied ? "is" : "could not be", stream,
                 rejection->problem);
  if (!is_copied) {
    wake_nats_fail(link, "%s", verdict);
    return;
  }
  nats_lock(link);
  if (!*rejection->verdict) {
    memcpy(rejection->verdict, verdict, sizeof verdict);
    rejection->number = inbox->emitted;
    rejection->pause_ends_at = wake_nats_now() + consumer->ack_wait;
    rejection->is_pausing = true;
  }
  rejection->is_copied = true;
  wake_nats_ring(link);
  nats_unlock(link);
}

int64_t wake_consumer_reject(wake_nats_consumer *consumer) {
  nats_link *link = &consumer->inbox.link;
  nats_rejection *rejection = &consumer->rejection;
  nats_lock(link);
  bool needs_copy = *rejection->problem && !rejection->is_copied;
  if (rejection->is_pausing && wake_nats_now() >= rejection->pause_ends_at) {
    rejection->is_pausing = false;
    wake_nats_ring(link);
  }
  nats_unlock(link);
  if (*rejection->verdict && consumer->inbox.released > rejection->number)
    wake_nats_fail(link, "%s", rejection->verdict);
  else if (needs_copy)
    set_aside(consumer);
  return rejection->is_pausing ? rejection->pause_ends_at : WAKE_FOREVER;
}
