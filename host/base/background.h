/* A thread that takes items in order. A caller that gets too far ahead of it waits. */
#ifndef BASE_BACKGROUND_H
#define BASE_BACKGROUND_H

#include <glib.h>

typedef struct Background Background;

/* `work` is called with each item and with `data`. */
Background *background_new(GFunc work, void *data);
void background_give(Background *background, void *item);
/* Waits for the last item. Takes null. */
void background_free(Background *background);

/* Call before writing to a buffer that the other thread has read. Where the two cores share no
 * cache, each store would otherwise wait for its line, and two threads be slower than one. */
static inline void background_claim_ahead(const void *place, size_t size) {
    for (size_t offset = 0; offset < size; offset += 64)
        __builtin_prefetch((const char *)place + 2048 + offset, 1);
}

#endif
