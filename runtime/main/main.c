/* The main() of a generated program: reads the options, runs the graph, and reports how it ended.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <json.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "command.h"
#include "monitor.h"
#include "signals.h"

/* A closed standard stream would be taken by the next file opened, and then be written as output.
 * Holding its number with a descriptor that faces the wrong way keeps every use of it an error. */
static void reserve_standard_streams(void) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static int flush_output(const wake_command *command) {
  int error = fflush(stdout) == 0 ? 0 : errno;
  if (!error && !ferror(stdout)) return EXIT_SUCCESS;
  if (!wake_signals_output_closed())
    wake_complain(command, "cannot write to standard output%s%s", error ? ": " : "",
                  error ? strerror(error) : "");
  return EXIT_FAILURE;
}

static void report_dropped(const wake_command *command, uint64_t count, const char *cause) {
  if (count)
    wake_complain(command, "dropped %" PRIu64 " event%s %s", count, count == 1 ? "" : "s", cause);
}

static bool run_to_end(wake_command *command, wake_counts *counts, wake_error *error) {
  wake_graph *graph = wake_open(command->program->graph, command->config, &command->options, error);
  if (!graph) return false;
  wake_signals_aim(graph);
  wake_end_inputs(graph); /* there is no host to send anything */
  wake_wait(graph);
  *counts = wake_graph_counts(graph);
  wake_signals_aim(NULL);
  return wake_close(graph, error) == WAKE_OK;
}

static int run(wake_command *command) {
  wake_counts counts = {0};
  wake_error error = {0};
  wake_signals_install(&command->options);
  int status = wake_monitor_start(command);
  bool failed = !status && !run_to_end(command, &counts, &error);
  if (!wake_monitor_stop()) status = EXIT_FAILURE;
  if (flush_output(command)) status = EXIT_FAILURE;

  bool pipe_closed =
      failed ? error.code == EPIPE && wake_signals_saw_sigpipe() : wake_signals_output_closed();
  if (!pipe_closed) {
    report_dropped(command, counts.dropped, "at a full queue (full: drop)");
    report_dropped(command, counts.feedback, "on a feedback wire whose loop was cut short");
    if (failed) wake_complain(command, "%s", error.message);
  }
  if (wake_signals_stop()) wake_signals_die(wake_signals_stop());
  if (pipe_closed) wake_signals_die(SIGPIPE);
  return failed ? EXIT_FAILURE : status;
}

static int refusal(const wake_command *command) {
  return command->starved ? EXIT_FAILURE : WAKE_EXIT_USAGE;
}

static int obey(wake_command *command, int argc, char **argv) {
  if (!wake_options_read(command, argc, argv)) return refusal(command);
  if (command->help)
    wake_help_print(command);
  else if (!command->print_config)
    return run(command);
  else if (!wake_config_print(command))
    return refusal(command);
  return flush_output(command);
}

int wake_main(const wake_program_def *program, void *config, int argc, char **argv) {
  reserve_standard_streams();
  wake_command command = {
      .name = argc > 0 && *argv[0] ? basename(argv[0]) : program->name,
      .program = program,
      .config = config,
      .origins = calloc((size_t)program->param_count + 1, sizeof(wake_origin)),
  };
  int status = EXIT_FAILURE;
  if (command.origins)
    status = obey(&command, argc, argv);
  else
    wake_complain(&command, "%s", strerror(ENOMEM));
  json_object_put(command.texts);
  free(command.origins);
  return status;
}
