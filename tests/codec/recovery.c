/* A journal that is cut or damaged at every byte, and one whose event changes. */
#include "recovery.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <wake/std/journal.h>

#define CHECK(test) ((test) ? (void)0 : give_up(__LINE__, #test))

enum { ORIGINAL, GROWN, SHRUNK, NARROWER, LONGER };
enum { EVENTS = 3, ROOM = 1024, HEADER = 12 };

extern const wake_schema *const schemas[];
static char whole[ROOM];
static size_t ends[EVENTS + 1]; /* the file's size with that many events */

/* Nothing here outlives the test, and hundreds of real syncs would take seconds. */
int fsync(int fd) { return fd < 0; }
int fdatasync(int fildes) { return fildes < 0; }

static void give_up(int line, const char *test) {
  fprintf(stderr, "line %d: %s; the last problem: %s\n", line, test, wake_problem());
  exit(1);
}

static void put_file(const char *data, size_t size) {
  unlink("journal");
  FILE *file = fopen("journal", "w");
  CHECK(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static size_t get_file(char data[ROOM]) {
  FILE *file = fopen("journal", "r");
  size_t size = fread(data, 1, ROOM, file);
  fclose(file);
  return size;
}

static bool file_is(const char *data, size_t size) {
  char found[ROOM];
  return get_file(found) == size && memcmp(found, data, size) == 0;
}

static void append(int first, int end) {
  wake_journal *journal = wake_journal_open("journal", schemas[ORIGINAL]);
  CHECK(journal);
  for (int i = first; i < end; i++)
    CHECK(wake_journal_add(journal, schemas[ORIGINAL],
                           &(Original){i, "name", {{1}, {-2}}, {"\0\0\0\0", 4}}));
  CHECK(wake_journal_sync(journal));
  wake_journal_close(journal);
}

static int replay_all(int *count) {
  *count = 0;
  wake_replay *replay = wake_replay_open("journal", schemas[ORIGINAL], false, false);
  if (!replay) return WAKE_FAILED;
  int status;
  for (Original event; (status = wake_replay_next(replay, &event)) == WAKE_OK; ++*count)
    CHECK(event.id == (uint64_t)*count && !strcmp(event.name, "name") && event.at[1].x == -2);
  wake_replay_close(replay);
  return status;
}

static int events_within(size_t size) {
  int count = 0;
  while (count < EVENTS && ends[count + 1] <= size) count++;
  return count;
}

/* With `zeros`, the file has grown but its last bytes never reached the disk. */
static void cut_at(size_t size, size_t zeros) {
  char torn[ROOM] = "";
  int count;
  put_file(memcpy(torn, whole, size), size + zeros);
  CHECK(replay_all(&count) == WAKE_CLOSED && count == events_within(size));
  CHECK(file_is(torn, size + zeros));
  append(count, EVENTS);
  CHECK(file_is(whole, ends[EVENTS]));
}

static void damage_at(size_t at, int bit) {
  char damaged[ROOM];
  char offset[32];
  int count;
  memcpy(damaged, whole, ROOM);
  damaged[at] = (char)(damaged[at] ^ 1 << bit);
  put_file(damaged, ends[EVENTS]);
  size_t start = at >= ends[0] ? ends[events_within(at)] : at >= HEADER ? HEADER : at / 8 * 8;
  snprintf(offset, sizeof offset, "at offset %zu", start);
  CHECK(replay_all(&count) == WAKE_FAILED && count == events_within(at));
  CHECK(strstr(wake_problem(), offset));
  CHECK(!wake_journal_open("journal", schemas[ORIGINAL]) && file_is(damaged, ends[EVENTS]));
}

static void remove_a_record(void) {
  char shorter[ROOM];
  int count;
  memcpy(shorter, whole, ends[1]);
  memcpy(shorter + ends[1], whole + ends[2], ends[3] - ends[2]);
  put_file(shorter, ends[2]);
  CHECK(replay_all(&count) == WAKE_FAILED && count == 1);
}

static void expect_refusal(int schema, bool skip_removed, const char *reason) {
  Grown event;
  wake_replay *replay = wake_replay_open("journal", schemas[schema], false, skip_removed);
  CHECK(wake_replay_next(replay, &event) == WAKE_FAILED && strstr(wake_problem(), reason));
  wake_replay_close(replay);
}

static void change_types(void) {
  put_file(whole, ends[EVENTS]);
  expect_refusal(NARROWER, true, "field 'id': its type has changed from u64 to u32");
  expect_refusal(LONGER, true, "field 'at': its type has changed from an event[2] to an event[3]");
  expect_refusal(SHRUNK, false, "field 'id': the event no longer has it");
  CHECK(!wake_journal_open("journal", schemas[NARROWER]) && file_is(whole, ends[EVENTS]));
  Shrunk event;
  wake_replay *replay = wake_replay_open("journal", schemas[SHRUNK], false, true);
  CHECK(wake_replay_next(replay, &event) == WAKE_OK && event.zeros.size == 4);
  wake_replay_close(replay);
}

static void gain_and_reorder_fields(void) {
  put_file(whole, ends[1]);
  wake_journal *journal = wake_journal_open("journal", schemas[GROWN]);
  CHECK(journal && wake_journal_add(journal, schemas[GROWN],
                                    &(Grown){.id = 1, .added = 7, .at = {{0.5F, 3}}}));
  CHECK(wake_journal_sync(journal));
  wake_journal_close(journal);
  append(2, 3);

  wake_replay *replay = wake_replay_open("journal", schemas[GROWN], false, false);
  Grown event;
  for (uint64_t id = 0; id < 3; id++) {
    CHECK(wake_replay_next(replay, &event) == WAKE_OK && event.id == id);
    if (id == 1)
      CHECK(event.added == 7 && !event.name && event.at[0].height == 0.5F);
    else
      CHECK(!event.added && !strcmp(event.name, "name") && event.at[1].x == -2);
  }
  CHECK(wake_replay_next(replay, &event) == WAKE_CLOSED);
  wake_replay_close(replay);
}

int main(void) {
  for (int count = 0; count <= EVENTS; count++) {
    append(count ? count - 1 : 0, count);
    ends[count] = get_file(whole);
  }
  for (size_t at = 0; at < ends[EVENTS]; at++) {
    cut_at(at, 0);
    cut_at(at, 100);
    for (int bit = 0; bit < 8; bit++) damage_at(at, bit);
  }
  remove_a_record();
  change_types();
  gain_and_reorder_fields();
  return 0;
}
