/* A publisher as its node sees it: encoding, holding back what feeds it, and waiting for the end.
 */
#include <wake/tables.h>

#include "publisher.h"

enum {
  PARCEL_BYTES = 64 << 10,
  /* With this much unconfirmed it suspends; since that is only advice, at twice it blocks. */
  BACKLOG_BYTES = 4 << 20
};

/* How long a graph that has failed waits for the server to take what was accepted. */
#define PATIENCE_AFTER_FAILURE (5 * WAKE_S)

static void free_parcel(nats_parcel *parcel) {
  if (parcel) wake_buffer_free(&parcel->records);
  free(parcel);
}

static void destroy(wake_nats_publisher *publisher) {
  wake_nats_stop(&publisher->link, 0);
  free_parcel(publisher->filling);
  for (nats_parcel *parcel = publisher->first, *next; parcel; parcel = next) {
    next = parcel->next;
    free_parcel(parcel);
  }
  wake_nats_free(&publisher->link);
}

static bool check_options(wake_nats_publisher *publisher) {
  nats_link *link = &publisher->link;
  const wake_nats_options *options = &link->options;
  if (options->timeout <= 0) return REFUSE(link, EINVAL, "timeout must be above zero");
  if (!wake_nats_check_subject(link, options->subject, false)) return false;
  if (!options->stream) return true;
  if (!wake_nats_check_stream_options(link)) return false;
  if (!options->partitions)
    return !wake_is_given(options->key) ||
           REFUSE(link, EINVAL, "a key needs a number of partitions");
  publisher->key = wake_nats_find_key(link);
  return publisher->key;
}

wake_nats_publisher *wake_nats_publisher_open(wake_node *node, const wake_nats_options *options) {
  const nats_role *role = options->stream ? &wake_stream_publisher_role : &wake_core_publisher_role;
  wake_nats_publisher *publisher = wake_nats_create(node, options, role, sizeof *publisher);
  if (!publisher) return NULL;
  if (check_options(publisher) && wake_nats_start(&publisher->link)) return publisher;
  destroy(publisher);
  return NULL;
}

static void hand_over(wake_nats_publisher *publisher) {
  nats_parcel *parcel = publisher->filling;
  if (!parcel || parcel->first == publisher->accepted) return;
  publisher->filling = NULL;
  parcel->end = publisher->accepted;
  wake_hold_back(publisher->link.node, &publisher->hold, parcel->end - parcel->first);
  nats_lock(&publisher->link);
  *(publisher->first ? &publisher->last->next : &publisher->first) = parcel;
  publisher->last = parcel;
  publisher->handed = parcel->end;
  publisher->bytes += parcel->records.room;
  wake_nats_poke(&publisher->link);
  nats_unlock(&publisher->link);
}

static void await_backlog(wake_nats_publisher *publisher, size_t most, int64_t deadline) {
  nats_link *link = &publisher->link;
  nats_lock(link);
  while (publisher->bytes > most && !link->failed && wake_nats_now() < deadline)
    wake_nats_wait(link, &link->news, deadline);
  nats_unlock(link);
}

/* The watch, which keeps the node from ending, lasts for as long as anything is unconfirmed. */
void wake_publisher_answer(nats_link *link) {
  wake_nats_publisher *publisher = (wake_nats_publisher *)link;
  nats_lock(link);
  uint64_t confirmed = publisher->confirmed;
  size_t bytes = publisher->bytes;
  WAKE_COUNT(link->node->refused, publisher->lost);
  publisher->lost = 0;
  nats_unlock(link);

  wake_let_go(link->node, &publisher->hold, confirmed - publisher->released);
  publisher->released = confirmed;
  bool is_full = bytes > (publisher->suspended ? BACKLOG_BYTES / 2 : BACKLOG_BYTES);
  if (is_full != publisher->suspended) (is_full ? wake_suspend : wake_resume)(link->node);
  publisher->suspended = is_full;
  if (bytes)
    wake_nats_watch(link);
  else
    wake_watch_stop(&link->watch);
}

/* An `after` wire takes a flush to mean that the events are safe. */
static bool must_block(const wake_node *node) {
  return !wake_can_watch(node) || wake_simulated(node) || node->def->gate_senders.count;
}

static void send_on(wake_nats_publisher *publisher, bool is_flush) {
  nats_link *link = &publisher->link;
  bool blocks = must_block(link->node);
  hand_over(publisher);
  await_backlog(publisher, blocks && is_flush ? 0 : 2 * (size_t)BACKLOG_BYTES, WAKE_FOREVER);
  if (!wake_nats_report(link) && (is_flush || !blocks)) wake_publisher_answer(link);
}

void wake_nats_flush(wake_nats_publisher *publisher) { send_on(publisher, true); }

static bool begin_parcel(wake_nats_publisher *publisher) {
  nats_link *link = &publisher->link;
  publisher->filling = calloc(1, sizeof(nats_parcel));
  if (!publisher->filling) return REFUSE(link, ENOMEM, "out of memory");
  publisher->filling->first = publisher->accepted;
  nats_lock(link);
  size_t limit = link->max_payload ? link->max_payload : INT32_MAX;
  nats_unlock(link);
  publisher->largest = limit - (link->options.stream ? LESSER(limit, (size_t)HEADER_ROOM) : 0);
  return true;
}

static bool add_record(wake_nats_publisher *publisher, wake_buffer *records, const void *event) {
  nats_link *link = &publisher->link;
  nats_record record = {0};
  size_t start = records->size;
  if (!wake_buffer_add(records, &record, sizeof record) ||
      !wake_nats_encode(&link->options, records, event))
    return REFUSE(link, errno, "%s", wake_problem());
  size_t size = records->size - start - sizeof record;
  if (size > publisher->largest)
    return REFUSE(link, EMSGSIZE,
                  "event %" PRIu64 " takes %zu bytes, but the server's max_payload leaves %zu",
                  publisher->accepted + 1, size, publisher->largest);
  record.size = (uint32_t)size;
  if (publisher->key) {
    uint64_t hash = wake_nats_hash_key(publisher->key, event);
    record.partition = (uint16_t)(hash % (uint64_t)link->options.partitions);
    record.key_group = (uint16_t)((hash >> 32) % KEY_GROUPS);
  }
  memcpy(records->data + start, &record, sizeof record);
  return true;
}

void wake_nats_publish(wake_nats_publisher *publisher, const void *event) {
  if (!publisher->filling && !begin_parcel(publisher)) return;
  if (!add_record(publisher, &publisher->filling->records, event)) return;
  publisher->accepted++;
  if (publisher->filling->records.size >= PARCEL_BYTES) send_on(publisher, false);
}

/* Something is left only if the graph has failed, which ends the watch. */
void wake_nats_publisher_close(wake_nats_publisher *publisher) {
  hand_over(publisher);
  await_backlog(publisher, 0, wake_nats_now() + PATIENCE_AFTER_FAILURE);
  wake_nats_stop(&publisher->link, 0);
  WAKE_COUNT(publisher->link.node->refused,
             publisher->lost + publisher->accepted - publisher->confirmed);
  destroy(publisher);
}

const char *wake_publisher_take(wake_nats_publisher *publisher, nats_record *record) {
  nats_parcel *parcel = publisher->sending;
  if (!parcel || publisher->taken == parcel->end) {
    nats_lock(&publisher->link);
    publisher->sending = parcel ? parcel->next : publisher->first;
    nats_unlock(&publisher->link);
    publisher->offset = 0;
  }
  const char *at = publisher->sending->records.data + publisher->offset;
  memcpy(record, at, sizeof *record);
  publisher->offset += sizeof *record + record->size;
  publisher->taken++;
  return at + sizeof *record;
}

void wake_publisher_confirm(wake_nats_publisher *publisher, uint64_t end) {
  nats_lock(&publisher->link);
  publisher->confirmed = end;
  for (nats_parcel *parcel; (parcel = publisher->first) && parcel->end <= end;) {
    if (parcel == publisher->sending) publisher->sending = NULL;
    publisher->first = parcel->next;
    publisher->bytes -= parcel->records.room;
    free_parcel(parcel);
  }
  wake_nats_ring(&publisher->link);
  nats_unlock(&publisher->link);
  publisher->waiting_since = 0;
}

/* The oldest message is given up `timeout` after it was first sent, or after its turn came. */
int64_t wake_publisher_deadline(nats_link *link) {
  wake_nats_publisher *publisher = (wake_nats_publisher *)link;
  nats_lock(link);
  bool is_idle = publisher->confirmed == publisher->handed;
  nats_unlock(link);
  if (is_idle) return WAKE_FOREVER;
  if (publisher->confirmed < publisher->admitted &&
      slot_of(publisher, publisher->confirmed)->first_sent_at)
    publisher->waiting_since = slot_of(publisher, publisher->confirmed)->first_sent_at;
  if (!publisher->waiting_since) publisher->waiting_since = wake_nats_now();
  return later_by(publisher->waiting_since, link->options.timeout);
}
