/* For the standard handlers: a file of checksummed events, which docs/journal.md defines.
 * A call that fails leaves its reason in wake_problem(). */
#ifndef WAKE_STD_JOURNAL_H
#define WAKE_STD_JOURNAL_H

#include <wake/codec/record_write.h>

typedef struct wake_journal wake_journal;
typedef struct wake_replay wake_replay;

/* Creates or locks the file, checks all of it, and cuts off a torn tail. NULL on failure. */
WAKE_API wake_journal *wake_journal_open(const char *path, const wake_schema *schema);

/* The two halves of wake_journal_add, between which the event is written to the buffer. */
WAKE_API wake_buffer *wake_journal_begin_event(wake_journal *journal);
WAKE_API bool wake_journal_end_event(wake_journal *journal, bool is_written);

/* The schema is the one that the journal was opened with, which is faster as a constant. */
WAKE_INLINE bool wake_journal_add(wake_journal *journal, const wake_schema *schema,
                                  const void *event) {
  wake_buffer *out = wake_journal_begin_event(journal);
  return out && wake_journal_end_event(journal, wake_record_write_known(out, schema, event));
}

/* Makes what was added durable. After any failure the journal takes nothing more. */
WAKE_API bool wake_journal_sync(wake_journal *journal);
WAKE_API void wake_journal_close(wake_journal *journal);

/* Reads what the file holds now, and never changes it. NULL on failure. */
WAKE_API wake_replay *wake_replay_open(const char *path, const wake_schema *schema, bool missing_ok,
                                       bool skip_removed);

/* WAKE_OK, WAKE_CLOSED after the last event, or WAKE_FAILED. The event borrows from the replay
 * until the next call. */
WAKE_API int wake_replay_next(wake_replay *replay, void *event);
WAKE_API void wake_replay_close(wake_replay *replay);

#endif
