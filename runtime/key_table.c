/* The table of a `per` instance's keys: open addressing, and a list in the order first seen. */
#include <stdlib.h>
#include <xxhash.h>

#include "engine.h"

enum {
  MOST_KEYS = (1 << 28) - 1,
  KEYS_WORTH_SLABS = 4096,
  LEAST_ROOM = 16,
  SLOT_AND_TAG = sizeof(wake_key *) + 1,
  KEY_BYTES_WARMED = 48,
  /* Up to this size a table is kept sparse: then most lookups take one predictable probe. */
  SPARSE_SLOTS = 1 << 16
};

static uint8_t no_tags[1];

uint64_t wake_hash_memory(const void *data, size_t size, uint64_t seed) {
  return XXH3_64bits_withSeed(data, size, seed);
}

void wake_keys_init(wake_node *node) { node->keys.tags = no_tags; }

void wake_keys_free(wake_node *node) {
  free(node->keys.slots);
  free(node->keys.order.items);
  free(node->keys.dirty.items);
  wake_slabs_free(&node->keys);
}

static bool resize_list(wake_key_list *list, uint32_t room) {
  wake_key **items = reallocarray(list->items, room, sizeof(wake_key *));
  if (!items) return false;
  list->items = items;
  list->room = room;
  return true;
}

bool wake_key_list_append(wake_key_list *list, wake_key *key) {
  if (list->count == list->room && !resize_list(list, GREATER(list->room * 2, LEAST_ROOM)))
    return false;
  list->items[list->count++] = key;
  return true;
}

static void prefetch_slot(const wake_keys *keys, uint32_t hash) {
  __builtin_prefetch(&keys->tags[hash & keys->mask]);
  __builtin_prefetch(&keys->slots[hash & keys->mask]);
}

void wake_keys_warm(const wake_keys *keys, const uint32_t *hashes, size_t count) {
  for (size_t i = 0; i < count; i++) prefetch_slot(keys, hashes[i]);
  for (size_t i = 0; i < count; i++) {
    uint32_t index = hashes[i] & keys->mask;
    index = (index + (keys->tags[index] != wake_key_tag(hashes[i]))) & keys->mask;
    if (keys->tags[index] != wake_key_tag(hashes[i])) continue;
    __builtin_prefetch(keys->slots[index]);
    __builtin_prefetch((char *)keys->slots[index] + KEY_BYTES_WARMED - 1);
  }
}

static void link_key(wake_keys *keys, wake_key *key) {
  uint32_t index = key->hash & keys->mask;
  while (keys->tags[index]) index = (index + 1) & keys->mask;
  keys->tags[index] = wake_key_tag(key->hash);
  keys->slots[index] = key;
}

/* Moves up each later key that would otherwise be cut off from where its search starts. */
void wake_keys_unlink(wake_keys *keys, wake_key *key) {
  wake_key **slots = keys->slots;
  uint8_t *tags = keys->tags;
  uint32_t mask = keys->mask;
  uint32_t hole = key->hash & mask;
  while (slots[hole] != key) hole = (hole + 1) & mask;
  for (uint32_t index = (hole + 1) & mask; tags[index]; index = (index + 1) & mask) {
    if (((index - slots[index]->hash) & mask) < ((index - hole) & mask)) continue;
    slots[hole] = slots[index];
    tags[hole] = tags[index];
    hole = index;
  }
  tags[hole] = 0;
}

static uint32_t slots_for(uint32_t keys) {
  uint32_t least = keys < SPARSE_SLOTS / 8 ? keys * 8 : GREATER(keys * 2, SPARSE_SLOTS);
  return least <= LEAST_ROOM ? LEAST_ROOM : UINT32_C(1) << (32 - __builtin_clz(least - 1));
}

static bool rehash(wake_keys *keys, uint32_t count) {
  wake_key **slots = calloc(count, SLOT_AND_TAG);
  if (!slots) return false;
  wake_prefer_huge_pages(slots, (size_t)count * SLOT_AND_TAG);
  free(keys->slots);
  keys->slots = slots;
  keys->tags = (uint8_t *)(slots + count);
  keys->mask = count - 1;
  for (uint32_t i = 0; i < keys->order.count; i++) {
    wake_key *key = keys->order.items[i];
    if (i + 16 < keys->order.count && keys->order.items[i + 16])
      prefetch_slot(keys, keys->order.items[i + 16]->hash);
    if (key && key->status == WAKE_RUNNING) link_key(keys, key);
  }
  return true;
}

/* Once half of the keys have ended, closes their gaps and gives back what is no longer needed. */
void wake_keys_shrink(wake_keys *keys) {
  wake_key_list *order = &keys->order;
  if (keys->iterating || order->count < LEAST_ROOM || keys->live > order->count / 2) return;
  uint32_t count = 0;
  for (uint32_t i = 0; i < order->count; i++) {
    if (!order->items[i]) continue;
    order->items[i]->position = count & MOST_KEYS;
    order->items[count++] = order->items[i];
  }
  order->count = count;
  uint32_t roomy = GREATER(count, LEAST_ROOM) * 2;
  if (order->room > roomy * 2) resize_list(order, roomy);
  if (keys->mask >= slots_for(roomy)) rehash(keys, slots_for(roomy));
}

static wake_key *allocate_key(wake_node *node, size_t extent) {
  size_t alignment = GREATER(node->def->key_alignment, SLAB_GRAIN);
  size_t size = (node->def->key_size + extent + alignment - 1) & -alignment;
  bool is_ordinary = alignment <= _Alignof(max_align_t);
  bool in_slab = is_ordinary && size <= SLAB_LARGEST && node->keys.live >= KEYS_WORTH_SLABS;
  wake_key *key = in_slab       ? wake_slab_take(&node->keys, size)
                  : is_ordinary ? malloc(size)
                                : aligned_alloc(alignment, size);
  if (!key) return NULL;
  memset(key, 0, node->def->key_size);
  key->node = node;
  key->in_slab = in_slab;
  return key;
}

void wake_key_free(wake_key *key) {
  if (key->in_slab)
    wake_slab_give_back(&key->node->keys, key);
  else
    free(key);
}

wake_key *wake_key_create(wake_node *node, uint32_t hash, size_t extent) {
  wake_keys *keys = &node->keys;
  uint32_t slots = slots_for(keys->live + 1);
  bool has_room = keys->order.count < MOST_KEYS && (keys->mask + 1 >= slots || rehash(keys, slots));
  wake_key *key = has_room ? allocate_key(node, extent) : NULL;
  if (!key || !wake_key_list_append(&keys->order, key)) {
    if (key) wake_key_free(key);
    errno = ENOMEM;
    wake_fail(node, NULL, 0, "out of memory for a new key, with %u live", keys->live);
    WAKE_COUNT(node->refused, 1);
    return NULL;
  }
  key->hash = hash;
  key->position = (keys->order.count - 1) & MOST_KEYS;
  link_key(keys, key);
  keys->live++;
  return key;
}
