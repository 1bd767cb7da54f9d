#include "read/name_map.h"

enum {
    FIRST_SIZE = 256, /* sparse, so that the first slot tried is nearly always the one */
    KEYS_BLOCK_SIZE = 4096
};

static void grow(NameMap *map) {
    NameMap old = *map;
    map->size = MAX(old.size * 2, FIRST_SIZE);
    map->slots = g_new0(NameSlot, map->size);
    for (size_t i = 0; i < old.size; i++)
        if (old.slots[i].id)
            *name_map_slot(map, &old.slots[i]) = old.slots[i];
    g_free(old.slots);
    if (!map->keys)
        map->keys = g_string_chunk_new(KEYS_BLOCK_SIZE);
}

const char *name_map_set(NameMap *map, Text name, uint32_t id) {
    if (map->count * 2 >= map->size)
        grow(map);
    NameSlot key = name_key(name);
    NameSlot *slot = name_map_slot(map, &key);
    if (!slot->id) {
        *slot = key;
        slot->text = g_string_chunk_insert_len(map->keys, name.text, (gssize)name.size);
        map->count++;
    }
    slot->id = id;
    return slot->text;
}

void name_map_clear(NameMap *map) {
    g_free(map->slots);
    if (map->keys)
        g_string_chunk_free(map->keys);
    *map = (NameMap){0};
}
