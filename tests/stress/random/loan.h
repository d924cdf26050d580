/* What the rest needs of events.c. */
#ifndef LOAN_H
#define LOAN_H

#include "script.h"

/* Spoils and frees what the event borrowed, once it has been sent. */
void end_loan(Ticket ticket);

uint64_t make_Number(Ticket ticket);

#endif
