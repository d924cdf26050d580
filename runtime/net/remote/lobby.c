/* Accepts a receiver's clients and reads their greetings, on a thread of its own.
 *
 * The receiver's stage could not do it: backpressure from one sender holds that up for any length
 * of time, and the next sender would give up. This way strays cost the stage nothing, too. */
#include "lobby.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../thread.h"

enum { MOST_GUESTS = 128, GREETING_READ_SIZE = 4096, REST_TIME = 20 * WAKE_MS };

struct wake_lobby {
  wake_endpoint endpoint;
  wake_binding binding;
  int64_t handshake_timeout;
  int news, quit; /* bells */
  pthread_t thread;
  bool is_running;

  /* The thread's own. */
  int senders, welcomed;
  int guest_count;
  wake_guest *guests[MOST_GUESTS]; /* oldest first */
  int64_t rests_until;

  pthread_mutex_t lock;
  wake_guest *admitted;
  wake_reason fault;
};

void wake_guest_free(wake_guest *guest) {
  wake_channel_close(&guest->channel);
  free(guest);
}

static void post_fault(wake_lobby *lobby, const wake_reason *reason) {
  pthread_mutex_lock(&lobby->lock);
  if (!*lobby->fault.text) lobby->fault = *reason;
  pthread_mutex_unlock(&lobby->lock);
  wake_bell_ring(lobby->news);
}

static void post_sender(wake_lobby *lobby, wake_guest *guest) {
  wake_channel_keep_alive(&guest->channel);
  lobby->welcomed++;
  pthread_mutex_lock(&lobby->lock);
  guest->next = lobby->admitted;
  lobby->admitted = guest;
  pthread_mutex_unlock(&lobby->lock);
  wake_bell_ring(lobby->news);
}

/* A new socket has room for this. */
static bool answer(wake_channel *channel, wake_wire_kind kind, const char *text) {
  wake_reason ignored;
  return wake_wire_put_preamble(&channel->out) &&
         wake_wire_put_notice(&channel->out, kind, 0, wake_str(text)) &&
         wake_channel_write(channel, &ignored) == WAKE_IO_DONE;
}

static wake_greeting hear(const wake_lobby *lobby, wake_guest *guest, wake_reason *reason) {
  wake_channel *channel = &guest->channel;
  wake_io result = guest->awaits_tls ? wake_tls_handshake(&channel->stream, reason) : WAKE_IO_DONE;
  if (result == WAKE_IO_BLOCKED) return WAKE_GREETING_UNFINISHED;
  if (result != WAKE_IO_DONE) return WAKE_GREETING_STRAY;
  guest->awaits_tls = false;
  wake_bytes type = wake_buffer_bytes(&lobby->endpoint.type);
  wake_greeting greeting = WAKE_GREETING_UNFINISHED;
  while (greeting == WAKE_GREETING_UNFINISHED && wake_channel_read(channel, GREETING_READ_SIZE))
    greeting = wake_parse_greeting(&channel->unread, type, reason);
  return greeting == WAKE_GREETING_UNFINISHED && channel->is_broken ? WAKE_GREETING_STRAY
                                                                    : greeting;
}

/* Returns whether the guest is a sender now. One too many never harms the receiver. */
static bool judge(wake_lobby *lobby, wake_guest *guest, wake_greeting greeting,
                  wake_reason *reason) {
  if (greeting != WAKE_GREETING_GOOD && greeting != WAKE_GREETING_MISMATCHED) return false;
  bool is_full = lobby->welcomed == lobby->senders;
  if (is_full) wake_because(reason, "it has all its senders (senders: %d)", lobby->senders);
  if (!is_full && greeting == WAKE_GREETING_GOOD)
    return answer(&guest->channel, WAKE_WIRE_WELCOME, "");
  answer(&guest->channel, WAKE_WIRE_FAILED, reason->text);
  if (!is_full) post_fault(lobby, reason);
  return false;
}

/* Returns whether the guest stays in the lobby. */
static bool attend(wake_lobby *lobby, wake_guest *guest, bool is_ready) {
  wake_reason reason;
  wake_greeting greeting = is_ready ? hear(lobby, guest, &reason) : WAKE_GREETING_UNFINISHED;
  if (greeting == WAKE_GREETING_UNFINISHED && wake_clock() < guest->deadline) return true;
  if (judge(lobby, guest, greeting, &reason))
    post_sender(lobby, guest);
  else
    wake_guest_free(guest);
  return false;
}

static void evict_oldest(wake_lobby *lobby) {
  wake_guest_free(lobby->guests[0]);
  memmove(lobby->guests, lobby->guests + 1, (size_t)--lobby->guest_count * sizeof *lobby->guests);
}

/* The listener stays readable, so polling it again at once would spin. */
static void meet_shortage(wake_lobby *lobby) {
  if (lobby->guest_count)
    evict_oldest(lobby);
  else
    lobby->rests_until = wake_clock() + REST_TIME;
}

/* Newcomers push out the oldest, so silent clients cannot keep a sender out. */
static void accept_one(wake_lobby *lobby, int listener) {
  wake_guest *guest = calloc(1, sizeof *guest);
  int fd = guest ? wake_accept(listener, &guest->address) : -1;
  if (fd < 0) {
    if (errno != EAGAIN && errno != ECONNABORTED) meet_shortage(lobby);
    free(guest);
    return;
  }
  wake_reason ignored;
  SSL_CTX *tls = lobby->endpoint.tls;
  guest->channel.stream = (wake_stream){.fd = fd, .awaits = WAKE_READ};
  guest->deadline = wake_time_after(wake_clock(), lobby->handshake_timeout);
  guest->awaits_tls = tls;
  if (tls && !wake_tls_start(&guest->channel.stream, tls, NULL, &ignored)) {
    wake_guest_free(guest);
    return;
  }
  if (lobby->guest_count == MOST_GUESTS) evict_oldest(lobby);
  lobby->guests[lobby->guest_count++] = guest;
}

/* Returns false once the lobby is to shut. */
static bool take_turn(wake_lobby *lobby) {
  struct pollfd polls[1 + WAKE_MOST_ADDRESSES + MOST_GUESTS] = {{lobby->quit, POLLIN, 0}};
  struct pollfd *listeners = polls + 1, *guests = listeners + lobby->binding.count;
  bool rests = wake_clock() < lobby->rests_until;
  int count = lobby->guest_count;
  for (int i = 0; i < lobby->binding.count; i++)
    listeners[i] = (struct pollfd){rests ? -1 : lobby->binding.fds[i], POLLIN, 0};
  for (int i = 0; i < count; i++) {
    const wake_stream *stream = &lobby->guests[i]->channel.stream;
    guests[i] = (struct pollfd){stream->fd, wake_poll_flags(stream->awaits), 0};
  }
  int64_t deadline = rests ? lobby->rests_until : count ? lobby->guests[0]->deadline : WAKE_FOREVER;
  poll(polls, (nfds_t)(guests + count - polls), wake_poll_timeout(deadline));
  if (polls[0].revents) return false;

  lobby->guest_count = 0;
  for (int i = 0; i < count; i++)
    if (attend(lobby, lobby->guests[i], guests[i].revents))
      lobby->guests[lobby->guest_count++] = lobby->guests[i];
  for (int i = 0; i < lobby->binding.count; i++)
    if (listeners[i].revents) accept_one(lobby, listeners[i].fd);
  return true;
}

static void *run(void *argument) {
  wake_lobby *lobby = argument;
  while (take_turn(lobby)) continue;
  while (lobby->guest_count) wake_guest_free(lobby->guests[--lobby->guest_count]);
  return NULL;
}

bool wake_lobby_start(wake_lobby *lobby, wake_reason *reason) {
  errno = wake_thread_start(&lobby->thread, run, lobby);
  lobby->is_running = !errno;
  return lobby->is_running || wake_because(reason, "cannot create a thread: %s", strerror(errno));
}

static bool open_bells(wake_lobby *lobby, wake_reason *reason) {
  return ((lobby->news = wake_bell_open()) >= 0 && (lobby->quit = wake_bell_open()) >= 0) ||
         wake_because(reason, "cannot wait for senders: %s", strerror(errno));
}

wake_lobby *wake_lobby_open(const wake_remote_receive_options *options, wake_reason *reason) {
  wake_lobby *lobby = calloc(1, sizeof *lobby);
  if (!lobby) {
    wake_because(reason, "out of memory");
    return NULL;
  }
  pthread_mutex_init(&lobby->lock, NULL);
  lobby->news = lobby->quit = -1;
  lobby->senders = options->senders;
  lobby->handshake_timeout = options->handshake_timeout;
  if (wake_endpoint_open(&lobby->endpoint, &options->end, true, reason) &&
      open_bells(lobby, reason) &&
      wake_bind(&lobby->binding, &lobby->endpoint.url, false, reason) &&
      wake_announce(&lobby->binding, options->announce, reason))
    return lobby;
  wake_lobby_free(lobby);
  return NULL;
}

int wake_lobby_fd(const wake_lobby *lobby) { return lobby->news; }

wake_guest *wake_lobby_take(wake_lobby *lobby) {
  wake_bell_silence(lobby->news);
  pthread_mutex_lock(&lobby->lock);
  wake_guest *guest = lobby->admitted;
  if (guest) lobby->admitted = guest->next;
  pthread_mutex_unlock(&lobby->lock);
  return guest;
}

bool wake_lobby_has_fault(wake_lobby *lobby, wake_reason *reason) {
  pthread_mutex_lock(&lobby->lock);
  *reason = lobby->fault;
  pthread_mutex_unlock(&lobby->lock);
  return *reason->text;
}

void wake_lobby_shut(wake_lobby *lobby) {
  if (lobby->is_running) {
    wake_bell_ring(lobby->quit);
    pthread_join(lobby->thread, NULL);
  }
  lobby->is_running = false;
  wake_unbind(&lobby->binding);
}

void wake_lobby_free(wake_lobby *lobby) {
  wake_lobby_shut(lobby);
  if (lobby->news >= 0) close(lobby->news);
  if (lobby->quit >= 0) close(lobby->quit);
  wake_endpoint_free(&lobby->endpoint);
  pthread_mutex_destroy(&lobby->lock);
  free(lobby);
}
