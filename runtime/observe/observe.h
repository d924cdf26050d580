/* What the observers share. They read the engine's counters from other threads. */
#ifndef WAKE_OBSERVE_H
#define WAKE_OBSERVE_H

#include "../engine.h"
#include "../thread.h"

/* Sleeps until `deadline`, whatever interrupts it. */
void wake_sleep_until(int64_t deadline);

static inline int wake_written(FILE *out) {
  return fflush(out) == 0 && !ferror(out) ? WAKE_OK : WAKE_FAILED;
}

/* histogram.c */
void wake_histogram_merge(wake_histogram *sum, const wake_histogram *more);

/* metrics.c */
/* The events that the reader, or its pool, has yet to finish. */
wake_seq wake_reader_depth(const wake_reader *reader);
const wake_reader *wake_slowest_reader(const wake_queue *queue);
/* Its place among wake_metrics.queues. */
int wake_reader_index(const wake_reader *reader);
/* Numbers the graph's queues, and returns false without memory. */
bool wake_queues_number(wake_graph *graph);

/* server.c: a server may be without a graph for a while, and then answers 503. */
void wake_metrics_aim(wake_metrics_server *server, wake_graph *graph);

/* stall.c: one line for each thing that keeps the graph from ending, each after `prefix`. */
void wake_drain_print(wake_graph *graph, const char *prefix, FILE *out);

#endif
