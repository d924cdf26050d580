/* An arena: allocations are cut from large blocks, which are freed together. */
#include "memory.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wake/base.h>

/* Under AddressSanitizer each allocation is a block of its own, so that overruns are seen. */
enum {
  BLOCK_SIZE = WAKE_ADDRESS_SANITIZER ? 0 : 256 * 1024,
  ALIGNMENT = WAKE_ADDRESS_SANITIZER ? 1 : alignof(max_align_t)
};

typedef struct Block {
  struct Block *previous;
  size_t used, size;
  alignas(max_align_t) char data[];
} Block;

static Block *newest;

void out_of_memory(void) {
  fputs("wakec: error: out of memory\n", stderr);
  exit(EXIT_FAILURE);
}

void *allocate(size_t size) {
  size += -size % ALIGNMENT;
  if (!newest || newest->size - newest->used < size) {
    size_t room = size > BLOCK_SIZE ? size : BLOCK_SIZE;
    Block *block = calloc(1, sizeof *block + room);
    if (!block) out_of_memory();
    block->previous = newest;
    block->size = room;
    newest = block;
  }
  newest->used += size;
  return newest->data + newest->used - size;
}

void memory_release(void) {
  while (newest) {
    Block *previous = newest->previous;
    free(newest);
    newest = previous;
  }
}

char *copy_text(const char *text, size_t size) { return memcpy(allocate(size + 1), text, size); }

char *format_list(const char *pattern, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int size = vsnprintf(NULL, 0, pattern, again);
  va_end(again);
  if (size < 0) out_of_memory();
  char *text = allocate((size_t)size + 1);
  vsnprintf(text, (size_t)size + 1, pattern, arguments);
  return text;
}

char *format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char *text = format_list(pattern, arguments);
  va_end(arguments);
  return text;
}

/* An array is full when its count is a power of two, so a list needs no capacity field. */
void *list_grow(void *items, int count) {
  if (count & (count - 1)) return items;
  void *larger = allocate(sizeof(void *) * (count ? 2 * (size_t)count : 1));
  return count ? memcpy(larger, items, sizeof(void *) * (size_t)count) : larger;
}

void buffer_add(Buffer *buffer, const char *text, size_t size) {
  if (buffer->size + size >= buffer->room) {
    buffer->room = 2 * (buffer->size + size) + 1;
    char *larger = allocate(buffer->room);
    buffer->text = buffer->size ? memcpy(larger, buffer->text, buffer->size) : larger;
  }
  memcpy(buffer->text + buffer->size, text, size);
  buffer->size += size;
}

void buffer_add_text(Buffer *buffer, const char *text) { buffer_add(buffer, text, strlen(text)); }
