#include "base/id_map.h"

#include <glib.h>

/* Smaller maps are kept nearly empty, since each collision is a branch that cannot be predicted. */
enum {
    SPARSE_SIZE = 32768
};

static G_NO_INLINE void grow(IdMap *map) {
    IdMap old = *map;
    map->size = MAX(old.size * 2, 16);
    map->slots = g_new0(IdMapSlot, map->size);
    for (size_t i = 0; i < old.size; i++)
        if (old.slots[i].id)
            *id_map_slot(map, old.slots[i].key) = old.slots[i];
    g_free(old.slots);
}

/* Moves later slots back, so that no search stops early at the freed one. */
static void remove_slot(IdMap *map, size_t hole) {
    size_t mask = map->size - 1;
    for (size_t at = (hole + 1) & mask; map->slots[at].id; at = (at + 1) & mask) {
        if (((at - id_map_home(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].id = 0;
    map->count--;
}

uint32_t id_map_set(IdMap *map, uint64_t key, uint32_t id) {
    if (G_UNLIKELY(map->count * (map->size < SPARSE_SIZE ? 8 : 2) >= map->size))
        grow(map);
    IdMapSlot *slot = id_map_slot(map, key);
    uint32_t former = slot->id;
    if (id) {
        map->count += !former;
        *slot = (IdMapSlot){key, id};
    } else if (former) {
        remove_slot(map, (size_t)(slot - map->slots));
    }
    return former;
}

IdMap id_map_copy(const IdMap *map) {
    return (IdMap){g_memdup2(map->slots, map->size * sizeof *map->slots), map->size, map->count};
}

void id_map_clear(IdMap *map) {
    g_free(map->slots);
    *map = (IdMap){0};
}
