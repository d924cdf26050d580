/* emitf gives what snprintf does. */
#include "unit.h"

#include <fenv.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <wake/node.h>

static void compare(wake_text *text, const char *expected, int size) {
  bool same = text->bytes.size == (size_t)size && !memcmp(text->bytes.data, expected, (size_t)size);
  if (!same) printf("'%.*s' is not '%s'\n", (int)text->bytes.size, text->bytes.data, expected);
  wake_text_free(text);
  CU_ASSERT_FATAL(same);
}

#define SAME(...)                                                               \
  do {                                                                          \
    char expected[2048];                                                        \
    wake_text text;                                                             \
    CU_ASSERT_FATAL(wake_format(NULL, &text, __VA_ARGS__));                     \
    compare(&text, expected, snprintf(expected, sizeof expected, __VA_ARGS__)); \
  } while (0)

/* Of every size. */
static uint64_t any_number(void) {
  return ((uint64_t)random() << 42 ^ (uint64_t)random() << 21 ^ (uint64_t)random()) >>
         random() % 64;
}

TEST(whole_numbers) {
  SAME("%d %d %u %x|%lld %llu %zd", INT_MIN, 0, UINT_MAX, UINT_MAX, LLONG_MIN, ULLONG_MAX, -1L);
  for (int i = 0; i < 5000; i++) {
    long long n = (long long)(i % 2 ? any_number() : -any_number());
    SAME("%lld|%12lld|%-12lld|%012lld|%08x|%i|%zu", n, n, n, n, (unsigned)n, (int)n, (size_t)n);
  }
}

TEST(fractions) {
  const double edges[] = {0,     -0.0,   0.5,    1.5,  2.5,   0.125,    -0.001, 9.995,
                          99.95, 5e-324, 0x1p52, 1e19, 1e300, INFINITY, NAN,    0x1p52 - 0.5};
  for (int places = -1; places < 19; places++) {
    for (size_t i = 0; i < sizeof edges / sizeof *edges; i++) SAME("%.*f", places, edges[i]);
    for (int i = 0; i < 1000; i++) {
      double value = ldexp((double)any_number(), -(int)(random() % 100));
      SAME("%.*f %012.*f %-9.1f|", places, value, places, -value, value);
    }
  }
}

TEST(fractions_follow_the_rounding_mode) {
  fesetround(FE_UPWARD);
  SAME("%.1f", 0.01);
  fesetround(FE_TONEAREST);
}

TEST(text) {
  SAME("100%% %c%3c%-3c|%c|", 'a', 'b', 'c', 0);
  SAME("%s|%6s|%-6s|%.2s|%.*s|%.*s|%.0s", "", "ab", "ab", "abc", 5, "a\0bcd", -1, "abc", "abc");
}

TEST(around_the_end_of_the_small_buffer) {
  char letters[300];
  memset(letters, 'x', sizeof letters);
  for (int size = 245; size < 265; size++) {
    SAME("%.*s", size, letters);
    SAME("%.*sabc", size, letters);
    SAME("%.*s%5d", size, letters, -1);
  }
}

TEST(other_conversions) {
  SAME("%d %+d", 1, 2);
  SAME("%.3d", 1);
  SAME("%*d", 4, 1);
  SAME("%hhu %#x %X %o %g %lf %ls", (unsigned char)1, 2U, 255U, 8U, 0.1, 0.2, L"wide");
  SAME("%1500d", 1);
}
