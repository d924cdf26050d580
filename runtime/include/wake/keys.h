/* The states of a `per` instance: a hash table whose lookup is inlined. */
#ifndef WAKE_KEYS_H
#define WAKE_KEYS_H

#include <wake/node.h>

/* The start of each key's Self. What the key borrows is stored after the Self. */
typedef struct wake_key {
  wake_node *node;
  uint32_t hash;
  uint32_t status : 2; /* a wake_status */
  uint32_t dirty : 1;
  uint32_t in_slab : 1;
  uint32_t position : 28; /* in wake_keys.order */
} wake_key;

/* Each slot has a tag: 0 if it is free, else seven bits of its key's hash. Tags are small enough to
 * stay in the cache, so a search waits for memory only for the key that it finds. */
WAKE_INLINE uint8_t wake_key_tag(uint32_t hash) { return (uint8_t)(hash >> 25 | 0x80); }

/* Lookups in a large table wait for memory one after the other. So before a batch of queued events,
 * its keys are fetched side by side. */
#define WAKE_WARMED_KEYS 64
WAKE_INLINE bool wake_keys_need_warming(const wake_keys *keys, size_t index) {
  return WAKE_UNLIKELY(keys->live > 16384) && index % WAKE_WARMED_KEYS == 0;
}
WAKE_API void wake_keys_warm(const wake_keys *keys, const uint32_t *hashes, size_t count);

/* A zeroed Self with `extent` more bytes, or NULL if the instance has failed for want of memory. */
WAKE_API wake_key *wake_key_create(wake_node *node, uint32_t hash, size_t extent);
/* Runs `on start`. False if the key has ended already, and may be gone. */
WAKE_API bool wake_key_start(wake_key *key);
WAKE_API void wake_key_complete(wake_key *key);
WAKE_API void wake_key_settle(wake_key *key);
WAKE_API void wake_key_mark_dirty(wake_key *key);

/* Calls deliver(self, event) for every live key, first seen first. */
WAKE_API void wake_keys_broadcast(wake_node *node, void (*deliver)(void *self, const void *event),
                                  const void *event);

WAKE_INLINE void wake_key_touch(wake_key *key) {
  if (!key->dirty) wake_key_mark_dirty(key);
}

/* Follows a body that may have called complete() or fail(). The key may be gone afterwards. */
WAKE_INLINE void wake_key_handled(wake_key *key) {
  if (WAKE_UNLIKELY(key->status != WAKE_RUNNING)) wake_key_settle(key);
}

/* Hashes take a secret seed, or the hash so far, so that nobody can choose keys that collide. */
WAKE_API uint64_t wake_hash_memory(const void *data, size_t size, uint64_t seed)
    __attribute__((pure));

#ifdef __SIZEOF_INT128__
WAKE_INLINE uint64_t wake_fold_product(uint64_t a, uint64_t b) {
  __extension__ unsigned __int128 product = (unsigned __int128)a * b;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}
#endif

WAKE_INLINE uint64_t wake_hash_plain(const void *data, size_t size, uint64_t seed) {
#ifdef __SIZEOF_INT128__
  if (size <= sizeof(uint64_t)) {
    uint64_t word = 0;
    memcpy(&word, data, size);
    return wake_fold_product(wake_fold_product(word ^ seed, 0x9E3779B97F4A7C15U),
                             0xD6E8FEB86659FD93U);
  }
#endif
  return wake_hash_memory(data, size, seed);
}

/* Up to 16 bytes as two words, which with the size tell them apart. Most keys are this short, and
 * are hashed and compared without a call, and with one branch on their size. */
typedef struct {
  uint64_t front, back;
} wake_short_key;

WAKE_INLINE uint64_t wake_two_quads(const char *first, const char *second) {
  uint32_t high;
  uint32_t low;
  memcpy(&high, first, sizeof high);
  memcpy(&low, second, sizeof low);
  return (uint64_t)high << 32 | low;
}

WAKE_INLINE wake_short_key wake_read_short(const char *data, size_t size) {
  __asm__("" : "+r"(data), "+r"(size)); /* as in wake_copy() */
  const unsigned char *bytes = (const unsigned char *)data;
  wake_short_key key = {0, 0};
  if (size >= 4) {
    size_t step = size / 8 * 4;
    key.front = wake_two_quads(data, data + step);
    key.back = wake_two_quads(data + size - 4, data + size - 4 - step);
  } else if (size) {
    key.front = (uint64_t)bytes[0] << 16 | (uint64_t)bytes[size / 2] << 8 | bytes[size - 1];
  }
  return key;
}

WAKE_INLINE uint64_t wake_hash_bytes(const wake_bytes *bytes, uint64_t seed) {
#ifdef __SIZEOF_INT128__
  if (bytes->size <= sizeof(wake_short_key)) {
    wake_short_key key = wake_read_short(bytes->data, bytes->size);
    uint64_t mixed = wake_fold_product(key.front ^ seed, key.back ^ seed * 0x9E3779B97F4A7C15U);
    return wake_fold_product(mixed ^ bytes->size, 0xD6E8FEB86659FD93U);
  }
#endif
  return wake_hash_memory(bytes->data, bytes->size, seed);
}

WAKE_INLINE uint64_t wake_hash_string(const char *const *string, uint64_t seed) {
  wake_bytes bytes = wake_str(*string);
  return wake_hash_bytes(&bytes, seed);
}

WAKE_INLINE bool wake_equal_bytes(const wake_bytes *a, const wake_bytes *b) {
  if (a->size != b->size) return false;
  if (b->size > sizeof(wake_short_key)) return memcmp(a->data, b->data, b->size) == 0;
  wake_short_key left = wake_read_short(a->data, b->size);
  wake_short_key right = wake_read_short(b->data, b->size);
  return !((left.front ^ right.front) | (left.back ^ right.back));
}

WAKE_INLINE bool wake_equal_string(const char *const *a, const char *const *b) {
  return wake_bytes_eq(wake_str(*a), wake_str(*b));
}

/* A key of a C type is its bytes, so its padding must not count. */
#if __has_builtin(__builtin_clear_padding)
#define WAKE_CLEAR_PADDING(value) __builtin_clear_padding(&(value))
#else
#define WAKE_CLEAR_PADDING(value)                                                         \
  _Static_assert(__builtin_classify_type(value) < 12 || _Alignof(__typeof__(value)) == 1, \
                 "this compiler cannot key on a C struct, which may have padding: "       \
                 "declare it as an event")
#endif

#define WAKE_HASH_PLAIN(value, seed)                       \
  __extension__({                                          \
    __auto_type wake_plain = (value);                      \
    WAKE_CLEAR_PADDING(wake_plain);                        \
    wake_hash_plain(&wake_plain, sizeof wake_plain, seed); \
  })

#define WAKE_EQUAL_PLAIN(a, b)                              \
  __extension__({                                           \
    __auto_type wake_left = (a);                            \
    __auto_type wake_right = (b);                           \
    WAKE_CLEAR_PADDING(wake_left);                          \
    WAKE_CLEAR_PADDING(wake_right);                         \
    memcmp(&wake_left, &wake_right, sizeof wake_left) == 0; \
  })

#endif
