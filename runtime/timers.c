/* Keeps timers in two stores. Most alarms have one delay, so each is due after all that were set
 * before it: those join the back of a line, at a cost that does not grow with their number. The
 * others go in a heap.
 *
 * The line is a ring. A timer that leaves its middle leaves a gap, which stays until the ring is
 * rebuilt; the two ends are never gaps. An alarm's `position` is its index in the heap plus one, or
 * IN_LINE and its number in the line. */
#include "timers.h"

#include <errno.h>
#include <stdlib.h>

#include "system.h"

#define IN_LINE (UINT32_C(1) << 31)

enum { LEAST_ROOM = 8, ROOM_WORTH_SHRINKING = 256, PREFETCH_DISTANCE = 8 };

static bool is_before(const wake_timer *a, const wake_timer *b) {
  return a->due != b->due ? a->due < b->due : a->order < b->order;
}

/* Like realloc, and leaves errno alone. */
static wake_timer *with_room(wake_timer *old, uint32_t room) {
  int saved = errno;
  wake_timer *timers = room < IN_LINE ? reallocarray(old, room, sizeof *timers) : NULL;
  errno = saved;
  return timers;
}

static void place_in_heap(wake_timers *timers, uint32_t index, wake_timer timer) {
  timers->heap[index] = timer;
  timer.alarm->position = index + 1;
}

/* Puts `timer` where it belongs, given that the place `index` is free. */
static void sift(wake_timers *timers, uint32_t index, wake_timer timer) {
  const wake_timer *heap = timers->heap;
  for (; index && is_before(&timer, &heap[(index - 1) / 2]); index = (index - 1) / 2)
    place_in_heap(timers, index, heap[(index - 1) / 2]);
  for (uint32_t child = index * 2 + 1; child < timers->in_heap; child = index * 2 + 1) {
    if (child + 1 < timers->in_heap && is_before(&heap[child + 1], &heap[child])) child++;
    if (!is_before(&heap[child], &timer)) break;
    place_in_heap(timers, index, heap[child]);
    index = child;
  }
  place_in_heap(timers, index, timer);
}

static bool resize_heap(wake_timers *timers, uint32_t room) {
  wake_timer *heap = with_room(timers->heap, room);
  if (!heap) return false;
  timers->heap = heap;
  timers->heap_room = room;
  return true;
}

static bool add_to_heap(wake_timers *timers, wake_timer timer) {
  if (timers->in_heap == timers->heap_room &&
      !resize_heap(timers, GREATER(timers->heap_room * 2, LEAST_ROOM)))
    return false;
  sift(timers, timers->in_heap++, timer);
  return true;
}

static void remove_from_heap(wake_timers *timers, uint32_t index) {
  if (index < --timers->in_heap) sift(timers, index, timers->heap[timers->in_heap]);
  if (timers->heap_room > ROOM_WORTH_SHRINKING && timers->in_heap < timers->heap_room / 4)
    resize_heap(timers, timers->heap_room / 2);
}

static wake_timer *in_line(const wake_timers *timers, uint32_t number) {
  return &timers->line[number & (timers->line_room - 1)];
}

/* Closes the gaps. An alarm is touched only if a gap lay before it. */
static bool rebuild_line(wake_timers *timers, uint32_t room) {
  wake_timer *line = with_room(NULL, room);
  if (!line) return false;
  uint32_t back = timers->front;
  for (uint32_t number = timers->front; number != timers->back; number++) {
    const wake_timer *timer = in_line(timers, number);
    if (!timer->alarm) continue;
    if (number != back) timer->alarm->position = IN_LINE | back;
    line[back++ & (room - 1)] = *timer;
  }
  free(timers->line);
  timers->line = line;
  timers->line_room = room;
  timers->back = back;
  return true;
}

static bool add_to_line(wake_timers *timers, wake_timer timer) {
  uint32_t room = timers->line_room;
  if (timers->back - timers->front == room &&
      !rebuild_line(timers, timers->in_line < room / 2 ? room : GREATER(room * 2, LEAST_ROOM)))
    return false;
  timer.alarm->position = IN_LINE | timers->back;
  *in_line(timers, timers->back++) = timer;
  timers->in_line++;
  return true;
}

static void remove_from_line(wake_timers *timers, uint32_t number) {
  in_line(timers, number)->alarm = NULL;
  if (--timers->in_line == 0) {
    timers->front = timers->back;
    return;
  }
  while (!in_line(timers, timers->front)->alarm) timers->front++;
  while (!in_line(timers, timers->back - 1)->alarm) timers->back--;
  if (timers->back - timers->front > PREFETCH_DISTANCE)
    __builtin_prefetch(in_line(timers, timers->front + PREFETCH_DISTANCE)->alarm, 1);
  if (timers->line_room > ROOM_WORTH_SHRINKING && timers->in_line < timers->line_room / 16)
    rebuild_line(timers, timers->line_room / 4);
}

bool wake_timers_add(wake_timers *timers, wake_timer timer) {
  bool is_last = !timers->in_line || in_line(timers, timers->back - 1)->due <= timer.due;
  return is_last ? add_to_line(timers, timer) : add_to_heap(timers, timer);
}

void wake_timers_remove(wake_timers *timers, wake_alarm *alarm) {
  uint32_t position = alarm->position;
  alarm->position = 0;
  if (position & IN_LINE)
    remove_from_line(timers, position);
  else
    remove_from_heap(timers, position - 1);
}

const wake_timer *wake_timers_first(const wake_timers *timers) {
  if (!timers->in_line) return timers->heap;
  const wake_timer *front = in_line(timers, timers->front);
  return timers->in_heap && is_before(timers->heap, front) ? timers->heap : front;
}

void wake_timers_free(wake_timers *timers) {
  free(timers->heap);
  free(timers->line);
}
