/* The command line of a generated program. It does not use getopt_long, whose abbreviations would
 * change meaning when a graph gains a param. */
#include <ctype.h>

#include "monitor.h"

typedef struct {
  char **next, **end;
} Words;

static bool parse_operand(const wake_command *command, const wake_param_def *param,
                          const char *text, wake_value *value) {
  wake_phrase expected;
  return wake_value_parse(param, wake_str(text), value, &expected) ||
         wake_complain(command, "--%s: expected %s, not '%s'", param->name, expected.text, text);
}

static bool ask_for_help(wake_command *command, const char *operand) {
  (void)operand;
  command->help = true;
  return true;
}

static bool ask_for_config(wake_command *command, const char *operand) {
  (void)operand;
  command->print_config = true;
  return true;
}

static bool simulate(wake_command *command, const char *operand) {
  static const wake_param_def seed = {
      .name = "simulate", .kind = WAKE_PARAM_UNSIGNED, .size = sizeof(uint64_t)};
  wake_value value;
  if (!parse_operand(command, &seed, operand, &value)) return false;
  command->options.simulate = true;
  command->options.seed = value.u64;
  return true;
}

const wake_builtin wake_builtins[] = {
    {"config", "FILE", "Read params from a JSON file; the command line wins", wake_config_read},
    {"print-config", NULL, "Print the params in effect as JSON, and exit", ask_for_config},
    {"simulate", "SEED", "Run on one thread with a virtual clock", simulate},
    {"metrics", "HOST:PORT", "Serve /metrics there, for Prometheus", wake_ask_for_metrics},
    {"progress", NULL, "Show rates and progress on a terminal", wake_ask_for_progress},
    {"profile", "FILE", "Write a profile; needs wakec --profile", wake_ask_for_profile},
    {"trace", "FILE", "Write a timeline; needs wakec --profile", wake_ask_for_trace},
    {"help", NULL, "Print this help, and exit", ask_for_help},
    {NULL, NULL, NULL, NULL},
};

/* Unless `operand` came after an equals sign, takes it from the next word. */
static bool need_operand(const wake_command *command, const char *name, const char **operand,
                         Words *words) {
  if (!*operand && words->next < words->end) *operand = *words->next++;
  if (*operand) return true;
  wake_complain(command, "--%s needs a value", name);
  return false;
}

static bool read_builtin(wake_command *command, const wake_builtin *builtin, const char *operand,
                         Words *words) {
  if (!builtin->operand && operand)
    return wake_complain(command, "--%s takes no value", builtin->name);
  if (builtin->operand && !need_operand(command, builtin->name, &operand, words)) return false;
  return builtin->apply(command, operand);
}

static bool next_is_boolean(const Words *words) {
  return words->next < words->end &&
         (strcmp(*words->next, "true") == 0 || strcmp(*words->next, "false") == 0);
}

static bool read_param(wake_command *command, const wake_param_def *param, const char *operand,
                       Words *words) {
  if (param->kind == WAKE_PARAM_BOOL && !operand && !next_is_boolean(words)) operand = "true";
  wake_value value;
  if (!need_operand(command, param->name, &operand, words) ||
      !parse_operand(command, param, operand, &value))
    return false;
  wake_param_set(command, param, &value, WAKE_FROM_COMMAND_LINE);
  return true;
}

/* The boolean param that `no-NAME` turns off, if any. */
static const wake_param_def *negated_param(const wake_command *command, const char *option) {
  if (strncmp(option, "no-", 3) != 0) return NULL;
  const wake_param_def *param = wake_param_find(command, wake_str(option + 3));
  return param && param->kind == WAKE_PARAM_BOOL ? param : NULL;
}

static bool unknown_option(const wake_command *command, const char *word) {
  return wake_complain(command, "unknown option '%.*s'; try --help", (int)strcspn(word, "="), word);
}

static bool read_option(wake_command *command, const char *word, Words *words) {
  if (strcmp(word, "-h") == 0) word = "--help";
  if (word[1] != '-') return unknown_option(command, word);
  wake_bytes name = {word + 2, strcspn(word + 2, "=")};
  const char *operand = name.data[name.size] ? name.data + name.size + 1 : NULL;

  for (const wake_builtin *builtin = wake_builtins; builtin->name; builtin++)
    if (wake_name_is(builtin->name, name)) return read_builtin(command, builtin, operand, words);
  const wake_param_def *param = wake_param_find(command, name);
  if (param) return read_param(command, param, operand, words);
  param = negated_param(command, name.data);
  return param ? read_param(command, param, "false", words) : unknown_option(command, word);
}

/* A lone dash and a negative number are arguments. */
static bool is_option(const char *word) {
  return word[0] == '-' && word[1] && !isdigit((unsigned char)word[1]);
}

static bool check_required(const wake_command *command) {
  bool complete = true;
  for (int i = 0; i < command->program->param_count; i++) {
    const wake_param_def *param = &command->program->params[i];
    if (!param->fallback && command->origins[i] == WAKE_FROM_DEFAULT)
      complete = wake_complain(command, "--%s is required; try --help", param->name);
  }
  return complete;
}

static void derive_defaults(const wake_command *command) {
  for (int i = 0; i < command->program->param_count; i++) {
    const wake_param_def *param = &command->program->params[i];
    if (param->derive && command->origins[i] == WAKE_FROM_DEFAULT) param->derive(command->config);
  }
}

bool wake_options_read(wake_command *command, int argc, char **argv) {
  Words words = {argv + 1, argv + argc};
  int count = 0;
  bool options_ended = false;
  while (words.next < words.end && !command->help) {
    char *word = *words.next++;
    if (options_ended || !is_option(word)) {
      if (!command->program->takes_arguments)
        return wake_complain(command, "unexpected argument '%s'; try --help", word);
      argv[++count] = word;
    } else if (strcmp(word, "--") == 0) {
      options_ended = true;
    } else if (!read_option(command, word, &words)) {
      return false;
    }
  }
  command->options.arguments = argv + 1;
  command->options.argument_count = count;
  if (command->help) return true;
  if (!check_required(command)) return false;
  derive_defaults(command);
  return true;
}
