/* Cuts a reader's buffer into lines. Finding the ends first and making the lines afterwards keeps
 * both loops free of branches that depend on a line's length. */
#include <wake/std/reader.h>

#include "../newlines.h"
#include "report.h"

#include <errno.h>
#include <inttypes.h>

static const char byte_order_mark[] = "\xEF\xBB\xBF";
enum { MARK_SIZE = sizeof byte_order_mark - 1 };

/* Notes the lowest LF of `mask`, if any, without a branch. */
static inline void note_end(size_t *ends, size_t *count, size_t base, uint64_t *mask) {
  ends[*count] = base + (size_t)__builtin_ctzll(*mask | UINT64_C(1) << 63);
  *count += *mask != 0;
  *mask &= *mask - 1;
}

/* Scans on, and gives the offsets of the next LFs. */
static size_t find_ends(wake_reader *reader, size_t ends[WAKE_READER_LINES]) {
  const size_t enough = WAKE_READER_LINES - NEWLINE_BLOCK - 1;
  const char *text = reader->buffer;
  size_t at = reader->scanned;
  size_t end = reader->end;
  size_t count = 0;
  for (; count < enough && end - at >= NEWLINE_BLOCK; at += NEWLINE_BLOCK) {
    uint64_t mask = newlines_in_block(text + at);
    do {
      note_end(ends, &count, at, &mask);
      note_end(ends, &count, at, &mask);
      note_end(ends, &count, at, &mask);
    } while (mask);
  }
  for (; count < enough && at < end; at++)
    if (text[at] == '\n') ends[count++] = at;
  reader->scanned = at;
  return count;
}

/* A UTF-16 byte order mark, and then a character below U+0100. */
static bool starts_as_utf16(const char *text, size_t size) {
  if (size < 4) return false;
  return (memcmp(text, "\xFF\xFE", 2) == 0 && text[2] && !text[3]) ||
         (memcmp(text, "\xFE\xFF", 2) == 0 && !text[2] && text[3]);
}

/* Deals with a byte order mark. Called once the first line is whole. */
static void read_mark(wake_reader *reader) {
  if (reader->end >= MARK_SIZE && memcmp(reader->buffer, byte_order_mark, MARK_SIZE) == 0) {
    reader->start = MARK_SIZE;
  } else if (starts_as_utf16(reader->buffer, reader->end)) {
    reader->failed = true;
    wake_report(EILSEQ, "%.600s is UTF-16: convert it with 'iconv -f UTF-16 -t UTF-8'",
                reader->name);
  }
}

static void refuse_long_line(wake_reader *reader, size_t limit) {
  reader->failed = true;
  wake_report(EMSGSIZE, "line %" PRIu64 " of %.600s is longer than the limit of %zu bytes",
              reader->lines + 1, reader->name, limit);
}

/* With no LF left: the file's last line, or a refusal of one that is too long already. */
static size_t unfinished_line(wake_reader *reader, wake_bytes *line, size_t limit) {
  size_t size = reader->end - reader->start;
  size_t slack = reader->ended ? 0 : MARK_SIZE + 1; /* for a mark and a CR */
  if (size > limit && size - limit > slack) refuse_long_line(reader, limit);
  if (reader->failed || !reader->ended) return 0;
  return wake_reader_chunk(reader, line, size, true);
}

size_t wake_reader_lines(wake_reader *reader, wake_bytes lines[WAKE_READER_LINES], size_t limit,
                         bool raw) {
  size_t ends[WAKE_READER_LINES];
  size_t found = find_ends(reader, ends);
  bool at_first_line = reader->lines == 0 && reader->start == 0 && (found || reader->ended);
  if (at_first_line && !raw) read_mark(reader);
  if (reader->failed) return 0;
  if (found == 0) return unfinished_line(reader, lines, limit);

  const char *text = reader->buffer;
  size_t start = reader->start;
  size_t count = 0;
  for (; count < found; count++) {
    size_t size = ends[count] - start;
    size -= !raw & (size != 0) & (text[ends[count] - (size != 0)] == '\r');
    if (size > limit) break;
    lines[count] = (wake_bytes){text + start, size};
    start = ends[count] + 1;
  }
  reader->start = start;
  reader->lines += count;
  /* Handlers run before the next call, and may overwrite the message: report only then. */
  if (count < found) reader->scanned = start;
  if (count == 0) refuse_long_line(reader, limit);
  return count;
}
