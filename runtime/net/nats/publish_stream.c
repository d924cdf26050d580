/* Stores messages in a stream, each once, and those of a key in order.
 *
 * Each has an id, by which the server knows a repeat. After any trouble, sending goes back to the
 * oldest that is unconfirmed, and sends that alone until it gets through. libnats has a publisher
 * of its own, but that forgets failures, waits for ever for a lost answer, and retries out of
 * order.
 *
 * A single server can only lose the last messages. A cluster that changes its leader loses some and
 * stores later ones, and takes no condition that would prevent it. So there a message waits until
 * the one before it with the same key is stored. */
#include "publisher.h"

/* After this long without progress, new messages would only overtake more that are lost. */
#define SUSPICIOUS_SILENCE (250 * WAKE_MS)
#define LOST_AFTER (ANSWER_MS * WAKE_MS)
#define LOOK_AGAIN (20 * WAKE_MS)

enum { ANSWERS_PER_POKE = 512, UNAVAILABLE = 503 };

static bool check_stream(wake_nats_publisher *publisher) {
  nats_link *link = &publisher->link;
  jsStreamInfo *info = wake_jetstream_ensure(link);
  if (!info) return false;
  int64_t window = info->Config->Duplicates;
  publisher->is_clustered = info->Cluster && wake_is_given(info->Cluster->Name);
  jsStreamInfo_Destroy(info);
  return window >= link->options.timeout ||
         wake_nats_fail(link,
                        "the stream %s knows a repeat for only %.9gs, so a retry could be stored "
                        "twice: make timeout no longer than that",
                        link->options.stream, (double)window / (double)WAKE_S);
}

static bool prepare(nats_link *link) {
  wake_nats_publisher *publisher = (wake_nats_publisher *)link;
  if (!check_stream(publisher) || !wake_nats_listen(link, NULL, NULL)) return false;
  if (!link->was_ready)
    (void)snprintf(publisher->name, sizeof publisher->name, "%s", strchr(link->inbox, '.') + 1);
  nats_lock(link);
  if (!publisher->is_refused_for_good) *publisher->refusal = '\0';
  nats_unlock(link);
  publisher->unsent = publisher->confirmed;
  for (uint64_t number = publisher->unsent; number < publisher->admitted; number++)
    slot_of(publisher, number)->is_sent = false;
  publisher->progress_at = wake_nats_now();
  publisher->probing = link->was_ready;
  return true;
}

static uint64_t number_after(const char *answer, const char *name) {
  const char *found = strstr(answer, name);
  return found ? strtoull(found + strlen(name), NULL, 10) : 0;
}

/* A full stream is also "unavailable", but has a code of its own. */
static void note_refusal(wake_nats_publisher *publisher, uint64_t number, const char *answer) {
  uint64_t code = number_after(answer, "\"err_code\":");
  const char *text = strstr(answer, "\"description\":\"");
  text = text ? text + strlen("\"description\":\"") : answer;
  if (publisher->is_refused_for_good) return;
  publisher->is_refused_for_good = code && code != JSClusterNotAvailErr;
  (void)snprintf(publisher->refusal, sizeof publisher->refusal,
                 "the stream %s did not store event %" PRIu64 ": %.*s",
                 publisher->link.options.stream, number + 1, (int)strcspn(text, "\""), text);
}

static void receive(nats_link *link, natsMsg *message) {
  wake_nats_publisher *publisher = (wake_nats_publisher *)link;
  uint64_t number = strtoull(strrchr(natsMsg_GetSubject(message), '.') + 1, NULL, 10);
  const char *answer = natsMsg_GetDataLength(message) ? natsMsg_GetData(message) : "";
  if (number >= publisher->confirmed && number < publisher->admitted) {
    uint64_t place = number_after(answer, "\"seq\":");
    if (strstr(answer, "\"error\":"))
      note_refusal(publisher, number, answer);
    else if (place)
      slot_of(publisher, number)->stored_as = place;
    else if (wake_nats_status_of(message) == UNAVAILABLE)
      note_refusal(publisher, number, "it does not answer");
    publisher->unheeded += place && number + 1 < publisher->admitted ? 1 : ANSWERS_PER_POKE;
  }
  natsMsg_Destroy(message);
}

/* Sending in long runs is cheaper, unless messages wait for these answers. */
static void pass_on(nats_link *link) {
  wake_nats_publisher *publisher = (wake_nats_publisher *)link;
  if (publisher->unheeded < ANSWERS_PER_POKE && !publisher->has_waiting) return;
  publisher->unheeded = 0;
  wake_nats_poke(link);
}

/* Confirms the oldest messages that are stored. What lies between here and a single server, such as
 * a leaf node, may yet have let one overtake another of its key. */
static bool collect_answers(wake_nats_publisher *publisher) {
  nats_link *link = &publisher->link;
  bool in_order = true;
  nats_lock(link);
  uint64_t next = publisher->confirmed;
  for (; next < publisher->admitted && slot_of(publisher, next)->stored_as; next++) {
    const nats_slot *slot = slot_of(publisher, next);
    nats_key_group *group = &publisher->key_groups[slot->record.key_group];
    in_order &= !publisher->key || slot->stored_as > group->stored_as;
    group->stored_as = slot->stored_as;
  }
  nats_unlock(link);
  if (!in_order)
    return wake_nats_fail(link, "the stream %s has stored events of one key out of order",
                          link->options.stream);
  if (next == publisher->confirmed) return true;
  wake_publisher_confirm(publisher, next);
  publisher->progress_at = wake_nats_now();
  publisher->probing = false;
  return true;
}

static bool heed_refusal(wake_nats_publisher *publisher) {
  nats_link *link = &publisher->link;
  char refusal[sizeof publisher->refusal];
  nats_lock(link);
  memcpy(refusal, publisher->refusal, sizeof refusal);
  bool is_for_good = publisher->is_refused_for_good;
  nats_unlock(link);
  if (!*refusal) return true;
  return is_for_good ? wake_nats_fail(link, "%s", refusal) : wake_nats_trouble(link, "%s", refusal);
}

static natsStatus send_one(wake_nats_publisher *publisher, uint64_t number) {
  nats_link *link = &publisher->link;
  char subject[SUBJECT_ROOM];
  char reply[sizeof link->inbox + 32];
  char id[sizeof publisher->name + 32];
  const nats_slot *slot = slot_of(publisher, number);
  if (publisher->key) wake_nats_subject_of(&link->options, slot->record.partition, subject);
  (void)snprintf(reply, sizeof reply, "%s.%" PRIu64, link->inbox, number);
  stpcpy(stpcpy(id, publisher->name), strrchr(reply, '.'));

  natsMsg *message = NULL;
  natsStatus status = natsMsg_Create(&message, publisher->key ? subject : link->options.subject,
                                     reply, slot->body, (int)slot->record.size);
  if (!status) status = natsMsgHeader_Set(message, "Nats-Msg-Id", id);
  if (!status) status = natsConnection_PublishMsg(link->connection, message);
  natsMsg_Destroy(message);
  return status;
}

/* Fills the window. Nothing else looks at a slot until it is counted as admitted. */
static void admit(wake_nats_publisher *publisher) {
  nats_lock(&publisher->link);
  uint64_t end = LESSER(publisher->handed, publisher->confirmed + WINDOW);
  nats_unlock(&publisher->link);
  for (uint64_t number = publisher->admitted; number < end; number++) {
    nats_slot *slot = slot_of(publisher, number);
    *slot = (nats_slot){0};
    slot->body = wake_publisher_take(publisher, &slot->record);
    nats_key_group *group = &publisher->key_groups[slot->record.key_group];
    if (publisher->key && publisher->is_clustered) slot->ahead = group->last;
    group->last = number + 1;
  }
  nats_lock(&publisher->link);
  publisher->admitted = end;
  nats_unlock(&publisher->link);
}

/* Lists the messages that can be sent now, by how far they are behind the oldest. */
static size_t choose(wake_nats_publisher *publisher, uint16_t *chosen) {
  uint64_t oldest = publisher->confirmed;
  uint64_t end = LESSER(publisher->admitted, oldest + (publisher->probing ? 1 : WINDOW));
  size_t count = 0;
  publisher->unsent = GREATER(publisher->unsent, oldest);
  nats_lock(&publisher->link);
  for (uint64_t number = publisher->unsent; number < end; number++) {
    nats_slot *slot = slot_of(publisher, number);
    if (slot->ahead > oldest && !slot_of(publisher, slot->ahead - 1)->stored_as) continue;
    if (!slot->is_sent && !slot->stored_as) chosen[count++] = (uint16_t)(number - oldest);
    slot->is_sent = true;
    publisher->unsent += publisher->unsent == number;
  }
  publisher->has_waiting = publisher->unsent < publisher->admitted;
  nats_unlock(&publisher->link);
  return count;
}

static bool send_more(wake_nats_publisher *publisher, int64_t now) {
  nats_link *link = &publisher->link;
  uint16_t chosen[WINDOW];
  admit(publisher);
  size_t count = choose(publisher, chosen);
  natsStatus status = NATS_OK;
  for (size_t i = 0; i < count && !status; i++) {
    nats_slot *slot = slot_of(publisher, publisher->confirmed + chosen[i]);
    if (!slot->first_sent_at) slot->first_sent_at = now;
    if (now - slot->first_sent_at > link->options.timeout)
      return wake_nats_fail(link,
                            "timed out with events unconfirmed"); /* its id may be forgotten */
    status = send_one(publisher, publisher->confirmed + chosen[i]);
  }
  /* Others wait for these, so they should not wait in the library's buffer. */
  if (!status && count && publisher->has_waiting)
    status = natsConnection_FlushTimeout(link->connection, ANSWER_MS);
  return wake_nats_check(link, status, "publish");
}

static int64_t work(nats_link *link) {
  wake_nats_publisher *publisher = (wake_nats_publisher *)link;
  if (!collect_answers(publisher) || !heed_refusal(publisher)) return WAKE_FOREVER;
  int64_t now = wake_nats_now();
  if (publisher->confirmed == publisher->admitted) publisher->progress_at = now;
  if (now - publisher->progress_at >= LOST_AFTER)
    wake_nats_trouble(link, "the stream %s does not answer", link->options.stream);
  else if (now - publisher->progress_at < SUSPICIOUS_SILENCE)
    send_more(publisher, now);
  return publisher->confirmed == publisher->admitted ? WAKE_FOREVER : now + LOOK_AGAIN;
}

const nats_role wake_stream_publisher_role = {.prepare = prepare,
                                              .work = work,
                                              .receive = receive,
                                              .pass_on = pass_on,
                                              .answer = wake_publisher_answer,
                                              .deadline = wake_publisher_deadline};
