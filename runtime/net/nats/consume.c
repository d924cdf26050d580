/* StreamConsume as its node sees it: emitting, and learning from the marker what is done.
 *
 * It fetches one batch beyond what the marker follows. A batch is what the graph takes in about
 * BATCH_TIME, so that a fast graph never waits and a slow one leaves the work to others. */
#include "consumer.h"

#define BATCH_TIME (200 * WAKE_MS)
#define LEAST_ACK_WAIT (100 * WAKE_MS)
#define MOST_ACK_WAIT (24 * WAKE_HOUR)

enum { LARGEST_BATCH = 8192, FASTEST_GROWTH = 8 };

static void fit_batch(wake_nats_consumer *consumer) {
  if (consumer->busy_count < consumer->batch && consumer->busy_time < BATCH_TIME) return;
  size_t fitting = consumer->busy_count * BATCH_TIME / (uint64_t)GREATER(consumer->busy_time, 1);
  size_t most = LESSER(consumer->batch * FASTEST_GROWTH, consumer->most_batch);
  consumer->batch = GREATER(LESSER(fitting, most), consumer->least_batch);
  consumer->busy_count = 0;
  consumer->busy_time = 0;
}

static void on_taken(void *context, uint64_t position) {
  wake_nats_consumer *consumer = context;
  nats_link *link = &consumer->inbox.link;
  int64_t now = wake_nats_now();
  nats_lock(link);
  consumer->busy_count += position - consumer->taken;
  consumer->busy_time += now - consumer->busy_since;
  consumer->busy_since = now;
  fit_batch(consumer);
  consumer->taken = position;
  consumer->followed = consumer->inbox.emitted;
  wake_nats_poke(link);
  nats_unlock(link);
}

static void on_handled(void *context, uint64_t position) {
  wake_nats_consumer *consumer = context;
  nats_lock(&consumer->inbox.link);
  consumer->handled = position;
  wake_nats_poke(&consumer->inbox.link);
  nats_unlock(&consumer->inbox.link);
}

static void on_closed(void *context) {
  wake_nats_consumer *consumer = context;
  nats_link *link = &consumer->inbox.link;
  wake_nats_stop(link, link->node->failed ? 0 : link->options.connect_timeout);
  wake_nats_report(link);
  wake_inbox_free(&consumer->inbox);
}

/* Skips a message that has been set aside, and says whether any may be emitted. */
static bool begin_batch(wake_nats_consumer *consumer) {
  nats_rejection *rejection = &consumer->rejection;
  nats_link *link = &consumer->inbox.link;
  int64_t now = wake_nats_now();
  nats_lock(link);
  if (consumer->taken == consumer->inbox.emitted) consumer->busy_since = now;
  if (rejection->is_copied) {
    consumer->inbox.emitted++;
    *rejection->problem = '\0';
    rejection->is_copied = false;
  }
  bool may_emit = now < consumer->may_emit_until && !is_held_up(rejection);
  nats_unlock(link);
  return may_emit;
}

void wake_consumer_answer(nats_link *link) {
  wake_nats_consumer *consumer = (wake_nats_consumer *)link;
  nats_inbox *inbox = &consumer->inbox;
  uint64_t next = 0;
  if (!begin_batch(consumer)) {
    wake_marker_advance(consumer->marker, inbox->emitted);
    return;
  }
  bool is_readable = wake_inbox_emit(inbox, &next);
  if (!is_readable && errno == ENOMEM) {
    wake_fail(link->node, NULL, 0, "%s", wake_problem());
    return;
  }
  nats_lock(link);
  wake_inbox_advance(inbox, next);
  if (consumer->taken == consumer->followed) consumer->followed = next;
  if (!is_readable) {
    (void)snprintf(consumer->rejection.problem, sizeof consumer->rejection.problem, "%s",
                   wake_problem());
    wake_nats_poke(link);
  }
  bool is_over = consumer->is_quiet && next == inbox->received;
  nats_unlock(link);
  wake_marker_advance(consumer->marker, next);
  if (is_over) wake_complete(link->node);
}

static bool check_partition(nats_link *link) {
  const wake_nats_options *options = &link->options;
  if (!options->partitions)
    return options->partition < 0 ||
           REFUSE(link, EINVAL, "a partition needs a number of partitions");
  if (options->partition < 0 || options->partition >= options->partitions)
    return REFUSE(link, EINVAL, "partition must be from 0 to %d", options->partitions - 1);
  return wake_is_given(options->subject) || REFUSE(link, EINVAL, "a partition needs a subject");
}

static bool check_options(nats_link *link) {
  const wake_nats_options *options = &link->options;
  if (options->ack_wait < LEAST_ACK_WAIT || options->ack_wait > MOST_ACK_WAIT)
    return REFUSE(link, EINVAL, "ack_wait must be from 100ms to 24h");
  return wake_nats_check_stream_options(link) &&
         wake_nats_check_name(link, "consumer", options->consumer) && check_partition(link) &&
         (!wake_is_given(options->subject) ||
          wake_nats_check_subject(link, options->subject, !options->partitions));
}

static void set_up(wake_nats_consumer *consumer, wake_marker *marker) {
  const wake_nats_options *options = &consumer->inbox.link.options;
  size_t for_every_thread = 4 * (size_t)wake_marker_threads(marker);
  consumer->mode = options->partitions ? &wake_partition_mode : &wake_share_mode;
  consumer->marker = marker;
  consumer->least_batch = options->prefetch ? options->prefetch : for_every_thread;
  consumer->most_batch = options->prefetch ? options->prefetch : LARGEST_BATCH;
  consumer->batch = consumer->least_batch;
  consumer->ack_wait = options->ack_wait;
  consumer->may_emit_until = options->partitions ? 0 : WAKE_FOREVER;
}

wake_nats_consumer *wake_nats_consumer_open(wake_node *node, wake_marker *marker,
                                            const wake_nats_options *options) {
  wake_nats_consumer *consumer =
      marker ? wake_nats_create(node, options, &wake_consumer_role, sizeof *consumer) : NULL;
  if (!consumer) return NULL;
  nats_link *link = &consumer->inbox.link;
  set_up(consumer, marker);
  wake_marker_listen(marker, &(wake_marker_listener){on_taken, on_handled, on_closed, consumer});
  if (!check_options(link) || !wake_inbox_init(&consumer->inbox) || !wake_nats_start(link))
    return NULL;
  wake_nats_watch(link);
  return consumer;
}

void wake_nats_consumer_end(wake_nats_consumer *consumer) {
  nats_link *link = &consumer->inbox.link;
  nats_lock(link);
  consumer->has_ended = true;
  nats_unlock(link);
}
