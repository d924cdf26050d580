/* RemoteReceive: emits the events of the senders that its lobby admits, and confirms them.
 *
 * It reads only what it can emit. The socket's buffers then fill, which holds the sender back.
 * Where queues follow it, events are confirmed only once a marker has passed behind them. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <wake/marker.h>

#include "lobby.h"

enum { READ_SIZE = 256 << 10, LARGEST_BATCH = 8192 };

/* One sender's connection. */
typedef struct {
  wake_remote_receiver *receiver;
  wake_guest *guest; /* NULL once it is closed */
  wake_parser parser;
  uint64_t confirmed, reported; /* events that were flushed; how many the sender was told of */
  uint64_t marked;              /* events ahead of the latest marker */
  wake_parsed end;              /* the sender's last frame, if `has_last_frame` */
  bool has_last_frame;
  bool is_hungry; /* what is unread holds no whole frame */
  bool has_ended; /* only the last confirmation is left to write */
  wake_watch readable, writable;
} inlet;

struct wake_remote_receiver {
  wake_remote_receive_options options;
  wake_lobby *lobby;
  wake_watch news;
  inlet *inlets;
  int admitted, ended, closed;
  void *event;

  wake_marker *marker; /* NULL if no queue follows */
  uint64_t markers_sent;
  bool awaits_marker;
  int bell; /* rings when the marker has passed; open if there is a marker */
  wake_watch passage;
};

static wake_node *node_of(const inlet *way) { return way->receiver->options.end.node; }

static void fail_wire(const inlet *way, const char *what, const char *cause) {
  const wake_address *address = &way->guest->address;
  wake_name peer = wake_address_text(address);
  errno = ECONNABORTED;
  wake_fail(node_of(way), NULL, 0, "%s%s (from %s, after %" PRIu64 " events)", what, cause,
            address->any.sa_family == AF_UNIX ? way->receiver->options.end.url : peer.text,
            way->parser.count);
}

static void close_inlet(inlet *way) {
  wake_watch_stop(&way->readable);
  wake_watch_stop(&way->writable);
  wake_guest_free(way->guest);
  way->guest = NULL;
}

/* Confirmations merge while the socket is full. A fault in writing is left for reading to find, so
 * that the events before it are emitted. */
static void write_replies(void *argument) {
  inlet *way = argument;
  wake_remote_receiver *receiver = way->receiver;
  wake_channel *channel = &way->guest->channel;
  wake_reason ignored;
  wake_io result = wake_channel_write(channel, &ignored);
  if (result == WAKE_IO_DONE && way->reported < way->confirmed) {
    if (wake_wire_put_notice(&channel->out, WAKE_WIRE_ACKNOWLEDGED, way->confirmed, wake_str("")))
      way->reported = way->confirmed;
    result = wake_channel_write(channel, &ignored);
  }
  wake_watch_socket(node_of(way), &way->writable, channel->stream.fd,
                    result == WAKE_IO_BLOCKED ? WAKE_WRITE : 0, write_replies, way);
  if (!way->has_ended || result == WAKE_IO_BLOCKED) return;
  close_inlet(way);
  if (++receiver->closed == receiver->options.senders) wake_complete(node_of(way));
}

/* The URL is given up before the last sender hears, so that whatever runs next finds it free. */
static void end_wire(inlet *way) {
  wake_remote_receiver *receiver = way->receiver;
  way->has_ended = true;
  way->reported = way->confirmed;
  if (++receiver->ended == receiver->options.senders) wake_lobby_shut(receiver->lobby);
  if (!wake_wire_put_notice(&way->guest->channel.out, WAKE_WIRE_DONE, way->confirmed, wake_str("")))
    fail_wire(way, "out of memory", "");
  else if (way->end == WAKE_PARSED_STOP && !receiver->options.stopped_ok)
    fail_wire(way, "the sender was stopped before its input ended", "");
  else
    write_replies(way);
}

static void reply(inlet *way) {
  if (way->has_last_frame && way->confirmed == way->parser.count)
    end_wire(way);
  else
    write_replies(way);
}

/* One is under way at a time, and the next covers whatever was emitted meanwhile. */
static void send_marker(wake_remote_receiver *receiver) {
  if (receiver->awaits_marker) return;
  for (inlet *way = receiver->inlets; way < receiver->inlets + receiver->admitted; way++) {
    receiver->awaits_marker |= way->marked < way->parser.count;
    way->marked = way->parser.count;
  }
  if (receiver->awaits_marker) wake_marker_advance(receiver->marker, ++receiver->markers_sent);
}

static void ring_for_marker(void *argument, uint64_t position) {
  (void)position;
  wake_bell_ring(((const wake_remote_receiver *)argument)->bell);
}

static void confirm_marked(void *argument) {
  wake_remote_receiver *receiver = argument;
  eventfd_t rings;
  if (eventfd_read(receiver->bell, &rings) != 0) return;
  receiver->awaits_marker = false;
  for (inlet *way = receiver->inlets; way < receiver->inlets + receiver->admitted; way++) {
    if (way->confirmed == way->marked) continue;
    way->confirmed = way->marked;
    reply(way);
  }
  send_marker(receiver);
}

/* Returns what ended the batch: an event, if more may be waiting. */
static wake_parsed emit_batch(inlet *way, wake_reason *reason) {
  const wake_remote_receive_options *options = &way->receiver->options;
  wake_node *node = options->end.node;
  wake_bytes *input = &way->guest->channel.unread;
  void *event = way->receiver->event;
  for (int i = 0; i < LARGEST_BATCH && !wake_stopping(node) && !wake_node_blocked(node); i++) {
    wake_parsed parsed = wake_parse_next(&way->parser, input, event, reason);
    if (parsed != WAKE_PARSED_EVENT) return parsed;
    options->emit(options->self, event);
  }
  return WAKE_PARSED_EVENT;
}

static void read_events(void *argument);

static void await_events(inlet *way) {
  const wake_stream *stream = &way->guest->channel.stream;
  wake_watch_socket(node_of(way), &way->readable, stream->fd,
                    way->is_hungry ? stream->awaits : WAKE_READ, read_events, way);
}

static void read_events(void *argument) {
  inlet *way = argument;
  wake_node *node = node_of(way);
  wake_channel *channel = &way->guest->channel;
  wake_reason reason;
  bool has_read = way->is_hungry && wake_channel_read(channel, READ_SIZE);
  wake_parsed parsed = emit_batch(way, &reason);
  wake_end_batch(node);
  if (wake_stopping(node) && node->failed) return;
  if (way->receiver->marker)
    send_marker(way->receiver);
  else
    way->confirmed = way->parser.count;
  bool was_hungry = way->is_hungry;
  way->is_hungry = parsed == WAKE_PARSED_NOTHING;

  if (parsed == WAKE_PARSED_FAULT) {
    fail_wire(way, reason.text, "");
  } else if (parsed == WAKE_PARSED_COMPLETION || parsed == WAKE_PARSED_STOP) {
    wake_watch_stop(&way->readable);
    way->has_last_frame = true;
    way->end = parsed;
    reply(way);
  } else if (way->is_hungry && channel->is_broken) {
    fail_wire(way, "the link broke: ", channel->cause.text);
  } else {
    await_events(way);
    /* Half a TLS record counts as more too, and must not make this spin. */
    bool has_more = (has_read || !was_hungry) && wake_stream_has_more(&channel->stream);
    if (!way->is_hungry || has_more) wake_watch_trigger(&way->readable);
    write_replies(way);
  }
}

static inlet *take_sender(wake_remote_receiver *receiver) {
  wake_guest *guest = wake_lobby_take(receiver->lobby);
  if (!guest) return NULL;
  inlet *way = &receiver->inlets[receiver->admitted++];
  const wake_schema *schema = receiver->options.end.schema;
  *way = (inlet){.receiver = receiver,
                 .guest = guest,
                 .parser = {.schema = schema,
                            .is_flat = wake_wire_is_flat(schema),
                            .max_frame = receiver->options.max_frame}};
  return way;
}

static void hear_news(void *argument) {
  wake_remote_receiver *receiver = argument;
  wake_reason reason;
  for (inlet *way; (way = take_sender(receiver));) {
    await_events(way);
    wake_watch_trigger(&way->readable);
  }
  if (!wake_lobby_has_fault(receiver->lobby, &reason)) return;
  errno = EPROTO;
  wake_fail(receiver->options.end.node, NULL, 0, "%s", reason.text);
}

static bool open_marker(wake_remote_receiver *receiver, wake_reason *reason) {
  wake_node *node = receiver->options.end.node;
  wake_marker *marker = wake_marker_open_light(node);
  if (!marker) return true;
  receiver->bell = wake_bell_open();
  if (receiver->bell < 0)
    return wake_because(reason, "cannot make a descriptor: %s", strerror(errno));
  receiver->marker = marker;
  wake_marker_listen(marker,
                     &(wake_marker_listener){.taken = ring_for_marker, .context = receiver});
  wake_watch_socket(node, &receiver->passage, receiver->bell, WAKE_READ, confirm_marked, receiver);
  return true;
}

static bool open_receiver(wake_remote_receiver *receiver, wake_reason *reason) {
  const wake_remote_receive_options *options = &receiver->options;
  errno = EINVAL;
  if (options->senders < 1)
    return wake_because(reason, "senders must be at least 1, not %d", options->senders);
  if (options->handshake_timeout <= 0)
    return wake_because(reason, "handshake_timeout must be more than 0");
  receiver->inlets = calloc((size_t)options->senders, sizeof(inlet));
  receiver->event = malloc(options->end.schema->size);
  if (!receiver->inlets || !receiver->event) return wake_because(reason, "out of memory");
  receiver->lobby = wake_lobby_open(options, reason);
  if (!receiver->lobby) return false;
  wake_watch_socket(options->end.node, &receiver->news, wake_lobby_fd(receiver->lobby), WAKE_READ,
                    hear_news, receiver);
  return open_marker(receiver, reason) && wake_lobby_start(receiver->lobby, reason);
}

wake_remote_receiver *wake_remote_listen(const wake_remote_receive_options *options) {
  wake_node *node = options->end.node;
  wake_reason reason = {"out of memory"};
  wake_remote_receiver *receiver = calloc(1, sizeof *receiver);
  if (receiver) receiver->options = *options;
  if (!receiver || !open_receiver(receiver, &reason)) wake_fail(node, NULL, 0, "%s", reason.text);
  if (!node->failed_itself) return receiver;
  if (receiver) wake_remote_receiver_free(receiver);
  return NULL;
}

/* One attempt is enough: a sender that does not get this finds the link broken. */
static void dismiss(inlet *way, const wake_error *error) {
  wake_channel *channel = &way->guest->channel;
  wake_reason ignored;
  if (!way->has_ended)
    wake_wire_put_notice(&channel->out, error ? WAKE_WIRE_FAILED : WAKE_WIRE_STOPPED,
                         way->confirmed, wake_str(error ? error->message : ""));
  wake_channel_write(channel, &ignored);
  close_inlet(way);
}

void wake_remote_dismiss(wake_remote_receiver *receiver, const wake_error *error) {
  wake_watch_stop(&receiver->news);
  wake_watch_stop(&receiver->passage);
  wake_lobby_shut(receiver->lobby);
  while (take_sender(receiver)) continue;
  for (int i = 0; i < receiver->admitted; i++)
    if (receiver->inlets[i].guest) dismiss(&receiver->inlets[i], error);
}

void wake_remote_receiver_free(wake_remote_receiver *receiver) {
  if (receiver->lobby) {
    wake_remote_dismiss(receiver, NULL);
    wake_lobby_free(receiver->lobby);
  }
  if (receiver->marker) {
    wake_marker_listen(receiver->marker, &(wake_marker_listener){0});
    close(receiver->bell);
  }
  free(receiver->inlets);
  free(receiver->event);
  free(receiver);
}
