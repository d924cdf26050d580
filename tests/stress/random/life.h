/* Judges the life of each instance and key: which of its bodies may run, when, and where. */
#ifndef LIFE_H
#define LIFE_H

#include "actor.h"
#include "ledger.h"

void life_enter(Witness *me, int id, uint32_t key, Hook hook);
void life_take(Witness *me, int link, Ticket ticket);
void life_quit(Witness *me);
void life_leave(Witness *me, bool failing);

/* Once the graph has ended: no key that ran out has missed the last events for all. */
void life_audit_broadcasts(int id);

/* How many threads run the role. */
int workers_of(int id);

#endif
