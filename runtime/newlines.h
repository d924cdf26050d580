/* Finds many LFs at a time, which is faster than memchr() where lines are short. */
#ifndef WAKE_NEWLINES_H
#define WAKE_NEWLINES_H

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { NEWLINE_BLOCK = 64 };

/* A bit for each LF in the 16 bytes at `text`. */
static inline uint64_t newlines_in_16(const char *text) {
#ifdef __SSE2__
  __m128i bytes = _mm_loadu_si128((const __m128i *)text);
  return (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')));
#else
  /* Give each match its bit, then add up the bytes of each half with one multiplication. */
  typedef unsigned char Bytes __attribute__((vector_size(16)));
  typedef uint64_t Halves __attribute__((vector_size(16)));
  const Bytes bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  const uint64_t ones = UINT64_C(0x0101010101010101);
  Bytes bytes;
  memcpy(&bytes, text, sizeof bytes);
  Halves found = (Halves)((Bytes)(bytes == '\n') & bits);
  return (found[0] * ones) >> 56 | ((found[1] * ones) >> 56) << 8;
#endif
}

static inline uint64_t newlines_in_block(const char *text) {
  return newlines_in_16(text) | newlines_in_16(text + 16) << 16 | newlines_in_16(text + 32) << 32 |
         newlines_in_16(text + 48) << 48;
}

#endif
