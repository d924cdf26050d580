/* Opening and closing private senders, each of which has a door and lanes of its own. */
#include "door.h"

static wake_door *find_idle_sender(wake_graph *graph, const wake_stage *stage) {
  FOR_EACH_WORKER(worker, graph)
  if (worker->stage == stage && worker->door->is_private && !worker->door->in_use)
    return worker->door;
  return NULL;
}

static wake_door *new_sender(wake_graph *graph, wake_stage *stage) {
  wake_door *shared = stage->workers[0]->door;
  wake_worker *worker = LOAD(shared->shut) ? NULL : wake_build_private_sender(graph, stage);
  if (!worker) return NULL;
  worker->door->is_private = true;
  /* A stop meanwhile may have missed it. */
  if (LOAD(shared->shut)) {
    wake_door_shut(worker->door);
    wake_door_seal(worker->door);
  }
  return worker->door;
}

/* A sender's lanes last as long as the input, and serve the next sender once it is closed. */
wake_port *wake_sender_open(wake_port *shared) {
  wake_graph *graph = shared->door->worker->graph;
  wake_stage *stage = shared->door->worker->stage;
  if (!shared->door->def->has_private_senders) return shared;
  pthread_mutex_lock(&graph->lock);
  wake_door *door = find_idle_sender(graph, stage);
  if (!door) door = new_sender(graph, stage);
  if (door) door->in_use = true;
  pthread_mutex_unlock(&graph->lock);
  return door ? door->port : shared;
}

void wake_sender_close(wake_port *port) {
  wake_graph *graph = port->door->worker->graph;
  pthread_mutex_lock(&graph->lock);
  port->door->in_use = false;
  pthread_mutex_unlock(&graph->lock);
}
