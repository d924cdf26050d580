/* What the user asked of a generated program, shared by the parts of its main(). */
#ifndef WAKE_MAIN_COMMAND_H
#define WAKE_MAIN_COMMAND_H

#include <wake/program.h>

#include "value.h"

enum { WAKE_EXIT_USAGE = 2 };

/* Where a param's value came from, weakest first. */
typedef enum { WAKE_FROM_DEFAULT, WAKE_FROM_FILE, WAKE_FROM_COMMAND_LINE } wake_origin;

typedef struct {
  const char *name; /* the program's, for messages */
  const wake_program_def *program;
  void *config;
  wake_origin *origins;      /* one for each param */
  struct json_object *texts; /* an array that owns the strings read from files, or NULL */
  wake_options options;
  bool help, print_config;
  bool starved; /* it failed for lack of memory or descriptors, so the usage is not at fault */
} wake_command;

/* An option that every program has. */
typedef struct {
  const char *name;
  const char *operand; /* as --help shows it, or NULL if it takes none */
  const char *help;
  bool (*apply)(wake_command *command, const char *operand);
} wake_builtin;

/* Ends with an entry that has no name. */
extern const wake_builtin wake_builtins[];

/* The functions that return bool have said why on standard error when they return false. */

/* command.c */
__attribute__((format(printf, 2, 3))) bool wake_complain(const wake_command *command,
                                                         const char *format, ...);
bool wake_complain_of(wake_command *command, const char *subject, int code);
bool wake_name_is(const char *name, wake_bytes given);
const wake_param_def *wake_param_find(const wake_command *command, wake_bytes name);
wake_value wake_param_get(const wake_command *command, const wake_param_def *param);
void wake_param_set(wake_command *command, const wake_param_def *param, const wake_value *value,
                    wake_origin origin);

/* options.c: moves the positional arguments to the front of argv, after argv[0]. */
bool wake_options_read(wake_command *command, int argc, char **argv);

/* help.c */
void wake_help_print(const wake_command *command);

/* config.c */
bool wake_config_read(wake_command *command, const char *path);

/* config_print.c */
bool wake_config_print(wake_command *command);

#endif
