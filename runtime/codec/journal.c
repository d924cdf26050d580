/* Appends events to a journal. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>
#include <wake/std/journal.h>

#include "../std/report.h"
#include "journal_file.h"
#include "record.h"

/* A batch is written in pieces of about this size, and synced once. */
enum { PIECE = 256 << 10 };

struct wake_journal {
  int fd;
  const wake_schema *schema;
  uint64_t written, synced; /* sizes of the file */
  wake_buffer pending;
  size_t record; /* where in that the last one begins */
  bool broken;
  char path[];
};

/* What a failed sync leaves in the page cache may never reach the disk, so it must not be read. */
static bool give_up(wake_journal *journal) {
  int code = errno;
  journal->broken = true;
  if (ftruncate(journal->fd, (off_t)journal->synced) == 0) (void)fdatasync(journal->fd);
  errno = code;
  return wake_report_errno("write to", journal->path);
}

static bool write_pending(wake_journal *journal) {
  if (journal->broken) return wake_report(EIO, "an earlier write to %.600s failed", journal->path);
  size_t header = journal->written ? 0 : JOURNAL_HEADER_SIZE;
  if (journal->pending.size)
    wake_frames_seal(journal->pending.data + header, journal->pending.size - header,
                     journal->written + header);
  for (wake_bytes rest = wake_buffer_bytes(&journal->pending); rest.size;) {
    ssize_t put = pwrite(journal->fd, rest.data, rest.size, (off_t)journal->written);
    if (put < 0 && errno == EINTR) continue;
    if (put < 0) return give_up(journal);
    rest = (wake_bytes){rest.data + put, rest.size - (size_t)put};
    journal->written += (uint64_t)put;
  }
  journal->pending.size = 0;
  return true;
}

bool wake_journal_sync(wake_journal *journal) {
  if (!write_pending(journal)) return false;
  if (journal->synced != journal->written && fdatasync(journal->fd) != 0) return give_up(journal);
  journal->synced = journal->written;
  return true;
}

wake_buffer *wake_journal_begin_event(wake_journal *journal) {
  wake_buffer *out = &journal->pending;
  if (!wake_buffer_reserve(out, FRAME_HEAD)) return NULL;
  journal->record = out->size;
  out->size += FRAME_HEAD;
  return out;
}

static bool end_record(wake_journal *journal, bool is_written, bool is_description) {
  wake_buffer *out = &journal->pending;
  size_t start = journal->record;
  size_t size = out->size - start - FRAME_HEAD;
  if (size > LARGEST_RECORD)
    is_written =
        wake_report(EFBIG, "cannot write to %.600s: an event is over 1 GiB", journal->path);
  if (!is_written || !wake_buffer_reserve(out, FRAME_TAIL)) {
    out->size = start;
    return false;
  }
  wake_frame_label(out->data + start, size, is_description);
  out->size += FRAME_TAIL;
  return true;
}

bool wake_journal_end_event(wake_journal *journal, bool is_written) {
  return end_record(journal, is_written, false) &&
         (journal->pending.size < PIECE || write_pending(journal));
}

static bool add_description(wake_journal *journal) {
  wake_buffer *out = wake_journal_begin_event(journal);
  return out && end_record(journal, wake_schema_describe(out, journal->schema), true);
}

/* Finds the end of the whole records, and whether the last description is the writer's own. */
static bool check_records(wake_journal *journal, wake_scan *scan, bool *is_described) {
  wake_buffer own = {0};
  wake_frame frame;
  int status = wake_schema_describe(&own, journal->schema) ? WAKE_OK : WAKE_FAILED;
  while (status == WAKE_OK && (status = wake_scan_next(scan, &frame)) == WAKE_OK) {
    if (!frame.is_description) continue;
    wake_schema *adapted = wake_schema_adapt(frame.content, journal->schema, true);
    if (!adapted) status = wake_scan_blame(scan, &frame);
    free(adapted);
    *is_described = wake_bytes_eq(frame.content, wake_buffer_bytes(&own));
  }
  wake_buffer_free(&own);
  journal->written = journal->synced = scan->offset;
  return status == WAKE_CLOSED;
}

/* Makes the file's name durable. */
static bool sync_folder(const wake_journal *journal) {
  char *path = realpath(journal->path, NULL);
  int fd = path ? open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
  bool synced =
      (fd >= 0 && fsync(fd) == 0) || wake_report_errno("sync the folder of", journal->path);
  if (fd >= 0) close(fd);
  free(path);
  return synced;
}

static bool lock(const wake_journal *journal) {
  if (flock(journal->fd, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) return wake_report_errno("lock", journal->path);
  return wake_report(EBUSY, "cannot write to %.600s: another writer has it locked", journal->path);
}

static bool prepare(wake_journal *journal) {
  journal->fd = open(journal->path, O_RDWR | O_CREAT | O_NOCTTY | O_NONBLOCK | O_CLOEXEC, 0666);
  if (journal->fd < 0) return wake_report_errno("write to", journal->path);
  wake_scan scan = {0};
  bool is_described = false;
  bool is_sound = lock(journal) && wake_scan_begin(&scan, journal->fd, journal->path) &&
                  check_records(journal, &scan, &is_described);
  wake_scan_free(&scan);
  if (!is_sound) return false;
  /* The sync also covers what a killed writer had not synced, which a replay is about to give. */
  if (ftruncate(journal->fd, (off_t)journal->written) != 0 || fdatasync(journal->fd) != 0)
    return wake_report_errno("write to", journal->path);
  if (!journal->written && !wake_buffer_add(&journal->pending, JOURNAL_HEADER, JOURNAL_HEADER_SIZE))
    return false;
  return (is_described || add_description(journal)) && wake_journal_sync(journal) &&
         sync_folder(journal);
}

wake_journal *wake_journal_open(const char *path, const wake_schema *schema) {
  size_t path_size = strlen(path) + 1;
  wake_journal *journal = calloc(1, sizeof *journal + path_size);
  if (!journal) {
    wake_report_errno("write to", path);
    return NULL;
  }
  journal->schema = schema;
  memcpy(journal->path, path, path_size);
  if (prepare(journal)) return journal;
  wake_journal_close(journal);
  return NULL;
}

void wake_journal_close(wake_journal *journal) {
  if (journal->fd >= 0) close(journal->fd);
  wake_buffer_free(&journal->pending);
  free(journal);
}
