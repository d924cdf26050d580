/* The codecs RAW, LINES and LENGTH_PREFIXED. */
#include <arpa/inet.h>

#include <wake/net.h>

static size_t find_raw(wake_scan *scan) {
  scan->frame = (wake_bytes){scan->data, scan->size};
  if (scan->size > scan->max_frame) scan->frame.size = scan->max_frame;
  return scan->frame.size;
}

const wake_codec wake_raw_codec = {.find = find_raw};

static size_t find_line(wake_scan *scan) {
  const char *end = memchr(scan->data + scan->seen, '\n', scan->size - scan->seen);
  size_t size = end ? (size_t)(end - scan->data) : scan->size;
  size_t without_cr = size - (size && scan->data[size - 1] == '\r');
  if (!end && !scan->ended) {
    scan->at_least = without_cr;
    return 0;
  }
  scan->frame = (wake_bytes){scan->data, without_cr};
  return size + (end != NULL);
}

static const char *wrap_line(wake_buffer *out, wake_bytes frame, uint64_t tag) {
  (void)tag;
  wake_buffer_add(out, frame.data, frame.size);
  wake_buffer_add(out, "\n", 1);
  return NULL;
}

const wake_codec wake_lines_codec = {.find = find_line, .wrap = wrap_line};

static size_t find_prefixed(wake_scan *scan) {
  uint32_t prefix;
  if (scan->size < sizeof prefix) return 0;
  memcpy(&prefix, scan->data, sizeof prefix);
  size_t size = scan->at_least = ntohl(prefix);
  if (scan->size - sizeof prefix < size) return 0;
  scan->frame = (wake_bytes){scan->data + sizeof prefix, size};
  return sizeof prefix + size;
}

static const char *wrap_prefixed(wake_buffer *out, wake_bytes frame, uint64_t tag) {
  (void)tag;
  if ((uint32_t)frame.size != frame.size) return "a frame's length does not fit in 32 bits";
  uint32_t prefix = htonl((uint32_t)frame.size);
  wake_buffer_add(out, &prefix, sizeof prefix);
  wake_buffer_add(out, frame.data, frame.size);
  return NULL;
}

const wake_codec wake_length_prefixed_codec = {.find = find_prefixed, .wrap = wrap_prefixed};
