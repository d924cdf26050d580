/* Open addressing with linear probing, at most half full. */
#include "table.h"

#include <stdint.h>
#include <string.h>

#include "memory.h"

/* FNV-1a, with the high half folded into the bits that pick a slot. */
static size_t hash(const char *key) {
  uint64_t sum = UINT64_C(14695981039346656037);
  for (; *key; key++) sum = (sum ^ (unsigned char)*key) * UINT64_C(1099511628211);
  return (size_t)(sum ^ sum >> 32);
}

static TableSlot *find_slot(const Table *table, const char *key) {
  for (size_t i = hash(key);; i++) {
    TableSlot *slot = &table->slots[i & (table->size - 1)];
    if (!slot->key || same(slot->key, key)) return slot;
  }
}

static void grow(Table *table) {
  Table old = *table;
  table->size = old.size ? 2 * old.size : 8;
  table->slots = NEW_ARRAY(TableSlot, table->size);
  for (size_t i = 0; i < old.size; i++)
    if (old.slots[i].key) *find_slot(table, old.slots[i].key) = old.slots[i];
}

void *table_get(const Table *table, const char *key) {
  return table->size ? find_slot(table, key)->value : NULL;
}

void *table_add(Table *table, const char *key, const void *value) {
  if (2 * table->count >= table->size) grow(table);
  TableSlot *slot = find_slot(table, key);
  if (slot->key) return slot->value;
  *slot = (TableSlot){key, (void *)value};
  table->count++;
  return NULL;
}

bool same(const char *a, const char *b) { return a && b ? strcmp(a, b) == 0 : a == b; }

int word_index(const char *word, const char *words) {
  for (int index = 0; *words; index++) {
    const char *rest = word;
    for (; *rest && *rest == *words && *words != ' '; words++) rest++;
    if (!*rest && (!*words || *words == ' ')) return index;
    while (*words && *words++ != ' ') continue;
  }
  return -1;
}

const char *first_word(const char *words) { return copy_text(words, strcspn(words, " ")); }

bool is_one_of(const char *word, const char *words) { return word_index(word, words) >= 0; }
