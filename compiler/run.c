/* Builds the program in a private folder, opens it, removes the folder, and executes what is open.
 * Nothing of wakec is then left to stand between the program and its signals or exit status. */
#include "run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "table.h"

/* The shell reads the flags, as it would in a makefile. Paths reach it only as arguments. */
static const char build_script[] =
    "export PKG_CONFIG_PATH=\"$1${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}\"\n"
    "flags=$(${PKG_CONFIG:-pkg-config} --cflags --libs $2) || exit\n"
    "shift 2\n"
    "eval \"exec ${CC:-cc} -O2 $CPPFLAGS $CFLAGS \\\"\\$@\\\" $LDFLAGS $flags $LDLIBS -lm\" >&2\n";

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

static const char *packages(const Graph *graph) {
  FOR_EACH (file, graph->files)
    if (file->standard && same(file->name, "wake/net.wake")) return "wake-net wake";
  return "wake";
}

static void add_include_folder(Texts *command, Table *added, const char *folder) {
  if (table_add(added, folder, folder)) return;
  APPEND(*command, "-iquote");
  APPEND(*command, *folder ? folder : ".");
}

static Texts build_command(const Graph *graph, const Options *options, Home home) {
  const char *const start[] = {"sh", "-c", build_script, "wakec", home.pkg_config, packages(graph)};
  Texts command = {0};
  for (size_t i = 0; i < sizeof start / sizeof *start; i++) APPEND(command, start[i]);
  Table added = {0};
  add_include_folder(&command, &added, path_folder(graph->file->path));
  FOR_EACH (file, graph->files)
    if (!file->standard) add_include_folder(&command, &added, path_folder(file->path));
  FOR_EACH (folder, options->import_folders) APPEND(command, format("-I%s", folder));
  return command;
}

/* Waits for the compiler, and passes on any signal to stop. That signal stays pending here. */
static bool succeeds(pid_t child, const sigset_t *awaited) {
  int stopped_by = 0;
  int status = 0;
  pid_t ended = 0;
  while (!(ended = waitpid(child, &status, WNOHANG))) {
    int number = sigwaitinfo(awaited, NULL);
    if (number <= 0 || number == SIGCHLD) continue;
    stopped_by = number;
    kill(child, number);
  }
  if (stopped_by) raise(stopped_by);
  return ended == child && status == 0;
}

static bool compile(Texts command, const sigset_t *awaited, const sigset_t *original_mask) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, original_mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  APPEND(command, NULL);
  pid_t child = 0;
  int cause = posix_spawn(&child, "/bin/sh", NULL, &attributes, (char **)command.items, environ);
  posix_spawnattr_destroy(&attributes);
  if (cause)
    error_at((Span){0}, "cannot run the C compiler: %s", strerror(cause));
  else if (succeeds(child, awaited))
    return true;
  else
    error_at((Span){0}, "the program could not be built");
  return false;
}

/* Returns the open program, or -1. */
static int build(const char *name, Buffer c_text, Texts command, const sigset_t *awaited,
                 const sigset_t *original_mask) {
  const char *temporary = getenv("TMPDIR");
  if (!temporary || !*temporary) temporary = "/tmp";
  char *folder = format("%s/wakec-XXXXXX", temporary);
  if (!mkdtemp(folder)) {
    error_at((Span){0}, "cannot make a folder in '%s': %s", temporary, strerror(errno));
    return -1;
  }
  const char *program = format("%s/%s", folder, name);
  const char *source = format("%s.c", program);
  APPEND(command, source);
  APPEND(command, "-o");
  APPEND(command, program);
  int fd = -1;
  if (write_file(source, c_text) && compile(command, awaited, original_mask)) {
    fd = open(program, O_RDONLY | O_CLOEXEC);
    if (fd < 0) error_at((Span){0}, "the C compiler made no program: %s", strerror(errno));
  }
  unlink(source);
  unlink(program);
  rmdir(folder);
  return fd;
}

void run_program(const Graph *graph, Buffer c_text, const Options *options, Home home) {
  sigset_t awaited;
  sigset_t original_mask;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  for (size_t i = 0; i < sizeof stop_signals / sizeof *stop_signals; i++)
    sigaddset(&awaited, stop_signals[i]);
  signal(SIGCHLD, SIG_DFL); /* an ignored one would never arrive */
  sigprocmask(SIG_BLOCK, &awaited, &original_mask);
  int fd =
      build(graph->name, c_text, build_command(graph, options, home), &awaited, &original_mask);
  sigprocmask(SIG_SETMASK, &original_mask, NULL);
  if (fd < 0) return;

  Texts arguments = {0};
  APPEND(arguments, graph->name);
  for (char **next = options->program_arguments; *next; next++) APPEND(arguments, *next);
  APPEND(arguments, NULL);
  fexecve(fd, (char **)arguments.items, environ);
  add_hint(error_at((Span){0}, "cannot run the program: %s", strerror(errno)),
           "set TMPDIR to a folder in which programs may run");
  close(fd);
}
