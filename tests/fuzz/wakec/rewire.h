/* Mutations of a graph's shape. Changing bytes alone nearly always ends in a syntax error or lands
 * in a C body, and so seldom reaches the planner with a new graph. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/memory.h"

#define PICK(array) (array)[(size_t)rand_r(seed) % (sizeof(array) / sizeof *(array))]

/* Some place where `part` stands, or NULL. */
static const char *find_any(const char *text, const char *part, unsigned *seed) {
  const char *chosen = NULL;
  int count = 0;
  for (const char *at = text; (at = strstr(at, part)); at++)
    if (rand_r(seed) % ++count == 0) chosen = at;
  return chosen;
}

/* A name that stands before an arrow or after one. */
static const char *any_end(const char *text, unsigned *seed) {
  const char *arrow = find_any(text, " -> ", seed);
  if (!arrow) return "a";
  const char *start = arrow + strlen(" -> ");
  if (rand_r(seed) % 2)
    for (start = arrow;
         start > text && (isalnum((unsigned char)start[-1]) || strchr("_.", start[-1]));)
      start--;
  return copy_text(start, strcspn(start, " ;,)\n"));
}

static const char *insert(const char *text, const char *at, const char *part) {
  return at ? format("%.*s%s%s", (int)(at - text), text, part, at) : text;
}

static const char *wire_options(const char *text, unsigned *seed) {
  const char *other = any_end(text, seed);
  const char *options[] = {"",
                           " [feedback]",
                           " [full: drop]",
                           " [full: drop, timeout: 1s]",
                           " [merge: last]",
                           " [merge: sum]",
                           " [all]",
                           format(" [after: %s]", other),
                           format(" [full: %s]", other)};
  return PICK(options);
}

static const char *rewire(const char *text, unsigned *seed) {
  static const char *const kinds[] = {"Take(3)",    "Skip(1)",      "Delay(1ms)",
                                      "Distinct()", "Debounce(1s)", "Take(1) per value"};
  static const char *const stages[] = {"", "(threads: 0)", "(threads: 2)",
                                       "(threads: 2, ordered: true)", "(capacity: 1, wait: spin)"};
  const char *name = format("n%d", rand_r(seed) % 1000);
  const char *end = any_end(text, seed);
  const char *arrow = find_any(text, " -> ", seed);
  switch (rand_r(seed) % 6) {
  case 0:
    return format("%s\n%s -> %s%s;", text, end, any_end(text, seed), wire_options(text, seed));
  case 1:
    return format("%s\n%s = Discard(); %s -> %s%s;", text, name, end, name,
                  wire_options(text, seed));
  case 2: return format("%s\nstage %s%s { %s }", text, name, PICK(stages), end);
  case 3:
    return format("%s\n%s = %s;", insert(text, arrow, format(" -> %s", name)), name, PICK(kinds));
  case 4: return insert(text, arrow ? strchr(arrow, ';') : NULL, wire_options(text, seed));
  default:
    arrow = find_any(text, "();\n", seed);
    return insert(text, arrow ? arrow + 2 : NULL, " per value");
  }
}
