/* Workers that share a durable consumer. Each message is acknowledged by itself, and the server
 * gives it to another worker if it hears nothing of it for ack_wait. */
#include "consumer.h"

static natsStatus find_or_make(nats_link *link, jsConsumerInfo **info, jsErrCode *code) {
  const wake_nats_options *options = &link->options;
  natsStatus status =
      js_GetConsumerInfo(info, link->jetstream, options->stream, options->consumer, NULL, code);
  if (status != NATS_NOT_FOUND) return status;
  jsConsumerConfig config;
  jsConsumerConfig_Init(&config);
  config.Durable = options->consumer;
  config.DeliverPolicy = js_DeliverAll;
  config.AckPolicy = js_AckExplicit;
  config.AckWait = options->ack_wait;
  config.FilterSubject = wake_is_given(options->subject) ? options->subject : NULL;
  /* The default is 1,000 for all workers together. Each keeps a bound of its own instead. */
  config.MaxAckPending = INT32_MAX;
  return js_AddConsumer(info, link->jetstream, options->stream, &config, NULL, code);
}

static const char *misfit_of(const jsConsumerConfig *config, const wake_nats_options *options) {
  if (wake_is_given(config->DeliverSubject)) return "it pushes its messages";
  if (config->AckPolicy != js_AckExplicit) return "its ack policy is not explicit";
  if (config->HeadersOnly) return "it delivers only headers";
  if (wake_is_given(options->subject) &&
      strcmp(options->subject, config->FilterSubject ? config->FilterSubject : "") != 0)
    return "it was made for another subject";
  return NULL;
}

static void lower_to(int64_t *value, int64_t limit) {
  if (limit > 0 && limit < *value) *value = limit;
}

static bool adopt(wake_nats_consumer *consumer, const jsConsumerConfig *config) {
  nats_link *link = &consumer->inbox.link;
  const char *misfit = misfit_of(config, &link->options);
  if (misfit)
    return wake_nats_fail(link, "cannot use the consumer %s: %s", link->options.consumer, misfit);
  (void)snprintf(consumer->reader, sizeof consumer->reader, "%s", link->options.consumer);
  consumer->ack_wait = config->AckWait;
  lower_to(&consumer->fetch_most, config->MaxRequestBatch);
  lower_to(&consumer->fetch_most, config->MaxAckPending);
  lower_to(&consumer->fetch_bytes, config->MaxRequestMaxBytes);
  lower_to(&consumer->fetch_time, config->MaxRequestExpires);
  return true;
}

static bool bind_shared(wake_nats_consumer *consumer, const jsStreamInfo *stream) {
  (void)stream;
  nats_link *link = &consumer->inbox.link;
  jsConsumerInfo *info = NULL;
  jsErrCode code = 0;
  natsStatus status = find_or_make(link, &info, &code);
  bool is_bound =
      wake_jetstream_check(link, status, code, "set up the consumer", link->options.consumer) &&
      adopt(consumer, info->Config);
  jsConsumerInfo_Destroy(info);
  return is_bound;
}

static natsStatus tell(wake_nats_consumer *consumer, uint64_t first, uint64_t end,
                       const char *word) {
  natsStatus status = NATS_OK;
  for (uint64_t number = first; number < end && !status; number++)
    status =
        natsConnection_PublishString(consumer->inbox.link.connection,
                                     natsMsg_GetReply(inbox_at(&consumer->inbox, number)), word);
  return status;
}

/* The server takes acknowledgements in order, so its answer to the last covers them all. */
static natsStatus confirm(wake_nats_consumer *consumer) {
  natsMsg *answer = NULL;
  natsStatus status = natsConnection_RequestString(&answer, consumer->inbox.link.connection,
                                                   consumer->share.last_told, "", ANSWER_MS);
  natsMsg_Destroy(answer);
  if (!status) *consumer->share.last_told = '\0';
  return status;
}

/* An empty message is an acknowledgement. */
static bool acknowledge(wake_nats_consumer *consumer, uint64_t end, bool is_last) {
  nats_inbox *inbox = &consumer->inbox;
  nats_share *share = &consumer->share;
  bool is_owed = end > inbox->released || (is_last && *share->last_told);
  if (!is_owed) return true;
  if (!inbox->link.connection) return false;
  natsStatus status = tell(consumer, inbox->released, end, "");
  if (!status && end > inbox->released) {
    (void)snprintf(share->last_told, sizeof share->last_told, "%s",
                   natsMsg_GetReply(inbox_at(inbox, end - 1)));
    wake_inbox_release(inbox, end);
  }
  if (!status && is_last) status = confirm(consumer);
  return wake_nats_check(&inbox->link, status, "acknowledge");
}

/* Only a message that has been here for a whole period needs telling of. */
static int64_t tend(wake_nats_consumer *consumer) {
  nats_inbox *inbox = &consumer->inbox;
  int64_t began = wake_nats_now();
  wake_nats_check(&inbox->link, tell(consumer, inbox->released, consumer->share.tended, "+WPI"),
                  "report progress");
  nats_lock(&inbox->link);
  consumer->share.tended = inbox->received;
  nats_unlock(&inbox->link);
  return began + consumer->ack_wait / 4;
}

/* What other workers have not acknowledged may yet come to this one. */
static bool is_drained(wake_nats_consumer *consumer, const jsConsumerInfo *info) {
  return (uint64_t)info->NumAckPending <= consumer->inbox.received - consumer->inbox.released;
}

/* The server would lose the first to a fetch that nobody waits for any more, until ack_wait has
 * passed. Looking up the consumer makes it forget such fetches. */
static void hand_back(wake_nats_consumer *consumer) {
  nats_inbox *inbox = &consumer->inbox;
  nats_link *link = &inbox->link;
  jsConsumerInfo *info = NULL;
  if (inbox->released == inbox->received) return;
  js_GetConsumerInfo(&info, link->jetstream, link->options.stream, consumer->reader, NULL, NULL);
  jsConsumerInfo_Destroy(info);
  if (tell(consumer, inbox->released, inbox->received, "-NAK") == NATS_OK)
    natsConnection_FlushTimeout(link->connection, ANSWER_MS);
}

const nats_mode wake_share_mode = {.bind = bind_shared,
                                   .acknowledge = acknowledge,
                                   .tend = tend,
                                   .is_drained = is_drained,
                                   .hand_back = hand_back};
