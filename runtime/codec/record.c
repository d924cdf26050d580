/* The record form: the fields in order, with nothing between them. docs/journal.md defines it, and
 * journals keep it for good. */
#include <wake/codec/fault.h>
#include <wake/codec/record_write.h>

#include "record.h"

static const char *take_fields(const char *at, const char *end, const wake_schema *schema,
                               char *event);

char *wake_record_put_fields(wake_buffer *out, char *at, const wake_schema *schema,
                             const char *event) {
  for (const wake_field *field = schema->fields, *end = field + schema->count; field < end; field++)
    if (!(at = wake_record_put_field(out, at, field, event))) return NULL;
  return at;
}

bool wake_record_write(wake_buffer *out, const wake_schema *schema, const void *event) {
  char *at = wake_begin_writing(out);
  if (!at || !(at = wake_record_put_fields(out, at, schema, event))) return false;
  out->size = (size_t)(at - out->data);
  return true;
}

WAKE_INLINE const char *take_number(const char *at, const char *end, const wake_field *field,
                                    char *place) {
  if (field->size > (size_t)(end - at)) return NULL;
  if (field->kind == WAKE_KIND_BOOL && (unsigned char)*at > 1) return NULL;
  uint64_t bits = wake_load_bits(at, field->size);
  if (BYTE_ORDER == BIG_ENDIAN) bits = __builtin_bswap64(bits) >> (64 - 8 * field->size);
  if (place) wake_store_bits(place, field->size, bits);
  return at + field->size;
}

/* With a NULL `place` the value is passed over. */
WAKE_INLINE const char *take_value(const char *at, const char *end, const wake_field *field,
                                   char *place) {
  if (wake_is_number(field)) return take_number(at, end, field, place);
  if (field->event) return take_fields(at, end, field->event, place);
  uint64_t size = 0;
  if (!(at = wake_take_varint(at, end, &size)) || size > (uint64_t)(end - at)) return NULL;
  if (field->kind == WAKE_KIND_STRING && size && at[size - 1] != '\0') return NULL;
  if (place && size) wake_store_text(field, place, (wake_bytes){at, size});
  return at + size;
}

static const char *take_fields(const char *at, const char *end, const wake_schema *schema,
                               char *event) {
  for (const wake_field *field = schema->fields, *last = field + schema->count; field < last;
       field++) {
    bool is_wanted = event && field->offset != WAKE_NOWHERE;
    for (size_t i = 0, count = wake_element_count(field); i < count; i++) {
      at = take_value(at, end, field, is_wanted ? event + field->offset + i * field->size : NULL);
      if (!at) return wake_fault_in_field(field);
    }
  }
  return at;
}

bool wake_record_read(wake_bytes *input, const wake_schema *schema, void *event) {
  memset(event, 0, schema->size);
  const char *at =
      input->size ? take_fields(input->data, input->data + input->size, schema, event) : NULL;
  if (!at) {
    wake_fault("it is cut short or malformed");
    return wake_fault_report("read", schema, "from a record", NULL);
  }
  *input = (wake_bytes){at, input->size - (size_t)(at - input->data)};
  return true;
}
