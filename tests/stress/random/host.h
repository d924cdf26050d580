/* The host of a drawn graph. */
#ifndef HOST_H
#define HOST_H

#include "trial.h"

/* The trial's graph while it is open, or NULL. */
extern wake_graph *_Atomic open_graph;

/* Runs the trial through the host's calls, and audits it. */
void run_as_host(void);

/* Runs it through main(), which gives the process its status. Prints what that must be. */
int run_through_main(void);

/* Stops or aborts the graph, from any thread. */
void interrupt(FaultKind kind);

/* senders.c */
void senders_clear(void);
void senders_start(wake_graph *opened);
/* In a simulation, lets each send some. Says whether the host should go on watching them. */
bool senders_step(void);
void senders_join(void);
/* From now on, every send must be refused. */
void senders_expect_closed(void);

#endif
