/* Judges a trial once its graph has ended. */
#ifndef AUDIT_H
#define AUDIT_H

#include "ledger.h"

typedef struct {
  bool opened, failed;
  const char *message;       /* NULL if it is not known */
  const wake_counts *counts; /* the same */
} Outcome;

/* Every event has arrived, or is lost for a cause that the language allows, and was counted. */
void audit_losses(const Outcome *outcome);

/* Every instance has ended as it should, and so has the graph. */
void audit_endings(const Outcome *outcome);

#endif
