#include "write/prefetch.h"

#include <string.h>

enum {
    CACHED_ENTRIES = 4096,
    LINE_SIZE = 64
};

typedef struct {
    Id ids[3 * PREFETCH_EVENTS];
    size_t count;
} Ids;

void prefetch_add(GArray *arrays, const Catalog *catalog, Prefetched array) {
    if (catalog->counts[array.list] > CACHED_ENTRIES)
        g_array_append_val(arrays, array);
}

static inline void note(Ids *list, Id id) {
    list->ids[list->count] = id;
    list->count += id && (!list->count || id != list->ids[list->count - 1]);
}

static inline void fetch(const char *bytes, size_t size) {
    for (size_t at = 0; at < size; at += LINE_SIZE)
        __builtin_prefetch(bytes + at);
    __builtin_prefetch(bytes + size - 1);
}

void prefetch_for(const GArray *arrays, const Catalog *catalog, const Event *events, size_t count) {
    __asm__ volatile(""); /* or gcc finds that this has no effect, and drops the call */
    Ids lists[LISTS];
    for (int list = 0; list < LISTS; list++)
        lists[list].count = 0;
    for (const Event *event = events; event < events + count; event++) {
        note(&lists[LIST_LANES], event->lane);
        note(&lists[event_shapes[event->kind].id], event->id);
        note(&lists[event_shapes[event->kind].other], event->other);
    }
    for (size_t i = 0; i < lists[LIST_LANES].count; i++)
        __builtin_prefetch(&catalog->lanes[lists[LIST_LANES].ids[i]]);
    for (size_t i = 0; i < lists[LIST_LANES].count; i++)
        note(&lists[LIST_CONTEXTS], catalog->lanes[lists[LIST_LANES].ids[i]].context);

    const Prefetched *first = (const Prefetched *)arrays->data;
    for (const Prefetched *array = first; array < first + arrays->len; array++)
        for (size_t i = 0; i < lists[array->list].count; i++)
            fetch((const char *)array->entries + array->stride * lists[array->list].ids[i],
                  array->size);
    for (const Prefetched *array = first; array < first + arrays->len; array++) {
        for (size_t i = 0; array->pointer != NO_POINTER && i < lists[array->list].count; i++) {
            const char *entry =
                (const char *)array->entries + array->stride * lists[array->list].ids[i];
            const char *target = NULL;
            memcpy(&target, entry + array->pointer, sizeof target);
            if (target)
                fetch(target, LINE_SIZE / 2);
        }
    }
}
