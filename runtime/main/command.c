/* Finding, reading and setting a program's params, and complaining about them. */
#include "command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

bool wake_complain(const wake_command *command, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char message[4000];
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  /* One write, so that the lines of processes that share a terminal or log do not mix. */
  fprintf(stderr, "%s: %s\n", command->name, message);
  return false;
}

bool wake_complain_of(wake_command *command, const char *subject, int code) {
  command->starved |= code == ENOMEM || code == EMFILE || code == ENFILE;
  return wake_complain(command, "%s: %s", subject, strerror(code));
}

/* A dash may stand for an underscore, as options are usually spelled with dashes. */
bool wake_name_is(const char *name, wake_bytes given) {
  if (strlen(name) != given.size) return false;
  for (size_t i = 0; i < given.size; i++)
    if (name[i] != given.data[i] && !(name[i] == '_' && given.data[i] == '-')) return false;
  return true;
}

const wake_param_def *wake_param_find(const wake_command *command, wake_bytes name) {
  const wake_program_def *program = command->program;
  for (int i = 0; i < program->param_count; i++)
    if (wake_name_is(program->params[i].name, name)) return &program->params[i];
  return NULL;
}

wake_value wake_param_get(const wake_command *command, const wake_param_def *param) {
  wake_value value = {0};
  memcpy(&value, (const char *)command->config + param->offset, param->size);
  return value;
}

void wake_param_set(wake_command *command, const wake_param_def *param, const wake_value *value,
                    wake_origin origin) {
  wake_origin *current = &command->origins[param - command->program->params];
  if (origin < *current) return;
  *current = origin;
  memcpy((char *)command->config + param->offset, value, param->size);
}
