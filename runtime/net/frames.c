/* Cuts a connection's input into frames with its codec. Whole frames are emitted from where they
 * were read, and only the start of an unfinished one is kept. */
#include "../newlines.h"
#include "connection.h"

/* How far an unfinished frame may pass max_frame, since its framing does not count. */
enum { FRAMING_ALLOWANCE = 1024 };

enum { SHORT_LINE = 128, MOST_LINES = 256 };

bool wake_frame_is_too_long(const wake_connection *connection, wake_reason *reason) {
  return wake_because(reason, "a frame is longer than max_frame (%zu bytes)",
                      connection->site->options.max_frame);
}

/* The flag after which the connection's frames are not wanted. */
static const bool *cutoff_of(const wake_connection *connection) {
  return connection->half_close ? &connection->dead : &connection->closing;
}

static bool is_wanted(const wake_connection *connection) {
  return !WAKE_PEEK(*cutoff_of(connection));
}

WAKE_INLINE void emit_all(wake_connection *connection, int kind, const wake_bytes *data,
                          size_t count, uint64_t tag) {
  const wake_net_options *options = &connection->site->options;
  options->emit(options->self, &(wake_net_messages){connection->id, tag, kind, data, count,
                                                    cutoff_of(connection)});
}

void wake_emit_message(wake_connection *connection, int kind, wake_bytes data, uint64_t tag) {
  emit_all(connection, kind, &data, 1, tag);
}

/* The byte before `start` is the LF of another line. */
static wake_bytes line_between(const char *start, const char *newline) {
  return (wake_bytes){start, (size_t)(newline - start) - (newline[-1] == '\r')};
}

/* These two cut lines as the codec LINES would, and move *next past them. They may leave some. */
static size_t cut_short_lines(char **next, const char *end, wake_bytes lines[MOST_LINES]) {
  size_t count = 0;
  char *start = *next;
  for (char *block = start; end - block >= NEWLINE_BLOCK && count <= MOST_LINES - NEWLINE_BLOCK;
       block += NEWLINE_BLOCK)
    for (uint64_t found = newlines_in_block(block); found; found &= found - 1) {
      char *newline = block + __builtin_ctzll(found);
      lines[count++] = line_between(start, newline);
      start = newline + 1;
    }
  *next = start;
  return count;
}

static size_t cut_long_lines(char **next, const char *end, wake_bytes lines[MOST_LINES]) {
  size_t count = 0;
  for (char *newline; count < MOST_LINES && (newline = memchr(*next, '\n', (size_t)(end - *next)));
       *next = newline + 1)
    lines[count++] = line_between(*next, newline);
  return count;
}

/* Emits many lines at once, after one of `last_size` bytes. None is too long, as it looks no
 * further than max_frame. */
static void emit_lines(wake_connection *connection, char **next, const char *end, size_t last_size,
                       uint64_t tag) {
  wake_bytes lines[MOST_LINES];
  end = *next + LESSER((size_t)(end - *next), connection->site->options.max_frame);
  size_t count = last_size <= SHORT_LINE ? cut_short_lines(next, end, lines)
                                         : cut_long_lines(next, end, lines);
  if (count && is_wanted(connection)) emit_all(connection, WAKE_DATA, lines, count, tag);
}

static bool is_sound(const wake_connection *connection, const wake_scan *scan, size_t taken,
                     wake_reason *reason) {
  if (scan->reason) return wake_because(reason, "%s", *scan->reason ? scan->reason : "rejected");
  if (taken > scan->size) return wake_because(reason, "the codec took more bytes than there are");
  size_t size = taken ? scan->frame.size : scan->at_least;
  size_t held = taken || scan->size < FRAMING_ALLOWANCE ? 0 : scan->size - FRAMING_ALLOWANCE;
  return (size <= scan->max_frame && held <= scan->max_frame) ||
         wake_frame_is_too_long(connection, reason);
}

/* Leaves in `rest` what no frame took. */
static bool emit_frames(wake_connection *connection, wake_buffer *rest, bool ended, uint64_t tag,
                        wake_reason *reason) {
  const wake_net_options *options = &connection->site->options;
  if (!rest->size) return true;
  size_t seen = connection->input_seen;
  for (char *next = rest->data, *end = next + rest->size; next < end && is_wanted(connection);) {
    wake_scan scan = {.data = next,
                      .size = (size_t)(end - next),
                      .seen = seen,
                      .max_frame = options->max_frame,
                      .ended = ended,
                      .state = connection->codec_state};
    size_t taken = options->codec->find(&scan);
    if (!is_sound(connection, &scan, taken, reason)) return false;
    if (!taken) {
      rest->data = next;
      rest->size = (size_t)(end - next);
      WAKE_POKE(connection->input_seen, rest->size);
      return !ended || wake_because(reason, "the peer closed in the middle of a frame");
    }
    next += taken;
    seen = 0;
    if (scan.frame.data) emit_all(connection, WAKE_DATA, &scan.frame, 1, tag);
    if (options->codec == &wake_lines_codec && end - next >= NEWLINE_BLOCK)
      emit_lines(connection, &next, end, taken, tag);
  }
  rest->size = 0;
  WAKE_POKE(connection->input_seen, 0);
  return true;
}

bool wake_frames_take(wake_connection *connection, char *data, size_t size, uint64_t tag,
                      wake_reason *reason) {
  wake_buffer *input = &connection->input;
  wake_buffer rest = {.data = data, .size = size};
  if (input->size) {
    wake_buffer_add(input, data, size);
    if (input->failed) return wake_because(reason, "out of memory");
    rest = *input;
  }
  if (!emit_frames(connection, &rest, false, tag, reason)) return false;
  if (input->size)
    wake_buffer_drop_front(input, input->size - rest.size);
  else if (rest.size)
    wake_buffer_add(input, rest.data, rest.size);
  return !input->failed || wake_because(reason, "out of memory");
}

bool wake_frames_end(wake_connection *connection, uint64_t tag, wake_reason *reason) {
  wake_buffer rest = connection->input;
  return emit_frames(connection, &rest, true, tag, reason);
}
