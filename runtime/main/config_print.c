/* --print-config: writes the params in effect as a file that --config reads. */
#include <errno.h>
#include <json.h>
#include <stdio.h>

#include "../utf8.h"

#include "command.h"

static wake_bytes text_in_effect(const wake_command *command, const wake_param_def *param) {
  wake_value value = wake_param_get(command, param);
  return param->kind == WAKE_PARAM_STRING ? wake_str(value.string) : value.bytes;
}

static bool print_quoted(wake_bytes text) {
  json_object *json = json_object_new_string_len(text.size ? text.data : "", (int)text.size);
  const char *quoted =
      json ? json_object_to_json_string_ext(json, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
  if (quoted) fputs(quoted, stdout);
  json_object_put(json);
  return quoted != NULL;
}

static bool print_value(const wake_command *command, const wake_param_def *param) {
  wake_value value = wake_param_get(command, param);
  if (param->kind == WAKE_PARAM_STRING && !value.string) {
    fputs("null", stdout);
    return true;
  }
  if (wake_value_is_text(param)) return print_quoted(text_in_effect(command, param));
  wake_phrase phrase = wake_value_format(param, &value);
  if (!wake_value_is_bare(param, wake_str(phrase.text))) return print_quoted(wake_str(phrase.text));
  fputs(phrase.text, stdout);
  return true;
}

bool wake_config_print(wake_command *command) {
  const wake_param_def *params = command->program->params;
  int count = command->program->param_count;
  for (int i = 0; i < count; i++)
    if (wake_value_is_text(&params[i]) && !wake_is_utf8(text_in_effect(command, &params[i])))
      return wake_complain(command, "--%s is not UTF-8, so JSON cannot hold it", params[i].name);

  putchar('{');
  for (int i = 0; i < count; i++) {
    printf("%s\n  \"%s\": ", i ? "," : "", params[i].name);
    if (!print_value(command, &params[i]))
      return wake_complain_of(command, "--print-config", ENOMEM);
  }
  puts(count ? "\n}" : "}");
  return true;
}
