/* A map from 64-bit keys to non-zero 32-bit ids, for look-ups made once per event, where
 * GHashTable's calls through pointers would dominate. A zeroed map is empty. */
#ifndef BASE_ID_MAP_H
#define BASE_ID_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint32_t id; /* 0 in a free slot */
} IdMapSlot;

typedef struct {
    IdMapSlot *slots;
    size_t size; /* a power of two, or 0 */
    size_t count;
} IdMap;

static inline size_t id_map_home(const IdMap *map, uint64_t key) {
    return (size_t)(((key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15)) >> 32) & (map->size - 1);
}

/* The slot that holds the key, or the free one where it belongs. */
static inline IdMapSlot *id_map_slot(const IdMap *map, uint64_t key) {
    size_t at = id_map_home(map, key);
    while (map->slots[at].id && map->slots[at].key != key)
        at = (at + 1) & (map->size - 1);
    return &map->slots[at];
}

/* 0 when the key is absent. */
static inline uint32_t id_map_get(const IdMap *map, uint64_t key) {
    return map->size ? id_map_slot(map, key)->id : 0;
}

/* Folds a value into a key, for keys made of more than 64 bits. Start from 0. */
static inline uint64_t id_map_mix(uint64_t key, uint64_t value) {
    key = (key ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return key ^ key >> 29;
}

/* An id of 0 removes the key. Returns the id that it had. */
uint32_t id_map_set(IdMap *map, uint64_t key, uint32_t id);
IdMap id_map_copy(const IdMap *map);
void id_map_clear(IdMap *map);

#endif
