/* An event in the record form, which docs/journal.md defines. As with protobuf, the library loops
 * over any table with this code, and the C compiler unrolls that loop for a small constant one. */
#ifndef WAKE_CODEC_RECORD_WRITE_H
#define WAKE_CODEC_RECORD_WRITE_H

#include <wake/codec/field.h>

WAKE_API char *wake_record_put_fields(wake_buffer *out, char *at, const wake_schema *schema,
                                      const char *event);

/* Each is stored as 8 bytes, of which the next overwrites those that are too many. */
WAKE_INLINE char *wake_record_put_numbers(wake_buffer *out, char *at, const wake_field *field,
                                          const char *place) {
  size_t size = field->size;
  size_t total = size * wake_element_count(field);
  if (!(at = wake_make_room(out, at, total + sizeof(uint64_t)))) return NULL;
  for (size_t i = 0; i < total; i += size)
    WAKE_STORE_AS(uint64_t, at + i, htole64(wake_load_bits(place + i, size)));
  return at + total;
}

/* A string brings its NUL, so that a reader need not copy it, and NULL differs from "". */
WAKE_INLINE char *wake_record_put_text(wake_buffer *out, char *at, const wake_field *field,
                                       const char *place) {
  wake_bytes text = wake_load_text(field, place);
  text.size += field->kind == WAKE_KIND_STRING && text.data;
  if (!(at = wake_make_room(out, at, WAKE_LONGEST_VARINT + text.size))) return NULL;
  at = wake_put_varint(at, text.size);
  wake_copy(at, text.data, text.size);
  return at + text.size;
}

WAKE_INLINE char *wake_record_put_field(wake_buffer *out, char *at, const wake_field *field,
                                        const char *event) {
  const char *place = event + field->offset;
  if (wake_is_number(field)) return wake_record_put_numbers(out, at, field, place);
  for (size_t i = 0; at && i < wake_element_count(field); i++, place += field->size)
    at = field->event ? wake_record_put_fields(out, at, field->event, place)
                      : wake_record_put_text(out, at, field, place);
  return at;
}

/* wake_record_write, made for one constant table. */
WAKE_INLINE bool wake_record_write_known(wake_buffer *out, const wake_schema *schema,
                                         const void *event) {
  if (!WAKE_CAN_UNROLL(schema)) return wake_record_write(out, schema, event);
  char *at = wake_begin_writing(out);
  if (!at) return false;
  WAKE_UNROLLED
  for (size_t i = 0; i < schema->count; i++)
    if (!(at = wake_record_put_field(out, at, &schema->fields[i], event))) return false;
  out->size = (size_t)(at - out->data);
  return true;
}

#endif
