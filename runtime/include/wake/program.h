/* For generated code: a graph's life, and the main() that drives it. */
#ifndef WAKE_PROGRAM_H
#define WAKE_PROGRAM_H

#include <wake.h>

typedef struct wake_graph_def wake_graph_def;

/* Someone who looks at a graph from another thread, from before it starts until it has ended. */
typedef struct {
  void (*aim)(wake_graph *graph); /* once it is built; and with NULL just before it is freed */
  void (*nudge)(void);            /* it has started, stopped or failed; maybe in a signal handler */
} wake_observer;

/* What a graph is opened with, besides its params. */
typedef struct {
  bool simulate;
  uint64_t seed;
  bool takes_sigpipe; /* leave SIGPIPE unblocked on the graph's threads */
  int argument_count; /* for Args() */
  char *const *arguments;
  const wake_observer *observer; /* or NULL */
  wake_graph **opening; /* if not NULL, is set (atomically) before any `on start` runs, so that a
                           signal handler can stop a slow start; and cleared if the start fails */
} wake_options;

/* Copies `config`, the graph's own NAME_config, and returns once every `on start` has run.
 * On failure it fills `error`, if given, and returns NULL with nothing left behind. */
WAKE_API wake_graph *wake_open(const wake_graph_def *def, const void *config,
                               const wake_options *options, wake_error *error);

/* Ends the inputs and the sources. Safe in a signal handler. */
WAKE_API void wake_stop(wake_graph *graph);

/* Fails the graph from outside, with errno `code`. Safe in a signal handler. */
WAKE_API void wake_abort(wake_graph *graph, const char *message, int code);

/* Returns WAKE_OK once the graph has ended well, else WAKE_FAILED. */
WAKE_API int wake_wait(wake_graph *graph);

/* Runs a simulated graph until its clock has moved on by `duration`. */
WAKE_API int wake_advance(wake_graph *graph, int64_t duration);

/* Completes the host inputs. Like wake_close(), it must overlap no send. */
WAKE_API void wake_end_inputs(wake_graph *graph);

/* Ends the inputs, waits for the end, and frees the graph. */
WAKE_API int wake_close(wake_graph *graph, wake_error *error);

typedef enum {
  WAKE_PARAM_BOOL,
  WAKE_PARAM_SIGNED,
  WAKE_PARAM_UNSIGNED,
  WAKE_PARAM_FLOAT,
  WAKE_PARAM_DURATION,
  WAKE_PARAM_STRING,
  WAKE_PARAM_BYTES
} wake_param_kind;

/* The kind of a C arithmetic type, whatever typedef names it. Any other type does not compile. */
#define WAKE_PARAM_KIND(T)                 \
  _Generic((T)0, bool                      \
           : WAKE_PARAM_BOOL, float        \
           : WAKE_PARAM_FLOAT, double      \
           : WAKE_PARAM_FLOAT, long double \
           : WAKE_PARAM_FLOAT, default     \
           : (T)-1 > (T)0 ? WAKE_PARAM_UNSIGNED : WAKE_PARAM_SIGNED)

typedef struct {
  const char *name;
  const char *type;     /* as written */
  const char *fallback; /* the default as written, or NULL if the param is required */
  const char *help;     /* or NULL */
  wake_param_kind kind;
  size_t offset, size; /* in the config */
  bool positive;       /* it is a stage's `threads` or `capacity`, so at least 1 */
  uint64_t most;       /* if not 0, a bound besides that of its type */
  /* Sets it to its default, if that uses other params; else NULL. Those come before it. */
  void (*derive)(void *config);
} wake_param_def;

typedef struct {
  const char *name; /* the graph's */
  const wake_graph_def *graph;
  const wake_param_def *params;
  int param_count;
  bool takes_arguments; /* some instance reads the positional arguments */
} wake_program_def;

/* The whole of a generated main(). `config` holds the defaults. */
WAKE_API int wake_main(const wake_program_def *program, void *config, int argc, char **argv);

#endif
