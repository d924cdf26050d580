/* What both sides of the streams workloads use: a server of their own on loopback, and a tuned
 * publisher. That is the peer in one workload, and fills the stream for the others. */
#ifndef BENCH_STREAMS_H
#define BENCH_STREAMS_H

#include <nats/nats.h>
#include <string.h>

#include "serve.h"

enum { BODY_BYTES = 100, UNCONFIRMED = 8192, PATIENCE_MS = 30000 };

static char server_url[64];
static natsConnection *connection;
static jsCtx *jetstream;

static inline void must(natsStatus status) {
  if (status != NATS_OK) die(natsStatus_GetText(status));
}

static inline void on_refusal(jsCtx *context, jsPubAckErr *error, void *closure) {
  (void)context, (void)closure;
  die(error->ErrText);
}

/* The server keeps its files beside the program, and ends with its process group. */
static inline void start_server(const char *program) {
  static const char sign[] = "Listening for client connections on ";
  char line[512];
  setenv("PROGRAM", program, 1);
  FILE *log = popen( // NOLINT(cert-env33-c)
      "PATH=$PATH:/usr/sbin; "
      "exec nats-server -a 127.0.0.1 -p -1 -js -sd \"$PROGRAM.store.$$\" 2>&1",
      "r");
  while (log && fgets(line, sizeof line, log) && !strstr(line, "Server is ready")) {
    const char *address = strstr(line, sign);
    if (!address) continue;
    address += strlen(sign);
    snprintf(server_url, sizeof server_url, "nats://%.*s", (int)strcspn(address, "\n"), address);
  }
  if (!*server_url) die("nats-server did not start");

  natsOptions *options;
  must(natsOptions_Create(&options));
  must(natsOptions_SetURL(options, server_url));
  must(natsOptions_SetIOBufSize(options, 128 << 10));
  must(natsConnection_Connect(&connection, options));
  jsOptions tuning = {.Wait = PATIENCE_MS,
                      .PublishAsync = {.MaxPending = UNCONFIRMED,
                                       .ErrHandler = on_refusal,
                                       .StallWait = PATIENCE_MS}};
  must(natsConnection_JetStream(&jetstream, connection, &tuning));
}

static inline void make_stream(void) {
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = "BENCH";
  config.Subjects = (const char *[]){"bench"};
  config.SubjectsLen = 1;
  must(js_AddStream(NULL, jetstream, &config, NULL, NULL));
}

/* Returns how many messages it had. */
static inline uint64_t delete_stream(void) {
  jsStreamInfo *info;
  must(js_GetStreamInfo(&info, jetstream, "BENCH", NULL, NULL));
  uint64_t count = info->State.Msgs;
  jsStreamInfo_Destroy(info);
  must(js_DeleteStream(jetstream, "BENCH", NULL, NULL));
  return count;
}

/* With Wake's guarantees: an id against repeats, a time limit, and no failure unnoticed. */
static inline void publish_all(uint64_t count) {
  char body[BODY_BYTES] = {0};
  char id[48];
  for (uint64_t number = 0; number < count; number++) {
    memcpy(body, &number, sizeof number);
    snprintf(id, sizeof id, "unique-to-this-process.%" PRIu64, number);
    jsPubOptions options = {.MsgId = id, .MaxWait = PATIENCE_MS};
    must(js_PublishAsync(jetstream, "bench", body, sizeof body, &options));
  }
  must(js_PublishAsyncComplete(jetstream, NULL));
}

/* Leaves a stream of `count` messages, and no consumer. Samples of one size share the stream. */
static inline void offer(uint64_t count) {
  static uint64_t stored;
  if (stored == count) {
    must(js_DeleteConsumer(jetstream, "BENCH", "workers", NULL, NULL));
    return;
  }
  if (stored) delete_stream();
  make_stream();
  publish_all(stored = count);
}

#endif
