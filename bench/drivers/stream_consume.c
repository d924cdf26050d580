/* stream-consume WORKERS JOB_MS: times graphs that share a consumer, each on its own connection,
 * until they have handled and acknowledged a full stream. */
#include <semaphore.h>
#include <stdatomic.h>

#include "../common/streams.h"
#include "worker.h"

enum { MOST_WORKERS = 64 };

static long workers, job_ms;
static atomic_uint_fast64_t left, sum;
static sem_t finished;

static void on_done(void *user, uint64_t number) {
  (void)user;
  sum += number;
  if (--left == 0) sem_post(&finished);
}

static Sample run(uint64_t count) {
  offer(count);
  left = count;
  sum = 0;
  int64_t start = clock_ns();
  wake_error error;
  worker *graphs[MOST_WORKERS] = {0};
  worker_config config = worker_defaults();
  config.url = server_url;
  config.job = job_ms * WAKE_MS;
  config.on_done = on_done;
  for (int i = 0; i < workers; i++) {
    graphs[i] = worker_open(&config, &error);
    if (!graphs[i]) die(error.message);
  }
  sem_wait(&finished);
  for (int i = 0; i < workers; i++) worker_stop(graphs[i]);
  for (int i = 0; i < workers; i++)
    if (worker_close(graphs[i], &error) != WAKE_OK) die(error.message);
  return sample_since(start, sum);
}

int main(int argc, char **argv) {
  if (argc != 3) die("usage: stream-consume WORKERS JOB_MS");
  workers = strtol(argv[1], NULL, 10);
  job_ms = strtol(argv[2], NULL, 10);
  if (workers < 1 || workers > MOST_WORKERS) die("there must be 1 to 64 workers");
  sem_init(&finished, 0, 0);
  start_server(argv[0]);
  serve(run);
  return 0;
}
