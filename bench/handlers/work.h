/* The work that the timed graphs and their plain loops both do. */
#ifndef BENCH_HANDLERS_WORK_H
#define BENCH_HANDLERS_WORK_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

#define NUMERALS "%" PRIu64 ",%d"
#define QUOTE "\"%.*s\" %s"
#define FRACTION "%.2f"

/* Makes the compiler produce the value. */
#define CONSUME(value) __asm__ volatile("" : : "m"(value))

static const char letters[64] = "the quick brown fox jumps over the lazy dog, and then does more";

static inline uint64_t mix(uint64_t x) { return x * 0x9E3779B97F4A7C15U >> 7; }
static inline uint64_t add(uint64_t sum, uint64_t x) { return sum + x; }
static inline bool is_chosen(uint64_t x) { return x % 3 != 0; }

/* From 0 to 63, in no pattern. */
static inline size_t text_size(uint64_t x) { return mix(x) >> 51; }

#endif
