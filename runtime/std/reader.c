/* Opens a file for reading, and keeps its unused bytes together in one buffer. */
#include <wake/std/reader.h>

#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Large enough to hide the system call, small enough to stay in the cache. */
enum { READ_SIZE = 128 * 1024 };

static bool examine(wake_reader *reader) {
  struct stat status;
  if (fstat(reader->fd, &status) != 0) return false;
  if (S_ISREG(status.st_mode))
    reader->size = status.st_size - (reader->owns_fd ? 0 : lseek(reader->fd, 0, SEEK_CUR));
  if (!S_ISDIR(status.st_mode)) return true;
  errno = EISDIR;
  return false;
}

bool wake_reader_open(wake_reader *reader, wake_bytes path) {
  if (path.size == 0) return wake_report(ENOENT, "cannot read a file whose path is empty");
  if (memchr(path.data, '\0', path.size))
    return wake_report(EINVAL, "cannot read %s...: the path holds a NUL byte", path.data);
  bool standard = wake_bytes_eq(path, wake_str("-"));
  char *name = standard ? strdup("standard input") : strndup(path.data, path.size);
  if (!name) return wake_report_errno("open", "a file");

  int fd = standard ? STDIN_FILENO : open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
  *reader = (wake_reader){.fd = fd,
                          .owns_fd = !standard && fd >= 0,
                          .name = name,
                          .buffer = reader->buffer,
                          .capacity = reader->capacity};
  if (fd >= 0 && examine(reader)) return true;
  wake_report_errno("read", name);
  wake_reader_free(reader);
  return false;
}

/* Unused bytes move only after some were used, and the buffer doubles, so a long line costs
 * linear time. */
static bool make_room(wake_reader *reader) {
  if (reader->start > 0) {
    reader->end -= reader->start;
    reader->scanned -= reader->start;
    memmove(reader->buffer, reader->buffer + reader->start, reader->end);
    reader->start = 0;
  }
  if (reader->end < reader->capacity) return true;
  size_t capacity = reader->capacity ? 2 * reader->capacity : READ_SIZE;
  char *buffer = realloc(reader->buffer, capacity);
  if (!buffer) return false;
  reader->buffer = buffer;
  reader->capacity = capacity;
  return true;
}

bool wake_reader_fill(wake_reader *reader) {
  if (!make_room(reader)) return wake_report_errno("read", reader->name);
  size_t room = reader->capacity - reader->end;
  ssize_t got = read(reader->fd, reader->buffer + reader->end, room < READ_SIZE ? room : READ_SIZE);
  reader->filled = got < 0 ? 0 : got;
  if (got < 0) return errno == EINTR || errno == EAGAIN || wake_report_errno("read", reader->name);
  reader->end += (size_t)got;
  reader->ended = got == 0;
  return true;
}

void wake_reader_close(wake_reader *reader) {
  if (reader->owns_fd) close(reader->fd);
  free(reader->name);
  *reader = (wake_reader){.buffer = reader->buffer, .capacity = reader->capacity};
}

void wake_reader_free(wake_reader *reader) {
  wake_reader_close(reader);
  free(reader->buffer);
  *reader = (wake_reader){0};
}
