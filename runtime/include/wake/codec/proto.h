/* What protobuf's writer and reader share. Each has the code for one field in a header. The library
 * loops over any table with it; for a small constant table the C compiler unrolls that loop, and
 * keeps only what each field's type needs. */
#include <wake/codec/field.h>

#ifndef WAKE_CODEC_PROTO_H
#define WAKE_CODEC_PROTO_H

typedef enum {
  WAKE_WIRE_VARINT,
  WAKE_WIRE_FIXED64,
  WAKE_WIRE_SIZED,
  WAKE_WIRE_GROUP,
  WAKE_WIRE_GROUP_END,
  WAKE_WIRE_FIXED32
} wake_wire_kind;

/* Of one element. An array of numbers may also come packed, as WAKE_WIRE_SIZED. */
WAKE_INLINE wake_wire_kind wake_wire_kind_of(const wake_field *field) {
  if (field->kind < WAKE_KIND_FLOAT) return WAKE_WIRE_VARINT;
  if (field->kind > WAKE_KIND_FLOAT) return WAKE_WIRE_SIZED;
  return field->size == sizeof(float) ? WAKE_WIRE_FIXED32 : WAKE_WIRE_FIXED64;
}

#endif
