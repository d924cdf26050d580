/* How large an input wakec accepts. docs/limits.md states these. */
#ifndef WAKEC_BOUNDS_H
#define WAKEC_BOUNDS_H

#include <wake/base.h>

enum {
  MAX_FILE_MIB = 16,
  MAX_FILES = 1000,
  MAX_NAME = 128,
  MAX_NESTING = 100,      /* of imports, of compounds, of events, and of values that use others */
  MAX_INSTANCES = 100000, /* after flattening, with the compounds themselves */
  MAX_MEMBERS = 4000000,  /* of all those instances together */
  MAX_TEXT_MIB = 64,      /* likewise */
  MAX_WIRES = 500000,
  MAX_FOLDED = 4096, /* characters of an expression with its names folded in */
  MAX_THREADS = WAKE_MOST_THREADS,
  MAX_CAPACITY = 1 << 30,
  MAX_CPU = 1023,
  MAX_ERRORS = 50 /* that are shown */
};

#endif
