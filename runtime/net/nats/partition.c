/* A worker that has a partition to itself.
 *
 * A durable consumer would give a dead worker's messages back behind newer ones. So the server only
 * keeps a lease, as the one message on a subject of its own:
 *
 *   POSITION TIME DURATION OWNER
 *
 * All of the partition up to POSITION in the stream, a message stored at TIME, is done. The owner,
 * "-" if there is none, reads on from there through a consumer that only it knows, and makes a new
 * one whenever it misses a message. Each write names the revision that it replaces, so only one
 * worker's can succeed. A standby takes over a lease that it has seen unchanged for DURATION, by
 * which time the owner has stopped emitting. */
#include "consumer.h"

#define LONGEST_STANDBY_PAUSE (500 * WAKE_MS)
#define LEAST_READER_LIFE (30 * WAKE_S)

/* A cluster can let two claims through that come at the same moment. Only the later survives. */
enum { CLAIM_SETTLING_MS = 100 };

typedef struct {
  uint64_t revision;
  nats_position position;
  int64_t duration;
  bool is_free, is_mine;
} nats_lease;

static bool read_lease(wake_nats_consumer *consumer, nats_lease *lease) {
  nats_link *link = &consumer->inbox.link;
  nats_partition *partition = &consumer->partition;
  natsMsg *message = NULL;
  jsErrCode code = 0;
  natsStatus status =
      js_GetLastMsg(&message, link->jetstream, partition->stream, partition->subject, NULL, &code);
  *lease = (nats_lease){.is_free = true};
  if (status)
    return code == JSNoMessageFoundErr ||
           wake_jetstream_check(link, status, code, "read a lease from", partition->stream);
  char *rest = NULL;
  lease->revision = natsMsg_GetSequence(message);
  lease->position.number =
      strtoull(natsMsg_GetDataLength(message) ? natsMsg_GetData(message) : "", &rest, 10);
  lease->position.stored_at = strtoll(rest, &rest, 10);
  lease->duration = strtoll(rest, &rest, 10);
  bool is_lease = *rest == ' ' && lease->duration > 0;
  lease->is_free = is_lease && !strcmp(rest + 1, "-");
  lease->is_mine = is_lease && !strcmp(rest + 1, partition->owner);
  natsMsg_Destroy(message);
  return is_lease || wake_nats_fail(link, "the message on %s is no lease", partition->subject);
}

static natsStatus write_lease(wake_nats_consumer *consumer, nats_position position,
                              const char *owner, jsErrCode *code) {
  nats_partition *partition = &consumer->partition;
  char text[128];
  int size = snprintf(text, sizeof text, "%" PRIu64 " %" PRId64 " %" PRId64 " %s", position.number,
                      position.stored_at, consumer->ack_wait, owner);
  jsPubOptions options = {.ExpectLastSubjectSeq = partition->revision,
                          .ExpectNoMessage = !partition->revision};
  jsPubAck *stored = NULL;
  natsStatus status = js_Publish(&stored, consumer->inbox.link.jetstream, partition->subject, text,
                                 size, &options, code);
  if (!status) partition->revision = stored->Sequence;
  jsPubAck_Destroy(stored);
  return status;
}

static void allow_emitting(wake_nats_consumer *consumer, int64_t until) {
  nats_inbox *inbox = &consumer->inbox;
  nats_lock(&inbox->link);
  consumer->may_emit_until = until;
  if (inbox->emitted < inbox->received) wake_nats_ring(&inbox->link);
  nats_unlock(&inbox->link);
}

/* A write whose answer was lost has changed the revision, though the lease is still ours. */
static bool recover_lease(wake_nats_consumer *consumer) {
  nats_link *link = &consumer->inbox.link;
  nats_lease lease;
  if (!read_lease(consumer, &lease)) return false;
  consumer->partition.is_owned = lease.is_mine;
  if (!lease.is_mine)
    return wake_nats_fail(link, "another worker has taken over partition %d of %s",
                          link->options.partition, link->options.stream);
  consumer->partition.revision = lease.revision;
  return true;
}

static bool renew(wake_nats_consumer *consumer, nats_position position) {
  nats_partition *partition = &consumer->partition;
  int64_t began = wake_nats_now();
  jsErrCode code = 0;
  natsStatus status = write_lease(consumer, position, partition->owner, &code);
  if (code == JSStreamWrongLastSequenceErr) {
    if (!recover_lease(consumer)) return false;
    status = write_lease(consumer, position, partition->owner, &code);
  }
  if (!wake_jetstream_check(&consumer->inbox.link, status, code, "renew a lease in",
                            partition->stream))
    return false;
  partition->position = position;
  allow_emitting(consumer, began + consumer->ack_wait);
  return true;
}

static void claim_if_due(wake_nats_consumer *consumer) {
  nats_link *link = &consumer->inbox.link;
  nats_partition *partition = &consumer->partition;
  nats_lease lease;
  if (!read_lease(consumer, &lease)) return;
  if (lease.revision != partition->revision) partition->seen_since = wake_nats_now();
  partition->revision = lease.revision;
  if (!lease.is_free && !lease.is_mine && wake_nats_now() - partition->seen_since < lease.duration)
    return;
  jsErrCode code = 0;
  natsStatus status = write_lease(consumer, lease.position, partition->owner, &code);
  if (!status) {
    nats_Sleep(CLAIM_SETTLING_MS);
    status = write_lease(consumer, lease.position, partition->owner, &code);
  }
  if (code == JSStreamWrongLastSequenceErr ||
      !wake_jetstream_check(link, status, code, "take a lease in", partition->stream))
    return;
  partition->is_owned = true;
  partition->position = lease.position;
  nats_lock(link);
  partition->last = lease.position.number;
  consumer->inbox.heard_at = wake_nats_now();
  nats_unlock(link);
  link->prepared = false; /* to bind a reader */
}

static int64_t tend(wake_nats_consumer *consumer) {
  nats_partition *partition = &consumer->partition;
  int64_t began = wake_nats_now();
  int64_t period = consumer->ack_wait / 4;
  if (partition->is_owned) return renew(consumer, partition->position) ? began + period : began;
  claim_if_due(consumer);
  return partition->is_owned ? began : began + LESSER(period, LONGEST_STANDBY_PAUSE);
}

static void delete_reader(wake_nats_consumer *consumer) {
  nats_link *link = &consumer->inbox.link;
  char subject[SUBJECT_ROOM];
  (void)snprintf(subject, sizeof subject, "$JS.API.CONSUMER.DELETE.%s.%s", link->options.stream,
                 consumer->reader);
  /* It would expire anyway, so no answer is waited for. */
  if (*consumer->reader) natsConnection_PublishString(link->connection, subject, "");
  *consumer->reader = '\0';
}

static bool make_reader(wake_nats_consumer *consumer) {
  nats_link *link = &consumer->inbox.link;
  const wake_nats_options *options = &link->options;
  char subject[SUBJECT_ROOM];
  wake_nats_subject_of(options, options->partition, subject);
  delete_reader(consumer);
  (void)snprintf(consumer->reader, sizeof consumer->reader, "%s_%d_%.24s", options->consumer,
                 options->partition, strchr(link->inbox, '.') + 1);
  jsConsumerConfig config;
  jsConsumerConfig_Init(&config);
  config.Name = consumer->reader;
  config.FilterSubject = subject;
  config.DeliverPolicy = js_DeliverByStartSequence;
  config.AckPolicy = js_AckNone;
  config.InactiveThreshold = LEAST_READER_LIFE;
  config.Replicas = 1;
  config.MemoryStorage = true;
  nats_lock(link);
  config.OptStartSeq = consumer->partition.last + 1;
  consumer->partition.delivery = 0;
  nats_unlock(link);
  jsErrCode code = 0;
  natsStatus status = js_AddConsumer(NULL, link->jetstream, options->stream, &config, NULL, &code);
  return wake_jetstream_check(link, status, code, "read a partition of", options->stream);
}

/* A lease outlives its stream. In one that was made anew, it would skip the first messages. */
static bool check_position(wake_nats_consumer *consumer, const jsStreamInfo *stream) {
  nats_link *link = &consumer->inbox.link;
  const wake_nats_options *options = &link->options;
  nats_position position = consumer->partition.position;
  if (!position.number) return true;
  natsMsg *message = NULL;
  jsErrCode code = 0;
  natsStatus status =
      js_GetMsg(&message, link->jetstream, options->stream, position.number, NULL, &code);
  if (code != JSNoMessageFoundErr &&
      !wake_jetstream_check(link, status, code, "read a message of", options->stream))
    return false;
  bool fits = message ? natsMsg_GetTime(message) == position.stored_at
                      : position.number <= stream->State.LastSeq;
  natsMsg_Destroy(message);
  return fits || wake_nats_fail(link,
                                "%s has got to a message %" PRIu64 " that %s never had: if that "
                                "stream was made anew, delete %.160s too",
                                options->consumer, position.number, options->stream,
                                consumer->partition.stream);
}

static bool bind_partition(wake_nats_consumer *consumer, const jsStreamInfo *stream) {
  nats_link *link = &consumer->inbox.link;
  const wake_nats_options *options = &link->options;
  nats_partition *partition = &consumer->partition;
  if (stream->Config->Retention != js_LimitsPolicy)
    return wake_nats_fail(link, "partitions need a stream with limits retention, which %s is not",
                          options->stream);
  if (!wake_jetstream_ensure_beside(link, "leases", partition->stream)) return false;
  if (!*partition->owner) {
    (void)snprintf(partition->owner, sizeof partition->owner, "%.24s",
                   strchr(link->inbox, '.') + 1);
    (void)snprintf(partition->subject, sizeof partition->subject, "wake.leases.%s.%s.%d",
                   options->stream, options->consumer, options->partition);
  }
  return !partition->is_owned || (check_position(consumer, stream) && make_reader(consumer));
}

static bool admits(wake_nats_consumer *consumer, natsMsg *message) {
  nats_partition *partition = &consumer->partition;
  const nats_inbox *inbox = &consumer->inbox;
  nats_place place = wake_consumer_place_of(message);
  if (place.delivery != partition->delivery + 1 ||
      inbox->received - inbox->released == inbox->link.options.max_pending) {
    strcpy(consumer->upset, "a message was missed");
    return false;
  }
  partition->delivery++;
  partition->last = place.in_stream.number;
  return true;
}

static bool acknowledge(wake_nats_consumer *consumer, uint64_t end, bool is_last) {
  (void)is_last;
  nats_inbox *inbox = &consumer->inbox;
  if (end == inbox->released || !consumer->partition.is_owned) return true;
  if (!inbox->link.connection ||
      !renew(consumer, wake_consumer_place_of(inbox_at(inbox, end - 1)).in_stream))
    return false;
  wake_inbox_release(inbox, end);
  return true;
}

static bool is_drained(wake_nats_consumer *consumer, const jsConsumerInfo *info) {
  return info->Delivered.Consumer == consumer->partition.delivery;
}

static void hand_back(wake_nats_consumer *consumer) {
  jsErrCode code = 0;
  delete_reader(consumer);
  if (consumer->partition.is_owned) write_lease(consumer, consumer->partition.position, "-", &code);
}

const nats_mode wake_partition_mode = {.bind = bind_partition,
                                       .admits = admits,
                                       .acknowledge = acknowledge,
                                       .tend = tend,
                                       .is_drained = is_drained,
                                       .hand_back = hand_back};
