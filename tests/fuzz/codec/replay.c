/* Replay reads any file safely. Each input is also tried as a description, a LF and a record, in
 * sound frames, since hardly any mutation gets past the checksums. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wake/std/journal.h>

#include "runtime/codec/journal_file.h"
#include "tables.h"

static void replay_file(wake_bytes contents) {
  char path[32];
  int fd = memfd_create("journal", 0);
  ssize_t written = write(fd, contents.data, contents.size);
  assert(written == (ssize_t)contents.size);
  snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  wake_replay *replay = wake_replay_open(path, all_schema(), false, true);
  for (AnyEvent event; replay && wake_replay_next(replay, &event) == WAKE_OK;)
    assert_same(&event, &event);
  if (replay) wake_replay_close(replay);
  close(fd);
}

static void add_frame(wake_buffer *file, const char *data, size_t size, bool is_description) {
  static const char blank[FRAME_HEAD];
  size_t offset = file->size;
  assert(wake_buffer_add(file, blank, FRAME_HEAD) && wake_buffer_add(file, data, size) &&
         wake_buffer_add(file, blank, FRAME_TAIL));
  wake_frame_label(file->data + offset, size, is_description);
  wake_frames_seal(file->data + offset, file->size - offset, offset);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  replay_file((wake_bytes){data, size});
  const char *line_end = memchr(data, '\n', size);
  if (!line_end) return 0;
  wake_buffer file = {0};
  assert(wake_buffer_add(&file, JOURNAL_HEADER, JOURNAL_HEADER_SIZE));
  add_frame(&file, data, (size_t)(line_end - data), true);
  add_frame(&file, line_end + 1, (size_t)(data + size - line_end - 1), false);
  replay_file(wake_buffer_bytes(&file));
  wake_buffer_free(&file);
  return 0;
}
