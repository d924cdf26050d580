/* A journal's header and the frames around its records, for the writer and the replay. */
#ifndef WAKE_CODEC_JOURNAL_FILE_H
#define WAKE_CODEC_JOURNAL_FILE_H

#include <wake/codec/field.h>

/* A name, and the format's version. */
#define JOURNAL_HEADER "WAKEJRNL\1\0\0\0"

enum {
  JOURNAL_HEADER_SIZE = sizeof JOURNAL_HEADER - 1,
  FRAME_HEAD = 8,
  FRAME_TAIL = 4,
  LARGEST_RECORD = 1 << 30
};

#define TOP_BIT UINT32_C(0x80000000)

/* Says what the `size` bytes at `frame` + FRAME_HEAD are. */
WAKE_INLINE void wake_frame_label(char *frame, size_t size, bool is_description) {
  WAKE_STORE_AS(uint32_t, frame, htole32((uint32_t)size | (is_description ? TOP_BIT : 0)));
}

/* Adds their checks to `size` bytes of labelled frames, for a place at `offset` in the file. */
void wake_frames_seal(char *frames, size_t size, uint64_t offset);

/* Goes through a file's records. Its descriptor and path stay the caller's. */
typedef struct {
  int fd;
  const char *path;
  uint64_t offset; /* of the next record; at the end, the size without a torn tail */
  uint64_t end;    /* of what counts as written */
  wake_buffer window;
  uint64_t window_offset;
} wake_scan;

typedef struct {
  wake_bytes content; /* valid until the next call */
  bool is_description;
  uint64_t offset;
} wake_frame;

/* Checks the header. If that is torn, the offset and the end are 0. */
bool wake_scan_begin(wake_scan *scan, int fd, const char *path);

/* WAKE_OK, WAKE_CLOSED at the end or at a torn record, or WAKE_FAILED. */
int wake_scan_next(wake_scan *scan, wake_frame *frame);

/* Puts the file and the record's offset before wake_problem(). Returns WAKE_FAILED. */
int wake_scan_blame(const wake_scan *scan, const wake_frame *frame);

void wake_scan_free(wake_scan *scan);

#endif
