/* A map from runs of bytes to non-zero ids, for the several look-ups on each line of a text
 * trace. GHashTable would need each key copied and terminated first. A zeroed map is empty. */
#ifndef READ_NAME_MAP_H
#define READ_NAME_MAP_H

#include "read/text_input.h"

#include <string.h>

typedef struct {
    uint64_t head, tail; /* with the size, these are the whole of a key of up to 16 bytes */
    const char *text;
    uint32_t size;
    uint32_t id; /* 0 in a free slot */
} NameSlot;

typedef struct {
    NameSlot *slots;
    size_t size; /* a power of two, or 0 */
    size_t count;
    GStringChunk *keys;
} NameMap;

static inline uint64_t name_bytes(const char *at, size_t size) {
    uint64_t word = 0;
    memcpy(&word, at, size);
    return word;
}

static inline uint64_t name_mix(uint64_t hash, uint64_t word) {
    __extension__ unsigned __int128 product =
        (unsigned __int128)(hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

__attribute__((always_inline)) static inline NameSlot name_key(Text name) {
    NameSlot key = {.text = name.text, .size = (uint32_t)name.size};
    if (name.size >= 8) {
        key.head = name_bytes(name.text, 8);
        key.tail = name_bytes(name.text + name.size - 8, 8);
    } else if (name.size >= 4) {
        key.head = name_bytes(name.text, 4);
        key.tail = name_bytes(name.text + name.size - 4, 4);
    } else if (name.size) {
        key.head = name_bytes(name.text, 1) | name_bytes(name.text + name.size / 2, 1) << 8;
        key.tail = name_bytes(name.text + name.size - 1, 1);
    }
    return key;
}

__attribute__((always_inline)) static inline uint64_t name_hash(const NameSlot *key) {
    uint64_t hash = name_mix(key->size, key->head);
    for (size_t at = 8; at + 8 < key->size; at += 8)
        hash = name_mix(hash, name_bytes(key->text + at, 8));
    return name_mix(hash, key->tail);
}

/* The slot that holds the key, or the free one where it belongs. */
__attribute__((always_inline)) static inline NameSlot *name_map_slot(const NameMap *map,
                                                                     const NameSlot *key) {
    for (size_t at = name_hash(key);; at++) {
        NameSlot *slot = &map->slots[at & (map->size - 1)];
        if ((slot->head == key->head && slot->tail == key->tail && slot->size == key->size &&
             (key->size <= 16 || memcmp(slot->text, key->text, key->size) == 0)) ||
            !slot->id)
            return slot;
    }
}

/* 0 when the name is absent. */
__attribute__((always_inline)) static inline uint32_t name_map_get(const NameMap *map, Text name) {
    NameSlot key = name_key(name);
    return map->size ? name_map_slot(map, &key)->id : 0;
}

/* Returns the map's own copy of the name, which has a terminator. */
const char *name_map_set(NameMap *map, Text name, uint32_t id);
void name_map_clear(NameMap *map);

#endif
