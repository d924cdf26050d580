/* StreamConsume's keeper: fetches ahead, acknowledges, and finds out when the stream is quiet.
 *
 * It asks for messages itself, on a plain subscription. A fetch of libnats would block, and its
 * subscription would delete a consumer that other workers still need. */
#include "consumer.h"

#define LONGEST_FETCH (5 * WAKE_S)
#define FETCH_LULL (20 * WAKE_MS)
#define QUIET_CHECK_PERIOD (250 * WAKE_MS)

enum { LONG_FETCH = 2048, FETCH_BYTES = 16 << 20, EXPIRED = 408, CONFLICT = 409 };

/* The reply subject is $JS.ACK.[DOMAIN.ACCOUNT.]STREAM.CONSUMER and then the numbers. */
nats_place wake_consumer_place_of(natsMsg *message) {
  enum { SHORT_FORM = 9, BEFORE_PLACE = 4 };
  enum { TRIES, NUMBER, DELIVERY, TIME, BEHIND, NUMBERS };
  const char *at = natsMsg_GetReply(message);
  int tokens = 1;
  for (const char *dot = at; dot && (dot = strchr(dot, '.')); dot++) tokens++;
  if (tokens < SHORT_FORM) return (nats_place){0};
  for (int i = 0; i < BEFORE_PLACE + (tokens > SHORT_FORM ? 2 : 0); i++) at = strchr(at, '.') + 1;
  uint64_t numbers[NUMBERS];
  char *end = NULL;
  for (int i = 0; i < NUMBERS; i++, at = end + (*end == '.')) numbers[i] = strtoull(at, &end, 10);
  return (nats_place){.in_stream = {numbers[NUMBER], (int64_t)numbers[TIME]},
                      .tries = numbers[TRIES],
                      .delivery = numbers[DELIVERY],
                      .behind = numbers[BEHIND]};
}

static bool prepare(nats_link *link) {
  wake_nats_consumer *consumer = (wake_nats_consumer *)link;
  if (!wake_nats_listen(link, NULL, NULL)) return false;
  consumer->fetch_most = INT32_MAX;
  consumer->fetch_bytes = (int64_t)(FETCH_BYTES + link->max_payload);
  consumer->fetch_time = LONGEST_FETCH;
  jsStreamInfo *stream = wake_jetstream_ensure(link);
  bool is_bound = stream && consumer->mode->bind(consumer, stream);
  jsStreamInfo_Destroy(stream);
  consumer->fetch_time = LESSER(consumer->fetch_time, GREATER(consumer->ack_wait / 2, WAKE_S));
  nats_lock(link);
  consumer->asked = 0;
  *consumer->upset = '\0';
  if (!link->was_ready) consumer->inbox.heard_at = wake_nats_now();
  nats_unlock(link);
  return is_bound;
}

/* A fetch that ends short says how many messages it still had room for. */
static void take_status(wake_nats_consumer *consumer, natsMsg *message, int status) {
  const char *why = NULL;
  const char *unfilled = NULL;
  natsMsgHeader_Get(message, "Nats-Pending-Messages", &unfilled);
  if (natsMsgHeader_Get(message, "Description", &why) != NATS_OK) why = "nothing answers";
  if (status == EXPIRED || (status == CONFLICT && unfilled && strstr(why, "MaxBytes"))) {
    size_t count = unfilled ? strtoull(unfilled, NULL, 10) : consumer->asked;
    consumer->asked -= LESSER(count, consumer->asked);
  } else {
    consumer->is_deleted |= !strcmp(why, "Consumer Deleted");
    (void)snprintf(consumer->upset, sizeof consumer->upset, "%s", why);
  }
}

static void receive(nats_link *link, natsMsg *message) {
  wake_nats_consumer *consumer = (wake_nats_consumer *)link;
  int status = wake_nats_status_of(message);
  bool is_admitted = !status && wake_is_given(natsMsg_GetReply(message)) &&
                     (!consumer->mode->admits || consumer->mode->admits(consumer, message));
  if (is_admitted) {
    consumer->asked -= consumer->asked > 0;
    wake_inbox_add(&consumer->inbox, message);
    return;
  }
  if (status) take_status(consumer, message, status);
  natsMsg_Destroy(message);
  wake_nats_poke(link);
}

static void pass_on(nats_link *link) {
  wake_nats_consumer *consumer = (wake_nats_consumer *)link;
  nats_inbox *inbox = &consumer->inbox;
  if (!consumer->asked) wake_nats_poke(link);
  if (inbox->emitted == inbox->received) return;
  nats_place last = wake_consumer_place_of(inbox_at(inbox, inbox->received - 1));
  consumer->has_backlog = last.behind || last.tries > 1;
  wake_inbox_pass_on(link);
}

/* Under the lock. One fetch is open at a time, and for at least half a batch if that can be. */
static size_t room_to_fetch(const wake_nats_consumer *consumer) {
  const nats_inbox *inbox = &consumer->inbox;
  if (consumer->asked || consumer->has_ended || consumer->is_quiet ||
      is_held_up(&consumer->rejection))
    return 0;
  uint64_t wanted = consumer->followed + consumer->batch;
  uint64_t allowed = inbox->released + inbox->link.options.max_pending;
  uint64_t end = LESSER(wanted, allowed);
  if (end <= inbox->received || inbox->bytes >= INBOX_BYTES) return 0;
  size_t room = end - inbox->received;
  return room >= consumer->batch / 2 || allowed < wanted ? room : 0;
}

static void fetch(wake_nats_consumer *consumer) {
  nats_link *link = &consumer->inbox.link;
  nats_lock(link);
  size_t room = room_to_fetch(consumer);
  size_t count = LESSER(room, (size_t)consumer->fetch_most);
  bool has_backlog = consumer->has_backlog;
  consumer->asked += count;
  nats_unlock(link);
  if (!count) return;
  consumer->is_long_fetch = count >= LONG_FETCH;
  char subject[SUBJECT_ROOM];
  char reply[SUBJECT_ROOM];
  char request[128];
  (void)snprintf(subject, sizeof subject, "$JS.API.CONSUMER.MSG.NEXT.%s.%s", link->options.stream,
                 consumer->reader);
  (void)snprintf(reply, sizeof reply, "%s.next", link->inbox);
  (void)snprintf(request, sizeof request,
                 "{\"batch\":%zu,\"max_bytes\":%" PRId64 ",\"expires\":%" PRId64 "}", count,
                 consumer->fetch_bytes, consumer->fetch_time);
  consumer->fetch_deadline = wake_nats_now() + consumer->fetch_time + ANSWER_MS * WAKE_MS;
  natsStatus status =
      natsConnection_PublishRequestString(link->connection, subject, reply, request);
  /* The library would keep it for a millisecond, in which nothing comes. */
  if (!status && has_backlog && !consumer->is_long_fetch)
    status = natsConnection_FlushTimeout(link->connection, ANSWER_MS);
  wake_nats_check(link, status, "fetch");
}

static bool is_undisturbed(wake_nats_consumer *consumer) {
  nats_link *link = &consumer->inbox.link;
  char upset[sizeof consumer->upset];
  nats_lock(link);
  memcpy(upset, consumer->upset, sizeof upset);
  bool is_overdue = consumer->asked && wake_nats_now() >= consumer->fetch_deadline;
  bool is_deleted = consumer->is_deleted && !link->options.partitions;
  nats_unlock(link);
  if (is_deleted) return wake_nats_fail(link, "the consumer %s was deleted", consumer->reader);
  return (!*upset && !is_overdue) ||
         wake_nats_trouble(link, "cannot fetch: %s", *upset ? upset : "nothing answers");
}

/* A worker that hears nothing may only be starved, so the server has the last word. */
static int64_t check_quiet(wake_nats_consumer *consumer) {
  nats_inbox *inbox = &consumer->inbox;
  nats_link *link = &inbox->link;
  nats_lock(link);
  int64_t due = later_by(inbox->heard_at, link->options.idle_timeout);
  bool is_settled = consumer->is_quiet || consumer->has_ended;
  nats_unlock(link);
  due = GREATER(due, consumer->quiet_check_at);
  if (!link->options.idle_timeout || is_settled) return WAKE_FOREVER;
  if (wake_nats_now() < due) return due;

  jsConsumerInfo *info = NULL;
  jsErrCode code = 0;
  natsStatus status = js_GetConsumerInfo(&info, link->jetstream, link->options.stream,
                                         consumer->reader, NULL, &code);
  if (wake_jetstream_check(link, status, code, "look up the consumer", consumer->reader)) {
    nats_lock(link);
    consumer->is_quiet = !info->NumPending && consumer->mode->is_drained(consumer, info);
    if (consumer->is_quiet) wake_nats_ring(link);
    nats_unlock(link);
  }
  jsConsumerInfo_Destroy(info);
  return consumer->quiet_check_at = wake_nats_now() + QUIET_CHECK_PERIOD;
}

static bool acknowledge(wake_nats_consumer *consumer, bool is_last) {
  nats_link *link = &consumer->inbox.link;
  nats_lock(link);
  uint64_t end = GREATER(consumer->handled, consumer->inbox.released);
  nats_unlock(link);
  return consumer->mode->acknowledge(consumer, end, is_last);
}

/* Delivering and acknowledging contend in the server, which is a tenth cheaper if they take turns.
 * So acknowledgements wait while a long fetch pours in. */
static int64_t acknowledging_due(wake_nats_consumer *consumer) {
  nats_lock(&consumer->inbox.link);
  bool is_pouring = consumer->is_long_fetch && consumer->asked && consumer->has_backlog;
  int64_t due = is_pouring ? consumer->inbox.heard_at + FETCH_LULL : 0;
  nats_unlock(&consumer->inbox.link);
  return due;
}

static int64_t work(nats_link *link) {
  wake_nats_consumer *consumer = (wake_nats_consumer *)link;
  if (!is_undisturbed(consumer)) return WAKE_FOREVER;
  int64_t due = acknowledging_due(consumer);
  if (wake_nats_now() >= due) {
    if (!acknowledge(consumer, false)) return WAKE_FOREVER;
    due = WAKE_FOREVER;
  }
  if (*consumer->reader) fetch(consumer);
  if (wake_nats_now() >= consumer->tend_at) consumer->tend_at = consumer->mode->tend(consumer);
  if (!link->prepared || !*consumer->reader) return consumer->tend_at;

  int64_t rejection_due = wake_consumer_reject(consumer);
  int64_t quiet_due = check_quiet(consumer);
  due = LESSER(due, rejection_due);
  due = LESSER(due, quiet_due);
  nats_lock(link);
  if (consumer->asked) due = LESSER(due, consumer->fetch_deadline);
  if (room_to_fetch(consumer)) due = 0;
  nats_unlock(link);
  return LESSER(due, consumer->tend_at);
}

/* What is on its way must arrive, or it cannot be handed back and waits out ack_wait. */
static void finish_fetching(wake_nats_consumer *consumer) {
  nats_link *link = &consumer->inbox.link;
  if (!link->subscription) return;
  nats_lock(link);
  while (consumer->asked && consumer->has_backlog &&
         wake_nats_now() < consumer->inbox.heard_at + FETCH_LULL)
    wake_nats_wait(link, &link->poke, consumer->inbox.heard_at + FETCH_LULL);
  nats_unlock(link);
  if (natsSubscription_DrainTimeout(link->subscription, ANSWER_MS) == NATS_OK)
    natsSubscription_WaitForDrainCompletion(link->subscription, ANSWER_MS);
  wake_nats_stop_listening(link);
}

static bool leave(nats_link *link) {
  wake_nats_consumer *consumer = (wake_nats_consumer *)link;
  /* The graph may have ended before the verdict was due. */
  if (*consumer->rejection.verdict) wake_nats_fail(link, "%s", consumer->rejection.verdict);
  finish_fetching(consumer);
  if (!acknowledge(consumer, true)) return false;
  if (link->connection) consumer->mode->hand_back(consumer);
  return true;
}

const nats_role wake_consumer_role = {.prepare = prepare,
                                      .work = work,
                                      .receive = receive,
                                      .pass_on = pass_on,
                                      .gathers = true,
                                      .answer = wake_consumer_answer,
                                      .leave = leave};
