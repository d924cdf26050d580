/* What the calls in a handler's body expand to. Before each instance's code, wakec defines
 *   WAKE_NODE         the node of `self`
 *   WAKE_WHERE        the file and line for fail()
 * and a macro for each call that the handler uses. */
#ifndef WAKE_CALLS_H
#define WAKE_CALLS_H

#include <errno.h>
#include <wake/borrow.h>
#include <wake/keys.h>

#define WAKE_BEGIN_IMPORTED                                                              \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunused-function\"") \
      _Pragma("GCC diagnostic ignored \"-Wunused-variable\"")
#define WAKE_END_IMPORTED _Pragma("GCC diagnostic pop")

#define WAKE_EMITF(send, ...)                                   \
  __extension__({                                               \
    wake_text wake_formatted;                                   \
    if (wake_format(WAKE_NODE, &wake_formatted, __VA_ARGS__)) { \
      send(self, wake_formatted.bytes);                         \
      wake_text_free(&wake_formatted);                          \
    }                                                           \
  })

#define WAKE_SEND_COPY(send, type, ...) \
  __extension__({                       \
    type wake_emitted = (__VA_ARGS__);  \
    send(self, &wake_emitted);          \
  })

/* What ends fail(). wakec makes it do nothing in a handler's helpers. */
#define WAKE_LEAVE return

#define WAKE_FAIL(...)                             \
  __extension__({                                  \
    wake_fail(WAKE_NODE, WAKE_WHERE, __VA_ARGS__); \
    WAKE_LEAVE;                                    \
  })

/* The comma drops a const, and turns a string literal into a pointer. */
#define WAKE_TYPE_OF(...) __typeof__(((void)0, (__VA_ARGS__)))
#define WAKE_UNQUALIFIED(type) WAKE_TYPE_OF(*(type *)0)
#define WAKE_COPY_OF(name, ...) WAKE_TYPE_OF(__VA_ARGS__) name = (__VA_ARGS__)

WAKE_INLINE void wake_visit_chars(char **string, wake_visit *visit) {
  const char *text = *string;
  wake_visit_string(&text, visit);
  memcpy(string, &text, sizeof text);
}

/* WAKE_EVENT_VISITORS lists the graph's events that borrow, each as "type: visitor,". */
// clang-format off
#define WAKE_VISITOR_OF(value)         \
  _Generic((value),                    \
      WAKE_EVENT_VISITORS              \
      wake_bytes: wake_visit_bytes,    \
      const char *: wake_visit_string, \
      char *: wake_visit_chars,        \
      default: wake_visit_nothing)
// clang-format on

#define WAKE_KEEP_CALL(...)                                                                 \
  __extension__({                                                                           \
    WAKE_COPY_OF(wake_kept, __VA_ARGS__);                                                   \
    if (!WAKE_KEEP_IN(WAKE_VISITOR_OF(wake_kept), wake_kept)) wake_fail_to_keep(WAKE_NODE); \
    wake_kept;                                                                              \
  })

#define WAKE_FORGET_CALL(...)                                \
  __extension__({                                            \
    WAKE_COPY_OF(wake_stale, __VA_ARGS__);                   \
    WAKE_FORGET_IN(WAKE_VISITOR_OF(wake_stale), wake_stale); \
  })

#define WAKE_KEPT_SIZE_CALL(...)                                \
  __extension__({                                               \
    WAKE_COPY_OF(wake_measured, __VA_ARGS__);                   \
    WAKE_EXTENT(WAKE_VISITOR_OF(wake_measured), wake_measured); \
  })

#define WAKE_KEEP_IN_CALL(value, space)                                           \
  __extension__({                                                                 \
    WAKE_COPY_OF(wake_moved, value);                                              \
    (void)WAKE_MOVE_TO(WAKE_VISITOR_OF(wake_moved), wake_moved, (char *)(space)); \
    wake_moved;                                                                   \
  })

#endif
