/* For tests on the mock processor. */
#ifndef LINK_DRAINED_H
#define LINK_DRAINED_H

#include "firmware/mock/mock.h"

/* Appends what one call yields, and returns how much. The output has no spare byte. */
static inline size_t drain_some(GByteArray *bytes, size_t size) {
    g_autofree uint8_t *out = g_malloc(size);
    size_t count = tks_drain(out, size);
    assert_in_range(count, 0, size);
    g_byte_array_append(bytes, out, (guint)count);
    return count;
}

static inline void drain_all(GByteArray *bytes, size_t size) {
    while (drain_some(bytes, size)) {
    }
}

#endif
