/* emitf. The conversions that most output needs are written here, several times faster than by
 * vsnprintf; a pattern with any other, or a long result, is left to that. */
#include <fenv.h>
#include <langinfo.h>
#include <stdarg.h>
#include <stdio.h>

#include "engine.h"

enum { MOST_PLACES = 15, NUMBER_ROOM = 40 };

typedef struct {
  char *at, *end;
} output;

typedef struct {
  bool to_left, zeros;
  size_t width;
  int precision; /* negative if there is none */
  char length;   /* 0, 'l', 'L' for ll, or 'z' */
} style;

/* Stops early at a number that no short text could hold. */
static int read_number(const char **pattern) {
  int number = 0;
  while (**pattern >= '0' && **pattern <= '9' && number < 1000)
    number = number * 10 + (*(*pattern)++ - '0');
  return number;
}

static bool take(const char **pattern, char wanted) {
  if (**pattern != wanted) return false;
  ++*pattern;
  return true;
}

static style read_style(const char **pattern, va_list *arguments) {
  style how = {.precision = -1};
  how.to_left = take(pattern, '-');
  how.zeros = take(pattern, '0') && !how.to_left;
  how.width = (size_t)read_number(pattern);
  if (take(pattern, '.'))
    how.precision = take(pattern, '*') ? va_arg(*arguments, int) : read_number(pattern);
  if (take(pattern, 'l'))
    how.length = take(pattern, 'l') ? 'L' : 'l';
  else if (take(pattern, 'z'))
    how.length = 'z';
  return how;
}

static void pad(output *out, char filler, size_t size) {
  if (size) memset(out->at, filler, size);
  out->at += size;
}

static bool put_field(output *out, style how, bool negative, const char *text, size_t size) {
  size_t padding = how.width > size + negative ? how.width - size - negative : 0;
  if (size + negative + padding > (size_t)(out->end - out->at)) return false;
  if (!how.to_left && !how.zeros) pad(out, ' ', padding);
  if (negative) *out->at++ = '-';
  if (how.zeros) pad(out, '0', padding);
  wake_copy(out->at, text, size);
  out->at += size;
  if (how.to_left) pad(out, ' ', padding);
  return true;
}

/* Writes backwards from `end`, and gives the start. */
static char *digits_before(char *end, uint64_t number, unsigned base) {
  do {
    *--end = "0123456789abcdef"[number % base];
    number /= base;
  } while (number);
  return end;
}

static bool put_whole(output *out, style how, bool negative, uint64_t magnitude, bool hexadecimal) {
  char room[NUMBER_ROOM];
  char *end = room + sizeof room;
  char *start = hexadecimal ? digits_before(end, magnitude, 16) : digits_before(end, magnitude, 10);
  return how.precision < 0 && put_field(out, how, negative, start, (size_t)(end - start));
}

/* A double is a whole number over a power of two, so 128 bits give its decimal places exactly. */
static bool put_fraction(output *out, style how, double value) {
#ifdef __SIZEOF_INT128__
  __extension__ typedef unsigned __int128 wide;
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  int places = how.precision < 0 ? 6 : how.precision;
  int shift = 1075 - (int)(bits >> 52 & 0x7FF);
  if (shift < 1 || places > MOST_PLACES || fegetround() != FE_TONEAREST ||
      strcmp(nl_langinfo(RADIXCHAR), ".") != 0)
    return false;
  shift = LESSER(shift, 127); /* all that is smaller rounds to zero too */

  uint64_t unit = 1;
  for (int i = 0; i < places; i++) unit *= 10;
  wide scaled = (wide)((bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52) * unit;
  wide rounded = (scaled + ((wide)1 << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift;
  if (rounded > UINT64_MAX) return false;

  char room[NUMBER_ROOM];
  char *end = room + sizeof room;
  char *start = end;
  if (places) { /* the unit keeps the leading zeros, and then gives way to the point */
    start = digits_before(end, unit + (uint64_t)rounded % unit, 10);
    *start = '.';
  }
  start = digits_before(start, (uint64_t)rounded / unit, 10);
  return put_field(out, how, bits >> 63, start, (size_t)(end - start));
#else
  return (void)out, (void)how, (void)value, false;
#endif
}

static bool put_string(output *out, style how, const char *text) {
  return text && !how.zeros &&
         put_field(out, how, false, text,
                   how.precision < 0 ? strlen(text) : strnlen(text, (size_t)how.precision));
}

// NOLINTBEGIN(bugprone-branch-clone): the types differ on some machines
static int64_t next_signed(va_list *arguments, char length) {
  if (length == 'L') return va_arg(*arguments, long long);
  if (length == 'l') return va_arg(*arguments, long);
  return length == 'z' ? va_arg(*arguments, ssize_t) : va_arg(*arguments, int);
}

static uint64_t next_unsigned(va_list *arguments, char length) {
  if (length == 'L') return va_arg(*arguments, unsigned long long);
  if (length == 'l') return va_arg(*arguments, unsigned long);
  return length == 'z' ? va_arg(*arguments, size_t) : va_arg(*arguments, unsigned);
}
// NOLINTEND(bugprone-branch-clone)

static bool convert(output *out, const char **pattern, va_list *arguments) {
  style how = read_style(pattern, arguments);
  char kind = *(*pattern)++;
  if (kind == 'd' || kind == 'i') {
    int64_t number = next_signed(arguments, how.length);
    return put_whole(out, how, number < 0, number < 0 ? -(uint64_t)number : (uint64_t)number,
                     false);
  }
  if (kind == 'u' || kind == 'x')
    return put_whole(out, how, false, next_unsigned(arguments, how.length), kind == 'x');
  if (how.length) return false;
  if (kind == 's') return put_string(out, how, va_arg(*arguments, const char *));
  if (kind == 'f') return put_fraction(out, how, va_arg(*arguments, double));
  return kind == 'c' && !how.zeros &&
         put_field(out, how, false, &(char){(char)va_arg(*arguments, int)}, 1);
}

static bool format_simply(wake_text *text, const char *pattern, va_list *arguments) {
  output out = {text->small, text->small + sizeof text->small - 1};
  for (char next; (next = *pattern++);) {
    if (next == '%' && !take(&pattern, '%')) {
      if (!convert(&out, &pattern, arguments)) return false;
    } else if (out.at < out.end) {
      *out.at++ = next;
    } else {
      return false;
    }
  }
  *out.at = '\0';
  text->bytes = (wake_bytes){text->small, (size_t)(out.at - text->small)};
  return true;
}

bool wake_format(wake_node *node, wake_text *text, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  bool is_done = format_simply(text, pattern, &arguments);
  va_end(arguments);
  if (is_done) return true;

  int saved = errno;
  char *data = text->small;
  va_start(arguments, pattern);
  int size = vsnprintf(data, sizeof text->small, pattern, arguments);
  va_end(arguments);
  if (size >= (int)sizeof text->small) {
    errno = saved; /* for %m */
    va_start(arguments, pattern);
    size = vasprintf(&data, pattern, arguments);
    va_end(arguments);
  }
  if (size < 0)
    wake_node_fault(node, errno, "emitf cannot make its text: too long, or no memory");
  else
    text->bytes = (wake_bytes){data, (size_t)size};
  errno = saved;
  return size >= 0;
}

void wake_text_free(wake_text *text) {
  if (text->bytes.data != text->small) wake_release(text->bytes.data);
}
