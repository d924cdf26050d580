/* The host's side of the ports: threads that send in every way, and the callback of an output. */
#include <pthread.h>

#include "actor.h"
#include "host.h"
#include "ledger.h"
#include "loan.h"

/* Of an input's streams, each sender has one for shared sends, and one for each private sender. */
enum { MOST_SENDERS = 3, MOST_OPENINGS = 3, ECHO_STREAM = STREAMS - 1, MOST_INPUTS = 3 };

typedef struct {
  int id, index, openings;
  uint32_t left;
  bool takes_turns; /* with the others, under a lock, and so in one stream */
  bool was_refused;
  unsigned methods; /* a bit for each that it has used */
  uint64_t dice;
  pthread_t thread;
} Sender;

static wake_graph *graph;
static Sender senders[MOST_INPUTS * MOST_SENDERS];
static int sender_count;
static atomic_int busy_senders;
static wake_graph *_Atomic closed_graph;
static pthread_mutex_t turns[MOST_ROLES];
static Witness outputs[MOST_ROLES];

void senders_expect_closed(void) { closed_graph = open_graph; }

/* Gives WAKE_OK if all were accepted. */
static int send_like(const Record *like, void *handle, Method method, int count) {
  Ticket tickets[MOST_AT_ONCE];
  for (int i = 0; i < count; i++) tickets[i] = issue(like);
  bool must_refuse = closed_graph;
  int result = role_of(like->sender)->entrance->send(handle, method, tickets, count);
  int accepted = method == SEND_MANY ? result : result == WAKE_OK;
  REQUIRE(!must_refuse || !accepted, "n%d took an event after the stop", like->sender);
  for (int i = 0; i < count; i++) {
    end_loan(tickets[i]);
    if (i >= accepted) withdraw(tickets[i]);
  }
  return method != SEND_MANY ? result : accepted == count ? WAKE_OK : WAKE_CLOSED;
}

static void send_once(Sender *sender, void *handle, Method method, int stream) {
  uint32_t count = method == SEND_MANY ? draw(&sender->dice, MOST_AT_ONCE + 1) : 1;
  if (count > sender->left) count = sender->left;
  bool locks = sender->takes_turns && method != SEND_PRIVATELY;
  if (locks) pthread_mutex_lock(&turns[sender->id]);
  Record like = {.sender = sender->id, .stream = locks ? 0 : stream};
  int result = send_like(&like, handle, method, (int)count);
  if (locks) pthread_mutex_unlock(&turns[sender->id]);
  REQUIRE(result != WAKE_FULL || method == TRY_SEND || method == SEND_WITHIN,
          "a send to n%d did not wait", sender->id);
  sender->was_refused = result == WAKE_CLOSED;
  sender->left = sender->was_refused ? 0 : sender->left - count;
}

static void send_burst(Sender *sender) {
  const Entrance *entrance = role_of(sender->id)->entrance;
  Method method = draw(&sender->dice, METHOD_COUNT);
  if (method == SEND_PRIVATELY && sender->openings == MOST_OPENINGS) method = SEND;
  bool is_private = method == SEND_PRIVATELY;
  int stream = sender->index + (is_private ? ++sender->openings * MOST_SENDERS : 0);
  void *handle = is_private ? entrance->open_sender(graph) : graph;
  sender->methods |= bit(method);
  for (uint32_t left = 1 + draw(&sender->dice, 1 + trial.budget / 16); left && sender->left; left--)
    send_once(sender, handle, method, stream);
  if (is_private) entrance->close_sender(handle);
}

static void *send_all(void *context) {
  Sender *sender = context;
  while (sender->left) send_burst(sender);
  busy_senders--;
  return NULL;
}

static void add_senders(int id, uint64_t *dice) {
  int count = 1 + (int)draw(dice, MOST_SENDERS);
  bool take_turns = trial.settings.simulate || draw(dice, 3) == 0;
  pthread_mutex_init(&turns[id], NULL);
  for (int i = 0; i < count; i++)
    senders[sender_count++] = (Sender){.id = id,
                                       .index = i,
                                       .left = (trial.quota[id] + i) / count,
                                       .takes_turns = take_turns,
                                       .dice = mix(++*dice)};
  tally(count > 1 && !trial.settings.simulate, "several threads sent to one input");
}

void senders_start(wake_graph *opened) {
  uint64_t dice = mix(trial.seed);
  graph = opened;
  FOR_EACH_ROLE (id)
    if (role_is(id, HOST_INPUT)) add_senders(id, &dice);
  if (trial.settings.simulate) return;
  busy_senders = sender_count;
  for (int i = 0; i < sender_count; i++)
    REQUIRE(!pthread_create(&senders[i].thread, NULL, send_all, &senders[i]), "no thread");
}

bool senders_step(void) {
  if (!trial.settings.simulate) return busy_senders && trial.host_fault;
  bool has_sent = false;
  for (int i = 0; i < sender_count; i++) {
    has_sent |= senders[i].left > 0;
    if (senders[i].left) send_burst(&senders[i]);
  }
  return has_sent;
}

void senders_join(void) {
  static const char *const names[] = {"send", "try_send", "send_within", "send_many",
                                      "sender_send"};
  FOR_EACH_ROLE (id)
    if (role_is(id, HOST_INPUT)) POKE(ledger.roles[id].exhausted, true);
  for (int i = 0; i < sender_count; i++) {
    if (!trial.settings.simulate) pthread_join(senders[i].thread, NULL);
    if (senders[i].was_refused) POKE(ledger.roles[senders[i].id].exhausted, false);
    tally(senders[i].was_refused, "a send was refused");
    for (Method method = 0; method < METHOD_COUNT; method++)
      tally(senders[i].methods & bit(method), names[method]);
  }
}

void senders_clear(void) {
  sender_count = 0;
  closed_graph = NULL;
  memset(outputs, 0, sizeof outputs);
}

/* A send from inside the graph never waits, whichever call it is. */
static void echo(Ticket ticket) {
  wake_graph *own_graph = open_graph;
  if (!own_graph || ticket % 3 || records[ticket].laps == MOST_LAPS) return;
  if (PEEK(ledger.last_ticket) >= trial.budget) return;
  int input = 0;
  while (!role_is(input, HOST_INPUT)) input++;
  Record like = {.sender = input, .stream = ECHO_STREAM, .laps = records[ticket].laps + 1};
  send_like(&like, own_graph, ticket / 3 % SEND_PRIVATELY, 1);
}

void receive(int id, Ticket ticket) {
  Witness *me = &outputs[id];
  enter(me, id, 0, ON_EVENT);
  take(me, 0, ticket);
  if (role_is(id, ECHOES)) echo(ticket);
  while (next_deed(me)) continue;
}
