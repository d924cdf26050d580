/* Dials and greets a receiver, again and again until it answers or the time is up.
 *
 * No event is written before the welcome, so an attempt that fails can always be repeated. */
#include "caller.h"

#include <openssl/ssl.h>

enum {
  FIRST_PAUSE = 2 * WAKE_MS,
  LONGEST_PAUSE = 250 * WAKE_MS,
  ANSWER_READ_SIZE = 4096,
  LATE = 100 * WAKE_MS,
  REPRIEVE = 1000 * WAKE_MS,
  MOST_REPRIEVES = 8 /* enough for the steps of two attempts */
};

/* In this file WAKE_IO_END is a setback, which the next attempt may not meet. */

static wake_io await(wake_caller *caller, int fd, int events, int64_t until) {
  caller->awaited = (wake_awaited){fd, events, LESSER(until, caller->deadline)};
  return WAKE_IO_BLOCKED;
}

static wake_io give_up(const wake_caller *caller, wake_io result, const char *what,
                       const char *cause, wake_reason *reason) {
  wake_because(reason, "cannot connect to %s: %s%s", wake_url_text(&caller->endpoint->url).text,
               what, cause);
  return result;
}

/* A certificate that either side has refused will be refused again. */
static wake_io weigh_fault(const wake_stream *stream) {
  bool is_refused = stream->tls && (SSL_get_verify_result(stream->tls) != X509_V_OK ||
                                    SSL_get_shutdown(stream->tls) & SSL_RECEIVED_SHUTDOWN);
  return is_refused ? WAKE_IO_FAULT : WAKE_IO_END;
}

static wake_io dial(wake_caller *caller, wake_channel *channel, wake_reason *reason) {
  caller->dial.deadline = caller->deadline;
  wake_io result = wake_dial_step(&caller->dial, &channel->stream, reason);
  if (result == WAKE_IO_BLOCKED)
    return await(caller, caller->dial.fd, caller->dial.events, caller->dial.retry);
  if (result != WAKE_IO_DONE) return weigh_fault(&channel->stream);
  wake_channel_keep_alive(channel);
  caller->phase = WAKE_CALL_GREETING;
  wake_bytes type = wake_buffer_bytes(&caller->endpoint->type);
  if (wake_wire_put_preamble(&channel->out) &&
      wake_wire_put_notice(&channel->out, WAKE_WIRE_TYPE, 0, type))
    return WAKE_IO_DONE;
  return give_up(caller, WAKE_IO_FAULT, "out of memory", "", reason);
}

static wake_io parse_answer(const wake_caller *caller, wake_bytes *input, wake_reason *reason) {
  wake_bytes rest = *input;
  wake_wire_frame frame = {0};
  int version = WAKE_WIRE_VERSION;
  wake_io result = wake_wire_take_preamble(&rest, &version);
  if (version != WAKE_WIRE_VERSION)
    return give_up(caller, WAKE_IO_FAULT, "it has another version of the wire format", "", reason);
  if (result == WAKE_IO_DONE) result = wake_wire_take_frame(&rest, 0, &frame, reason);
  if (result == WAKE_IO_BLOCKED) return result;
  if (result == WAKE_IO_DONE && frame.kind == WAKE_WIRE_WELCOME) {
    *input = rest;
    return result;
  }
  if (result == WAKE_IO_DONE && frame.kind == WAKE_WIRE_FAILED)
    return give_up(caller, WAKE_IO_FAULT, wake_wire_quote(frame.body).text, "", reason);
  /* Our own greeting comes back when TCP connects a socket to itself, as it may on a free port. */
  return give_up(caller, frame.kind == WAKE_WIRE_TYPE ? WAKE_IO_END : WAKE_IO_FAULT,
                 "what answers there is not a RemoteReceive", "", reason);
}

/* If writing fails, reading tells why. */
static wake_io greet(wake_caller *caller, wake_channel *channel, wake_reason *reason) {
  int writing = wake_channel_write(channel, reason) == WAKE_IO_BLOCKED ? WAKE_WRITE : 0;
  while (wake_channel_read(channel, ANSWER_READ_SIZE)) {
    wake_io result = parse_answer(caller, &channel->unread, reason);
    if (result != WAKE_IO_BLOCKED) return result;
  }
  /* The receiver may have counted this sender already, so another attempt would hide the cause. */
  if (channel->in.failed) return give_up(caller, WAKE_IO_FAULT, "out of memory", "", reason);
  if (channel->is_broken)
    return give_up(caller, weigh_fault(&channel->stream), "no welcome came: ", channel->cause.text,
                   reason);
  if (wake_clock() >= caller->deadline)
    return give_up(caller, WAKE_IO_END, "it does not answer", "", reason);
  return await(caller, channel->stream.fd, channel->stream.awaits | writing, WAKE_FOREVER);
}

static wake_io attempt(wake_caller *caller, wake_channel *channel, wake_reason *reason) {
  if (caller->phase == WAKE_CALL_RESTING) {
    caller->phase = WAKE_CALL_DIALLING;
    caller->dial = (wake_dial){.url = caller->endpoint->url,
                               .tls = caller->endpoint->tls,
                               .server_name = caller->server_name};
  }
  wake_io result =
      caller->phase == WAKE_CALL_DIALLING ? dial(caller, channel, reason) : WAKE_IO_DONE;
  return result == WAKE_IO_DONE ? greet(caller, channel, reason) : result;
}

/* If a body held up the stage past the deadline, the receiver has not had its chance. */
static void allow_for_stall(wake_caller *caller) {
  int64_t now = wake_clock();
  if (now - LATE < caller->deadline || caller->reprieves == MOST_REPRIEVES) return;
  caller->reprieves++;
  caller->deadline = now + REPRIEVE;
}

wake_io wake_caller_step(wake_caller *caller, wake_channel *channel, wake_reason *reason) {
  allow_for_stall(caller);
  if (caller->phase == WAKE_CALL_RESTING && caller->pause) {
    *reason = caller->setback;
    if (wake_clock() >= caller->deadline) return WAKE_IO_FAULT;
    if (wake_clock() < caller->awaited.until) return await(caller, -1, 0, caller->awaited.until);
  }
  wake_io result = attempt(caller, channel, reason);
  if (result != WAKE_IO_END) return result;
  /* A last attempt that had little time may have timed out, which would hide the true reason. */
  bool was_cut_off = caller->phase == WAKE_CALL_DIALLING && wake_clock() >= caller->deadline;
  if (!was_cut_off || !caller->pause) caller->setback = *reason;
  caller->phase = WAKE_CALL_RESTING;
  caller->pause = LESSER(GREATER(caller->pause * 2, FIRST_PAUSE), LONGEST_PAUSE);
  wake_caller_end(caller);
  wake_channel_close(channel);
  return await(caller, -1, 0, wake_clock() + caller->pause);
}

void wake_caller_end(wake_caller *caller) { wake_dial_end(&caller->dial); }
