/* Hash tables from names to pointers, and fixed sets of words. */
#ifndef WAKEC_TABLE_H
#define WAKEC_TABLE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char *key; /* NULL in a free slot */
  void *value;
} TableSlot;

/* All zeros is the empty table. */
typedef struct {
  TableSlot *slots;
  size_t size, count;
} Table;

void *table_get(const Table *table, const char *key);

/* Returns NULL after adding `value`; or, if the key is taken, what it already stands for.
 * The key is not copied. */
void *table_add(Table *table, const char *key, const void *value);

/* Whether two texts are equal. NULL equals only NULL. */
bool same(const char *a, const char *b);

/* The position of `word` among `words`, which single spaces separate; -1 if it is not there. */
int word_index(const char *word, const char *words);
const char *first_word(const char *words);
bool is_one_of(const char *word, const char *words);

#endif
