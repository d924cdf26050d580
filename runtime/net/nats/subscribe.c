/* NatsSubscribe. Core NATS does not wait for a slow graph, so what finds no room is counted. */
#include "inbox.h"

struct wake_nats_subscriber {
  nats_inbox inbox;
  /* Under the lock. */
  uint64_t lost;
  bool is_quiet;
};

static bool prepare(nats_link *link) {
  if (!wake_nats_listen(link, link->options.subject, link->options.group)) return false;
  nats_lock(link);
  ((nats_inbox *)link)->heard_at = wake_nats_now();
  nats_unlock(link);
  return true;
}

static void receive(nats_link *link, natsMsg *message) {
  wake_nats_subscriber *subscriber = (wake_nats_subscriber *)link;
  if (subscriber->inbox.bytes < INBOX_BYTES) {
    subscriber->lost += !wake_inbox_add(&subscriber->inbox, message);
  } else {
    subscriber->lost++;
    natsMsg_Destroy(message);
  }
}

static int64_t work(nats_link *link) {
  wake_nats_subscriber *subscriber = (wake_nats_subscriber *)link;
  if (!link->options.idle_timeout) return WAKE_FOREVER;
  nats_lock(link);
  int64_t due = later_by(subscriber->inbox.heard_at, link->options.idle_timeout);
  if (wake_nats_now() >= due) {
    subscriber->is_quiet = true;
    wake_nats_ring(link);
    due = WAKE_FOREVER;
  }
  nats_unlock(link);
  return due;
}

static void answer(nats_link *link) {
  wake_nats_subscriber *subscriber = (wake_nats_subscriber *)link;
  nats_inbox *inbox = &subscriber->inbox;
  uint64_t next = 0;
  if (!wake_inbox_emit(inbox, &next))
    wake_fail(link->node, NULL, 0, "cannot decode a message on %s: %s",
              natsMsg_GetSubject(inbox_at(inbox, next)), wake_problem());
  wake_inbox_release(inbox, next);
  nats_lock(link);
  wake_inbox_advance(inbox, next);
  WAKE_COUNT(link->node->refused, subscriber->lost);
  subscriber->lost = 0;
  bool is_over = subscriber->is_quiet && next == inbox->received;
  nats_unlock(link);
  if (is_over) wake_complete(link->node);
}

static const nats_role role = {.prepare = prepare,
                               .work = work,
                               .receive = receive,
                               .pass_on = wake_inbox_pass_on,
                               .answer = answer};

wake_nats_subscriber *wake_nats_subscriber_open(wake_node *node, const wake_nats_options *options) {
  wake_nats_subscriber *subscriber = wake_nats_create(node, options, &role, sizeof *subscriber);
  if (!subscriber) return NULL;
  nats_link *link = &subscriber->inbox.link;
  if (wake_nats_check_subject(link, options->subject, true) &&
      (!wake_is_given(options->group) || wake_nats_check_subject(link, options->group, false)) &&
      wake_inbox_init(&subscriber->inbox) && wake_nats_start(link)) {
    wake_nats_watch(link);
    return subscriber;
  }
  wake_nats_subscriber_close(subscriber);
  return NULL;
}

void wake_nats_subscriber_close(wake_nats_subscriber *subscriber) {
  nats_inbox *inbox = &subscriber->inbox;
  wake_nats_stop(&inbox->link, 0);
  WAKE_COUNT(inbox->link.node->refused, subscriber->lost + inbox->received - inbox->emitted);
  wake_inbox_free(inbox);
}
