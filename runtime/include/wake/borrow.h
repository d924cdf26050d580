/* Copying what an event borrows. wakec writes one visitor for each event that holds bytes or
 * strings; it is inlined with a constant action, so only that action's code remains. */
#ifndef WAKE_BORROW_H
#define WAKE_BORROW_H

#include <wake/base.h>

typedef enum {
  WAKE_MEASURE, /* add up the sizes in `extent` */
  WAKE_MOVE,    /* copy to `to`, and point at the copy */
  WAKE_KEEP,    /* the same, on the heap */
  WAKE_FORGET   /* free what was kept */
} wake_action;

typedef struct {
  wake_action action;
  size_t extent;
  char *to;
  bool failed; /* something could not be kept, and is now empty */
} wake_visit;

/* A copy with a NUL after it. Without memory, the copy is empty. */
WAKE_API wake_bytes wake_duplicate(const char *data, size_t size);
/* Ends the instance that could not keep something, though its body runs on. */
WAKE_API void wake_fail_to_keep(wake_node *node);
WAKE_API void wake_release(const char *data);

/* Point a param at a copy that lasts as long as the graph. */
WAKE_API void wake_own_bytes(wake_node *node, wake_bytes *bytes);
WAKE_API void wake_own_string(wake_node *node, const char **string);

/* memcpy, without the call for the short sizes that most events have. */
WAKE_INLINE void wake_copy(char *to, const char *from, size_t size) {
  /* Hides the source's size, or GCC warns of the branches that a short literal never takes. */
  __asm__("" : "+r"(from), "+r"(size));
  if (size > 32) {
    memcpy(to, from, size);
  } else if (size >= 16) {
    memcpy(to, from, 16);
    memcpy(to + size - 16, from + size - 16, 16);
  } else if (size >= 8) {
    memcpy(to, from, 8);
    memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    memcpy(to, from, 4);
    memcpy(to + size - 4, from + size - 4, 4);
  } else if (size) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

WAKE_INLINE void wake_visit_bytes(wake_bytes *bytes, wake_visit *visit) {
  if (visit->action == WAKE_MEASURE) {
    visit->extent += bytes->size;
  } else if (visit->action == WAKE_MOVE) {
    wake_copy(visit->to, bytes->data, bytes->size);
    bytes->data = visit->to;
    visit->to += bytes->size;
  } else if (visit->action == WAKE_KEEP) {
    size_t size = bytes->size;
    *bytes = wake_duplicate(bytes->data, size);
    visit->failed |= bytes->size != size;
  } else {
    wake_release(bytes->data);
  }
}

WAKE_INLINE void wake_visit_string(const char **string, wake_visit *visit) {
  if (!*string) return;
  wake_bytes bytes = {*string, visit->action == WAKE_FORGET ? 0 : strlen(*string) + 1};
  wake_visit_bytes(&bytes, visit);
  *string = bytes.data;
}

WAKE_INLINE void wake_visit_nothing(const void *value, wake_visit *visit) {
  (void)value;
  (void)visit;
}

/* Runs `visitor` on the lvalue `value`, and gives the wake_visit as it ended. */
#define WAKE_VISIT(visitor, value, ...)                 \
  __extension__({                                       \
    wake_visit wake_visiting = {.action = __VA_ARGS__}; \
    visitor(&(value), &wake_visiting);                  \
    wake_visiting;                                      \
  })

#define WAKE_EXTENT(visitor, value) WAKE_VISIT(visitor, value, WAKE_MEASURE).extent
#define WAKE_MOVE_TO(visitor, value, space) WAKE_VISIT(visitor, value, WAKE_MOVE, .to = (space)).to
#define WAKE_KEEP_IN(visitor, value) (!WAKE_VISIT(visitor, value, WAKE_KEEP).failed)
#define WAKE_FORGET_IN(visitor, value) (void)WAKE_VISIT(visitor, value, WAKE_FORGET)

/* Under AddressSanitizer a receiver borrows a copy on the heap, so a stale borrow is reported. */
#if WAKE_ADDRESS_SANITIZER
#define WAKE_LEND(visitor, value)                                          \
  char *wake_loan = (char *)__builtin_malloc(WAKE_EXTENT(visitor, value)); \
  if (wake_loan) (void)WAKE_MOVE_TO(visitor, value, wake_loan)
#define WAKE_TAKE_BACK() __builtin_free(wake_loan)
#else
#define WAKE_LEND(visitor, value) (void)0
#define WAKE_TAKE_BACK() (void)0
#endif

#endif
