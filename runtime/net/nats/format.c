/* Events as the bodies of messages, and their keys as partitions. */
#include <endian.h>
#include <xxhash.h>

#include "link.h"

static bool travels_as_is(const wake_schema *schema) {
  return schema->is_bare && schema->fields[0].kind == WAKE_KIND_BYTES;
}

bool wake_nats_encode(const wake_nats_options *options, wake_buffer *out, const void *event) {
  const wake_bytes *bytes = event;
  if (travels_as_is(options->schema)) return wake_buffer_add(out, bytes->data, bytes->size);
  if (options->protobuf) return wake_proto_write(out, options->schema, event);
  return wake_json_write(out, options->schema, event, options->base64);
}

bool wake_nats_decode(const wake_nats_options *options, natsMsg *message, void *event,
                      wake_buffer *scratch) {
  wake_bytes body = {natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message)};
  if (travels_as_is(options->schema)) {
    *(wake_bytes *)event = body;
    return true;
  }
  if (options->protobuf) return wake_proto_read(body, options->schema, event, scratch);
  return wake_json_read(body, options->schema, event, scratch, options->base64);
}

const wake_field *wake_nats_find_key(nats_link *link) {
  const wake_schema *schema = link->options.schema;
  const char *name =
      schema->is_bare && !wake_is_given(link->options.key) ? "value" : link->options.key;
  const wake_field *key = NULL;
  for (size_t i = 0; name && i < schema->count; i++)
    if (!strcmp(schema->fields[i].name, name)) key = &schema->fields[i];
  if (key && !key->length && key->kind != WAKE_KIND_FLOAT && key->kind != WAKE_KIND_EVENT)
    return key;
  (void)REFUSE(link, EINVAL,
               "partitions need a key that names an integer, bytes or string field of %s, and "
               "'%.200s' does not",
               schema->name, name ? name : "");
  return NULL;
}

static uint64_t widen(const wake_field *key, const void *place) {
  bool is_signed = key->kind == WAKE_KIND_SIGNED;
  switch (key->size) {
  case sizeof(uint8_t):
    return is_signed ? (uint64_t)(int64_t) * (const int8_t *)place : *(const uint8_t *)place;
  case sizeof(uint16_t):
    return is_signed ? (uint64_t)(int64_t) * (const int16_t *)place : *(const uint16_t *)place;
  case sizeof(uint32_t):
    return is_signed ? (uint64_t)(int64_t) * (const int32_t *)place : *(const uint32_t *)place;
  default: return *(const uint64_t *)place;
  }
}

/* Stored streams depend on this: it must be the same in every process and every version. */
uint64_t wake_nats_hash_key(const wake_field *key, const void *event) {
  const void *place = (const char *)event + key->offset;
  if (key->kind != WAKE_KIND_BYTES && key->kind != WAKE_KIND_STRING) {
    uint64_t number = htole64(widen(key, place));
    return XXH64(&number, sizeof number, 0);
  }
  wake_bytes text = key->kind == WAKE_KIND_BYTES ? *(const wake_bytes *)place
                                                 : wake_str(*(const char *const *)place);
  return text.data ? XXH64(text.data, text.size, 0) : XXH64("", 0, 0);
}
