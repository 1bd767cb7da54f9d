/* Arrays with an entry for each id, which grow with zeroed entries as ids turn up. */
#ifndef BASE_PER_ID_H
#define BASE_PER_ID_H

#include <glib.h>
#include <stdint.h>

#define per_id_new(Type) g_array_new(FALSE, TRUE, sizeof(Type))
/* The pointer holds until a larger id is asked for. */
#define per_id(array, Type, id) ((Type *)per_id_entry(array, sizeof(Type), id))

static inline void *per_id_entry(GArray *array, size_t size, uint32_t id) {
    if (G_UNLIKELY(id >= array->len))
        g_array_set_size(array, id + 1);
    return array->data + size * id;
}

#endif
