/* A link's connection, once it is made, and its one subscription. Only the keeper calls these. */
#include "link.h"

enum { FLOOD = 32, LONGEST_RUN = 1024, GATHERING_MS = 2 };

/* libnats starts its messages with the place in its own source. */
const char *wake_nats_reason(natsStatus status) {
  natsStatus last = NATS_OK;
  const char *text = nats_GetLastError(&last);
  if (!text || last != status) return natsStatus_GetText(status);
  const char *after_place = *text == '(' ? strstr(text, "): ") : NULL;
  return after_place ? after_place + strlen("): ") : text;
}

bool wake_nats_check(nats_link *link, natsStatus status, const char *action) {
  return status == NATS_OK ||
         wake_nats_trouble(link, "cannot %s: %s", action, wake_nats_reason(status));
}

int wake_nats_status_of(natsMsg *message) {
  const char *code = NULL;
  if (natsMsg_GetDataLength(message) || wake_is_given(natsMsg_GetReply(message)) ||
      natsMsgHeader_Get(message, "Status", &code) != NATS_OK)
    return 0;
  return (int)strtol(code, NULL, 10);
}

/* The library's threads are done with the link only once they have said so. */
static void await_callback(nats_link *link, const bool *flag, bool value) {
  nats_lock(link);
  while (*flag != value) {
    link->poked = false;
    wake_nats_wait(link, &link->poke, WAKE_FOREVER);
  }
  link->poked = true;
  nats_unlock(link);
}

void wake_nats_hang_up(nats_link *link) {
  if (!link->connection) return;
  wake_nats_stop_listening(link);
  natsConnection_Close(link->connection);
  await_callback(link, &link->lost, true);
  link->lost = false;
  jsCtx_Destroy(link->jetstream);
  natsConnection_Destroy(link->connection);
  wake_nats_retire_session(link);
  link->jetstream = NULL;
  link->connection = NULL;
}

/* Messages that are taken as they come cost a switch between threads for every few. So a flood,
 * which shows in a long run, is left to gather in the library for a moment. */
static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message,
                       void *context) {
  (void)connection;
  nats_link *link = context;
  uint64_t waiting = 0;
  natsSubscription_QueuedMsgs(subscription, &waiting);
  link->run++;
  nats_lock(link);
  link->role->receive(link, message);
  if (!waiting || link->run % LONGEST_RUN == 0) link->role->pass_on(link);
  nats_unlock(link);
  if (waiting) return;
  if (link->role->gathers && link->run >= FLOOD) nats_Sleep(GATHERING_MS);
  link->run = 0;
}

static void on_last_message(void *context) {
  nats_link *link = context;
  nats_lock(link);
  link->listening = false;
  wake_nats_poke(link);
  nats_unlock(link);
}

void wake_nats_stop_listening(nats_link *link) {
  if (!link->subscription) return;
  natsSubscription_Destroy(link->subscription);
  link->subscription = NULL;
  await_callback(link, &link->listening, false);
}

static natsStatus make_inbox(nats_link *link, char *subject) {
  natsInbox *inbox = NULL;
  natsStatus status = natsInbox_Create(&inbox);
  if (status) return status;
  (void)snprintf(link->inbox, sizeof link->inbox, "%s", inbox);
  (void)snprintf(subject, SUBJECT_ROOM, "%s.*", inbox);
  natsInbox_Destroy(inbox);
  return NATS_OK;
}

static natsStatus subscribe(nats_link *link, const char *subject, const char *group) {
  natsSubscription **made = &link->subscription;
  natsStatus status =
      wake_is_given(group)
          ? natsConnection_QueueSubscribe(made, link->connection, subject, group, on_message, link)
          : natsConnection_Subscribe(made, link->connection, subject, on_message, link);
  if (status) return status;
  link->listening = true;
  status = natsSubscription_SetOnCompleteCB(*made, on_last_message, link);
  if (status) link->listening = false;
  /* The roles keep their own bounds, and count what passes them. */
  return status ? status : natsSubscription_SetPendingLimits(*made, -1, -1);
}

bool wake_nats_listen(nats_link *link, const char *subject, const char *group) {
  char below_inbox[SUBJECT_ROOM];
  wake_nats_stop_listening(link);
  natsStatus status = subject ? NATS_OK : make_inbox(link, below_inbox);
  if (!status) status = subscribe(link, subject ? subject : below_inbox, group);
  if (!status) status = natsConnection_FlushTimeout(link->connection, ANSWER_MS);
  return wake_nats_check(link, status, "subscribe");
}
