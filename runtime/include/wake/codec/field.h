/* What the codecs share: fields' values in memory, room to write in, and varints. */
#ifndef WAKE_CODEC_FIELD_H
#define WAKE_CODEC_FIELD_H

#include <endian.h>
#include <wake/borrow.h>
#include <wake/codec.h>

#define WAKE_LOAD_AS(type, place)                    \
  __extension__({                                    \
    type wake_loaded;                                \
    memcpy(&wake_loaded, place, sizeof wake_loaded); \
    wake_loaded;                                     \
  })
#define WAKE_STORE_AS(type, place, value) memcpy(place, &(type){(type)(value)}, sizeof(type))

/* For a loop over the fields of a small constant table. Instrumented, the unrolled copies take many
 * seconds to compile, and check nothing more. */
#if WAKE_ADDRESS_SANITIZER || WAKE_THREAD_SANITIZER
#define WAKE_UNROLLED _Pragma("GCC unroll 1")
#else
#define WAKE_UNROLLED _Pragma("GCC unroll 24")
#endif
#define WAKE_CAN_UNROLL(schema) (__builtin_constant_p((schema)->count) && (schema)->count <= 24)

WAKE_INLINE size_t wake_element_count(const wake_field *field) {
  return field->length ? field->length : 1;
}

WAKE_INLINE bool wake_is_signed(const wake_field *field) {
  return field->kind == WAKE_KIND_SIGNED || field->kind == WAKE_KIND_DURATION;
}

WAKE_INLINE bool wake_is_number(const wake_field *field) { return field->kind <= WAKE_KIND_FLOAT; }

/* A number of any kind, with zeros above it. */
WAKE_INLINE uint64_t wake_load_bits(const char *place, size_t size) {
  if (size == 8) return WAKE_LOAD_AS(uint64_t, place);
  if (size == 4) return WAKE_LOAD_AS(uint32_t, place);
  return size == 1 ? WAKE_LOAD_AS(uint8_t, place) : WAKE_LOAD_AS(uint16_t, place);
}

WAKE_INLINE void wake_store_bits(char *place, size_t size, uint64_t bits) {
  if (size == 8)
    WAKE_STORE_AS(uint64_t, place, bits);
  else if (size == 4)
    WAKE_STORE_AS(uint32_t, place, bits);
  else if (size == 1)
    WAKE_STORE_AS(uint8_t, place, bits);
  else
    WAKE_STORE_AS(uint16_t, place, bits);
}

/* The field's own bits of `bits`, widened as its type would be. */
WAKE_INLINE uint64_t wake_widen(const wake_field *field, uint64_t bits) {
  unsigned spare = 64 - 8 * (unsigned)field->size;
  if (field->kind == WAKE_KIND_BOOL) return bits & 1;
  return wake_is_signed(field) ? (uint64_t)((int64_t)(bits << spare) >> spare)
                               : bits << spare >> spare;
}

/* Of bytes or a string. */
WAKE_INLINE wake_bytes wake_load_text(const wake_field *field, const char *place) {
  return field->kind == WAKE_KIND_BYTES ? WAKE_LOAD_AS(wake_bytes, place)
                                        : wake_str(WAKE_LOAD_AS(const char *, place));
}

/* A string's text must have a NUL after it. */
WAKE_INLINE void wake_store_text(const wake_field *field, char *place, wake_bytes text) {
  if (field->kind == WAKE_KIND_BYTES)
    memcpy(place, &text, sizeof text);
  else
    memcpy(place, &text.data, sizeof text.data);
}

/* Writers keep their position in a pointer, `at`, which is NULL once they have failed. This gives
 * that position again, with room for `more` bytes after it. */
WAKE_API char *wake_buffer_grow_at(wake_buffer *out, const char *at, size_t more);
WAKE_INLINE char *wake_make_room(wake_buffer *out, char *at, size_t more) {
  return WAKE_LIKELY(more <= (size_t)(out->data + out->room - at))
             ? at
             : wake_buffer_grow_at(out, at, more);
}

WAKE_INLINE char *wake_begin_writing(wake_buffer *out) {
  return wake_buffer_reserve(out, 1) ? out->data + out->size : NULL;
}

enum { WAKE_LONGEST_VARINT = 10 };

WAKE_INLINE char *wake_put_varint(char *at, uint64_t number) {
#pragma GCC unroll 9
  for (int i = 1; i < WAKE_LONGEST_VARINT; i++, number >>= 7) {
    if (number < 0x80) break;
    *at++ = (char)(number | 0x80);
  }
  *at = (char)number;
  return at + 1;
}

/* What follows the varint; NULL if it is cut short or has more than 64 bits. */
WAKE_INLINE const char *wake_take_varint(const char *at, const char *end, uint64_t *number) {
  uint64_t sum = 0;
#pragma GCC unroll 10
  for (int i = 0; i < WAKE_LONGEST_VARINT; i++) {
    if (WAKE_UNLIKELY(at + i == end)) break;
    uint64_t byte = (unsigned char)at[i];
    if (i == WAKE_LONGEST_VARINT - 1 && byte > 1) break;
    sum |= (byte & 0x7f) << 7 * i;
    if (byte >= 0x80) continue;
    *number = sum;
    return at + i + 1;
  }
  return NULL;
}

#endif
