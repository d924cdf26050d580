/* Stands between a program and the allocator and pthread_create, by the linker flags in
 * ration.flags. It counts requests, refuses chosen ones, and knows which blocks are live. */
#ifndef WAKE_TESTS_RATION_H
#define WAKE_TESTS_RATION_H

#include <stdbool.h>

typedef enum { MEMORY, THREADS } resource;

/* Counts from 0 again, and refuses request `nth`: that alone, or all later ones too. */
void ration_refuse(resource what, int nth, bool for_good);
/* Refuses no more. Says whether anything was refused. */
bool ration_lift(resource what);
int ration_live_blocks(void);

#endif
