/* A tuned libnats program: `streams publish`, or `streams consume BATCH`. */
#include "../common/streams.h"

static int batch;

static Sample publish(uint64_t count) {
  make_stream();
  int64_t start = clock_ns();
  publish_all(count);
  Sample sample = sample_since(start, 0);
  sample.checksum = delete_stream();
  return sample;
}

/* Acknowledges each message once it is handled, and waits for the server only at the last. */
static uint64_t consume_all(natsSubscription *subscription, uint64_t left) {
  uint64_t sum = 0;
  while (left) {
    natsMsgList list;
    int wanted = left < (uint64_t)batch ? (int)left : batch;
    must(natsSubscription_Fetch(&list, subscription, wanted, PATIENCE_MS, NULL));
    for (int i = 0; i < list.Count; i++) {
      uint64_t number;
      memcpy(&number, natsMsg_GetData(list.Msgs[i]), sizeof number);
      sum += number;
      must(--left ? natsMsg_Ack(list.Msgs[i], NULL) : natsMsg_AckSync(list.Msgs[i], NULL, NULL));
    }
    natsMsgList_Destroy(&list);
  }
  return sum;
}

static Sample consume(uint64_t count) {
  offer(count);
  int64_t start = clock_ns();
  jsSubOptions options;
  jsSubOptions_Init(&options);
  options.Stream = "BENCH";
  options.Config.MaxAckPending = 100000;
  natsSubscription *subscription;
  must(js_PullSubscribe(&subscription, jetstream, "bench", "workers", NULL, &options, NULL));
  Sample sample = sample_since(start, consume_all(subscription, count));
  natsSubscription_Destroy(subscription);
  return sample;
}

int main(int argc, char **argv) {
  batch = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
  start_server(argv[0]);
  serve(batch ? consume : publish);
  return 0;
}
