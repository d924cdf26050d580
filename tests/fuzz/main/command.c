/* Reads a command line and a config file: words that each end in a NUL, a byte 1, and the file.
 * If they are accepted, what --print-config then prints must read back and print the same. */
#include <json.h>
#include <stdio.h>
#include <stdlib.h>
#include <wake/tables.h>

#include "runtime/main/command.h"

enum { MOST_WORDS = 32 };

typedef struct {
  int8_t small;
  uint64_t large;
  double real;
  float single;
  bool flag;
  int64_t wait;
  const char *text;
  wake_bytes data;
} Config;

#define PARAM(member, its_kind)                                                 \
  {                                                                             \
    .name = #member, .type = "", .fallback = "", .kind = WAKE_PARAM_##its_kind, \
    .offset = offsetof(Config, member), .size = sizeof((Config){0}.member)      \
  }

static const wake_param_def params[] = {
    PARAM(small, SIGNED), PARAM(large, UNSIGNED), PARAM(real, FLOAT),  PARAM(single, FLOAT),
    PARAM(flag, BOOL),    PARAM(wait, DURATION),  PARAM(text, STRING), PARAM(data, BYTES)};

enum { PARAM_COUNT = sizeof params / sizeof *params };

static void write_config(const char *text, size_t size) {
  remove("config"); /* a file system may flush a file that is truncated and rewritten */
  FILE *file = fopen("config", "we");
  if (!file || fwrite(text, 1, size, file) != size || fclose(file)) abort();
}

/* Returns what --print-config prints, or NULL if the command line is refused. */
static char *config_in_effect(int argc, char **argv) {
  static const wake_graph_def graph;
  static const wake_program_def program = {
      .graph = &graph, .params = params, .param_count = PARAM_COUNT, .takes_arguments = true};
  Config config = {0};
  wake_origin origins[PARAM_COUNT] = {0};
  wake_command command = {
      .name = "fuzz", .program = &program, .config = &config, .origins = origins};
  char *text = NULL;
  size_t size = 0;
  FILE *real_output = stdout;
  stdout = open_memstream(&text, &size);
  bool printed = wake_options_read(&command, argc, argv) && wake_config_print(&command);
  fclose(stdout);
  stdout = real_output;
  json_object_put(command.texts);
  if (printed) return text;
  free(text);
  return NULL;
}

/* The only file that --config may name is the one written here. */
static bool names_other_file(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    if (strncmp(argv[i], "--config=", strlen("--config=")) == 0 ||
        (strcmp(argv[i - 1], "--config") == 0 && strcmp(argv[i], "config") != 0))
      return true;
  return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const uint8_t *mark = memchr(data, 1, size);
  if (!mark) return -1;
  size_t line_size = (size_t)(mark - data);
  write_config((const char *)mark + 1, size - line_size - 1);
  char *line = memcpy(calloc(1, line_size + 1), data, line_size);
  char *argv[MOST_WORDS] = {"fuzz"};
  int argc = 1;
  for (char *word = line; word < line + line_size && argc < MOST_WORDS; word += strlen(word) + 1)
    argv[argc++] = word;

  char *first = names_other_file(argc, argv) ? NULL : config_in_effect(argc, argv);
  if (first) {
    write_config(first, strlen(first));
    char *second = config_in_effect(2, (char *[]){"fuzz", "--config=config"});
    if (!second || strcmp(first, second) != 0) abort();
    free(second);
  }
  free(first);
  free(line);
  return 0;
}
