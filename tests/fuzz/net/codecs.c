/* Any bytes, in pieces, through RAW, LINES or LENGTH_PREFIXED. The first three choose the codec,
 * the size of the pieces and max_frame. What is emitted, once wrapped again, must be what a plain
 * reading of the whole stream gives. */
#include <assert.h>
#include <stdlib.h>

#include "runtime/net/connection.h"

static wake_site site;
static wake_buffer emitted, expected;

static void wrap_again(void *unused, const wake_net_messages *messages) {
  (void)unused;
  const wake_codec *codec = site.options.codec;
  for (size_t i = 0; wake_net_goes_on(messages, i); i++) {
    wake_bytes frame = messages->data[i];
    assert(frame.size <= site.options.max_frame);
    if (codec->wrap)
      codec->wrap(&emitted, frame, 0);
    else
      wake_buffer_add(&emitted, frame.data, frame.size);
  }
}

/* These three fill `expected`, and say whether the whole stream is sound. */

static bool read_lines(const uint8_t *data, size_t size) {
  for (size_t start = 0, end; start < size; start = end + 1) {
    for (end = start; end < size && data[end] != '\n';) end++;
    size_t length = end - start - (end > start && data[end - 1] == '\r');
    if (length > site.options.max_frame) return false;
    wake_buffer_add(&expected, data + start, length);
    wake_buffer_add(&expected, "\n", 1);
  }
  return true;
}

static bool read_prefixed(const uint8_t *data, size_t size) {
  for (size_t length; size >= 4; data += 4 + length, size -= 4 + length) {
    length = (size_t)data[0] << 24 | (size_t)data[1] << 16 | (size_t)data[2] << 8 | data[3];
    if (length > site.options.max_frame || length > size - 4) return false;
    wake_buffer_add(&expected, data, 4 + length);
  }
  return !size;
}

static bool read_raw(const uint8_t *data, size_t size) {
  return wake_buffer_add(&expected, data, size);
}

/* Each piece is a copy, so that a read past it is reported. */
static bool feed(const uint8_t *data, size_t size, size_t step) {
  wake_connection connection = {.site = &site};
  wake_reason reason;
  bool is_sound = true;
  for (size_t at = 0; at < size && is_sound; at += step) {
    size_t length = LESSER(step, size - at);
    char *piece = malloc(length);
    assert(piece);
    is_sound = wake_frames_take(&connection, memcpy(piece, data + at, length), length, 0, &reason);
    free(piece);
  }
  is_sound = is_sound && wake_frames_end(&connection, 0, &reason);
  wake_buffer_free(&connection.input);
  return is_sound;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const struct {
    const wake_codec *codec;
    bool (*read)(const uint8_t *data, size_t size);
  } kinds[] = {{&wake_lines_codec, read_lines},
               {&wake_length_prefixed_codec, read_prefixed},
               {&wake_raw_codec, read_raw}};
  if (size < 3) return 0;
  site.options = (wake_net_options){.codec = kinds[data[0] % 3].codec,
                                    .max_frame = 1 + (size_t)data[2] * data[2] / 16,
                                    .emit = wrap_again};
  emitted.size = expected.size = 0;
  bool is_sound = kinds[data[0] % 3].read(data + 3, size - 3);
  bool is_accepted = feed(data + 3, size - 3, 1 + (size_t)data[1] * data[1] / 16);
  assert(is_accepted == is_sound);
  assert(wake_bytes_eq(wake_buffer_bytes(&emitted), wake_buffer_bytes(&expected)));
  return 0;
}
