/* Finds streams, and makes those that are missing. */
#include "link.h"

/* Only a stream that says this has subjects added to it. */
static const char own_description[] = "Made by Wake";

/* A server confirms before it syncs, so only replicas outlast a power cut. */
enum { CLUSTER_REPLICAS = 3 };
#define LEAST_DUPLICATE_WINDOW (2 * WAKE_MIN)

static bool may_pass(natsStatus status, jsErrCode code) {
  enum { STREAM_OFFLINE = 10118, CONSUMER_OFFLINE = 10119 };
  return (status != NATS_ERR && status != NATS_INVALID_ARG) || code == JSClusterNotAvailErr ||
         code == JSClusterNotLeaderErr || code == JSClusterIncompleteErr ||
         code == JSClusterNoPeersErr || code == JSInsufficientResourcesErr ||
         code == JSStreamNameExistErr || code == JSConsumerNameExistErr ||
         (int)code == STREAM_OFFLINE || (int)code == CONSUMER_OFFLINE;
}

bool wake_jetstream_check(nats_link *link, natsStatus status, jsErrCode code, const char *action,
                          const char *name) {
  if (status == NATS_OK) return true;
  const char *reason = status == NATS_NO_RESPONDERS ? "JetStream is not enabled, or not ready"
                                                    : wake_nats_reason(status);
  if (may_pass(status, code))
    return wake_nats_trouble(link, "cannot %s %s: %s", action, name, reason);
  return wake_nats_fail(link, "cannot %s %s: %s", action, name, reason);
}

static jsStreamInfo *find_or_make(nats_link *link, jsStreamConfig config, int replicas) {
  jsStreamInfo *info = NULL;
  jsErrCode code = 0;
  natsStatus status = js_GetStreamInfo(&info, link->jetstream, config.Name, NULL, &code);
  if (status != NATS_NOT_FOUND) {
    wake_jetstream_check(link, status, code, "look up the stream", config.Name);
    return info;
  }
  config.Description = own_description;
  config.Storage = js_FileStorage;
  config.Replicas = replicas ? replicas : CLUSTER_REPLICAS;
  status = js_AddStream(&info, link->jetstream, &config, NULL, &code);
  if (code == JSStreamReplicasNotSupportedErr && !replicas) {
    config.Replicas = 1; /* this server is no part of a cluster */
    status = js_AddStream(&info, link->jetstream, &config, NULL, &code);
  }
  wake_jetstream_check(link, status, code, "create the stream", config.Name);
  return info;
}

bool wake_jetstream_ensure_beside(nats_link *link, const char *kind, char *name) {
  char subject[SUBJECT_ROOM];
  (void)snprintf(subject, sizeof subject, "wake.%s.%s.>", kind, link->options.stream);
  (void)snprintf(name, SUBJECT_ROOM, "%s_%s", link->options.stream, kind);
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = name;
  config.Subjects = (const char *[]){subject};
  config.SubjectsLen = 1;
  config.MaxMsgsPerSubject = 1;
  jsStreamInfo *info = find_or_make(link, config, link->replicas);
  bool exists = info;
  jsStreamInfo_Destroy(info);
  return exists;
}

static bool takes(const jsStreamConfig *config, const wake_nats_options *options, int partition) {
  char subject[SUBJECT_ROOM];
  wake_nats_subject_of(options, partition, subject);
  for (int i = 0; i < config->SubjectsLen; i++)
    if (wake_nats_covers(config->Subjects[i], subject)) return true;
  return false;
}

/* The config's subjects and the options', in one block for the caller to free. */
static const char **add_subjects(jsStreamConfig *config, const wake_nats_options *options) {
  size_t had = (size_t)config->SubjectsLen;
  size_t added = wake_is_given(options->subject) ? (size_t)GREATER(options->partitions, 1) : 0;
  const char **subjects = malloc((had + added + 1) * sizeof *subjects + added * SUBJECT_ROOM);
  if (!subjects) return NULL;
  for (size_t i = 0; i < had; i++) subjects[i] = config->Subjects[i];
  for (size_t i = 0; i < added; i++) {
    char *subject = (char *)(subjects + had + added) + i * SUBJECT_ROOM;
    wake_nats_subject_of(options, (int)i, subject);
    subjects[had + i] = subject;
  }
  config->Subjects = subjects;
  config->SubjectsLen = (int)(had + added);
  return subjects;
}

static jsStreamInfo *find_or_make_own(nats_link *link) {
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = link->options.stream;
  config.Duplicates = GREATER(link->options.timeout, LEAST_DUPLICATE_WINDOW);
  const char **subjects = add_subjects(&config, &link->options);
  jsStreamInfo *info = subjects ? find_or_make(link, config, link->options.replicas) : NULL;
  if (!subjects) wake_nats_fail(link, "out of memory");
  free(subjects);
  return info;
}

/* A consumer may have made the stream, without knowing what would be published to it. */
static bool widen(nats_link *link, jsStreamConfig config) {
  if (!config.Description || strcmp(config.Description, own_description) != 0)
    return wake_nats_fail(link, "the stream %s does not take the subject %s%s", config.Name,
                          link->options.subject, link->options.partitions ? ".*" : "");
  const char **subjects = add_subjects(&config, &link->options);
  if (!subjects) return wake_nats_fail(link, "out of memory");
  jsErrCode code = 0;
  natsStatus status = js_UpdateStream(NULL, link->jetstream, &config, NULL, &code);
  free(subjects);
  return wake_jetstream_check(link, status, code, "add a subject to the stream", config.Name);
}

/* How many the stream lists one by one. A wildcard tells nothing. */
static int count_partitions(const jsStreamConfig *config, const char *subject) {
  size_t size = strlen(subject);
  int count = 0;
  for (int i = 0; i < config->SubjectsLen; i++) {
    const char *listed = config->Subjects[i];
    if (strncmp(listed, subject, size) != 0 || listed[size] != '.') continue;
    count += !listed[size + 1 + strspn(listed + size + 1, "0123456789")];
  }
  return count;
}

static bool fit(nats_link *link, const jsStreamConfig *config) {
  const wake_nats_options *options = &link->options;
  if (!wake_is_given(options->subject)) return true;
  int listed = count_partitions(config, options->subject);
  if (listed && listed != options->partitions)
    return wake_nats_fail(link, "the stream %s has %d partitions of %s, not %d", config->Name,
                          listed, options->subject, options->partitions);
  bool is_filter = options->consumer && strpbrk(options->subject, "*>");
  return is_filter || takes(config, options, 0) || widen(link, *config);
}

jsStreamInfo *wake_jetstream_ensure(nats_link *link) {
  jsStreamInfo *info = find_or_make_own(link);
  if (info) link->replicas = (int)info->Config->Replicas;
  if (!info || fit(link, info->Config)) return info;
  jsStreamInfo_Destroy(info);
  return NULL;
}
