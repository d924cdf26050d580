/* The peer of `alarms`: a libuv timer for each event. It keeps no table to find one by its key. */
#include "../common/serve.h"
#include "../common/work.h"

#include <uv.h>

typedef struct {
  uv_timer_t timer;
  uint64_t event;
} Waiting;

static uint64_t started, total, sum;

static void release(uv_handle_t *timer) { free(timer); }

static void expire(uv_timer_t *timer) {
  sum += mix(((Waiting *)timer)->event);
  uv_close((uv_handle_t *)timer, release);
}

static void start_batch(uv_idle_t *source) {
  for (int i = 0; i < 1024 && started < total; i++) {
    Waiting *waiting = malloc(sizeof *waiting);
    if (!waiting) die("out of memory");
    waiting->event = ++started;
    uv_timer_init(source->loop, &waiting->timer);
    uv_timer_start(&waiting->timer, expire, 10, 0);
  }
  if (started == total) uv_close((uv_handle_t *)source, NULL);
}

static Sample run(uint64_t count) {
  int64_t start = clock_ns();
  started = sum = 0;
  total = count;
  uv_idle_t source;
  uv_idle_init(uv_default_loop(), &source);
  uv_idle_start(&source, start_batch);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  return sample_since(start, sum);
}

int main(void) { serve(run); }
