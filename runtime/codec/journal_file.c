/* Frames records, and tells a torn tail from damage.
 *
 * A crash leaves a beginning of what was being written, and a power cut may leave zeros after that.
 * A record's size has a check of its own, so damage to it cannot pass for a record that runs off
 * the end. No record ends in a zero byte, so zeros at the end of the file are never part of one. */
#include "journal_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "../std/report.h"

enum { NAME_SIZE = 8, WINDOW = 128 << 10 };

/* The offset is the seed, so a record that has moved fails too. */
WAKE_INLINE uint32_t check_of(const char *data, size_t size, uint64_t offset) {
  return htole32((uint32_t)XXH3_64bits_withSeed(data, size, offset) | TOP_BIT);
}

/* Checks that are made together overlap, and do not wait for bytes that were only just stored.
 * Flattened, the hash has its own code for the size's four bytes. */
__attribute__((flatten)) void wake_frames_seal(char *frames, size_t size, uint64_t offset) {
  for (size_t at = 0; at < size;) {
    char *frame = frames + at;
    char *content = frame + FRAME_HEAD;
    size_t content_size = le32toh(WAKE_LOAD_AS(uint32_t, frame)) & ~TOP_BIT;
    WAKE_STORE_AS(uint32_t, frame + 4, check_of(frame, 4, offset + at));
    WAKE_STORE_AS(uint32_t, content + content_size, check_of(content, content_size, offset + at));
    at += FRAME_HEAD + content_size + FRAME_TAIL;
  }
}

/* Reads up to `size` bytes into the window. It gets fewer if a writer has cut a torn tail off. */
static bool load_window(wake_scan *scan, uint64_t offset, size_t size) {
  wake_buffer *window = &scan->window;
  window->size = 0;
  scan->window_offset = offset;
  if (!wake_buffer_reserve(window, size)) return false;
  while (window->size < size) {
    ssize_t got = pread(scan->fd, window->data + window->size, size - window->size,
                        (off_t)(offset + window->size));
    if (got == 0) break;
    if (got > 0)
      window->size += (size_t)got;
    else if (errno != EINTR)
      return wake_report_errno("read", scan->path);
  }
  return true;
}

/* Gives the `size` bytes at the scan's offset. */
WAKE_INLINE int look(wake_scan *scan, size_t size, const char **bytes) {
  uint64_t left = scan->end - scan->offset;
  if (size > left) return WAKE_CLOSED;
  if (scan->offset + size > scan->window_offset + scan->window.size) {
    size_t ahead = left < WINDOW ? (size_t)left : WINDOW;
    if (!load_window(scan, scan->offset, size > ahead ? size : ahead)) return WAKE_FAILED;
    if (scan->window.size < size) return WAKE_CLOSED;
  }
  *bytes = scan->window.data + (scan->offset - scan->window_offset);
  return WAKE_OK;
}

static bool drop_final_zeros(wake_scan *scan) {
  for (size_t kept = 0; !kept && scan->end;) {
    size_t size = scan->end < WINDOW ? (size_t)scan->end : WINDOW;
    if (!load_window(scan, scan->end - size, size)) return false;
    for (kept = scan->window.size; kept && !scan->window.data[kept - 1];) kept--;
    scan->end = scan->window_offset + kept;
  }
  return true;
}

static bool check_header(wake_scan *scan) {
  if (!load_window(scan, 0, JOURNAL_HEADER_SIZE)) return false;
  const char *header = scan->window.data;
  size_t size = scan->end < scan->window.size ? (size_t)scan->end : scan->window.size;
  if (memcmp(header, JOURNAL_HEADER, size < NAME_SIZE ? size : NAME_SIZE) != 0)
    return wake_report(EINVAL, "%.600s is not a journal, or is damaged at offset 0", scan->path);
  if (memcmp(header, JOURNAL_HEADER, size) != 0) {
    uint32_t version = 0;
    memcpy(&version, header + NAME_SIZE, size - NAME_SIZE);
    return wake_report(EINVAL,
                       "%.600s has format version %" PRIu32 " at offset %d, but this Wake reads 1",
                       scan->path, le32toh(version), NAME_SIZE);
  }
  if (size < JOURNAL_HEADER_SIZE)
    scan->end = 0;
  else
    scan->offset = JOURNAL_HEADER_SIZE;
  return true;
}

bool wake_scan_begin(wake_scan *scan, int fd, const char *path) {
  *scan = (wake_scan){.fd = fd, .path = path};
  struct stat status;
  if (fstat(fd, &status) != 0) return wake_report_errno("read", path);
  if (!S_ISREG(status.st_mode))
    return wake_report(EINVAL, "%.600s cannot be a journal: it is not a regular file", path);
  scan->end = (uint64_t)status.st_size;
  if (!drop_final_zeros(scan)) return false;
  /* The header is synced before any event, so a crash leaves no long file of nothing but zeros. */
  if (!scan->end && status.st_size > WINDOW)
    return wake_report(EINVAL, "%.600s is not a journal, or is damaged at offset 0", path);
  return check_header(scan);
}

static int damaged(const wake_scan *scan, const char *how) {
  wake_report(EBADMSG, "%.600s is damaged at offset %" PRIu64 ": %s", scan->path, scan->offset,
              how);
  return WAKE_FAILED;
}

int wake_scan_next(wake_scan *scan, wake_frame *frame) {
  const char *bytes = NULL;
  int status = look(scan, FRAME_HEAD, &bytes);
  if (status != WAKE_OK) return status;
  uint32_t word = le32toh(WAKE_LOAD_AS(uint32_t, bytes));
  size_t size = word & ~TOP_BIT;
  if (WAKE_LOAD_AS(uint32_t, bytes + 4) != check_of(bytes, 4, scan->offset) ||
      size > LARGEST_RECORD)
    return damaged(scan, "a record's size fails its check");
  if ((status = look(scan, FRAME_HEAD + size + FRAME_TAIL, &bytes)) != WAKE_OK) return status;
  *frame = (wake_frame){{bytes + FRAME_HEAD, size}, word & TOP_BIT, scan->offset};
  if (WAKE_LOAD_AS(uint32_t, bytes + FRAME_HEAD + size) !=
      check_of(bytes + FRAME_HEAD, size, scan->offset))
    return damaged(scan, "a record fails its checksum");
  if (scan->offset == JOURNAL_HEADER_SIZE && !frame->is_description)
    return damaged(scan, "the description of its fields is missing");
  scan->offset += FRAME_HEAD + size + FRAME_TAIL;
  return WAKE_OK;
}

int wake_scan_blame(const wake_scan *scan, const wake_frame *frame) {
  int code = errno;
  char problem[400];
  (void)snprintf(problem, sizeof problem, "%.399s", wake_problem());
  wake_report(code, "%.300s, at offset %" PRIu64 ": %s", scan->path, frame->offset, problem);
  return WAKE_FAILED;
}

void wake_scan_free(wake_scan *scan) { wake_buffer_free(&scan->window); }
