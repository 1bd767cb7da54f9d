/* With many thousands of names or contexts, each event waits for memory several times in a row.
 * This asks for the entries that many events will need, all at once and before they are fed. */
#ifndef WRITE_PREFETCH_H
#define WRITE_PREFETCH_H

#include "trace/catalog.h"

enum {
    PREFETCH_EVENTS = 128,
    NO_POINTER = -1
};

/* An array with an entry for each id of the catalog's labels, contexts or lanes. */
typedef struct {
    List list;
    const void *entries;
    size_t stride, size; /* of an entry, and of the part at its start that is wanted */
    int pointer;         /* the offset of one that is followed, or NO_POINTER */
} Prefetched;

/* Passes over a list that is short enough to stay in the cache. */
void prefetch_add(GArray *arrays, const Catalog *catalog, Prefetched array);
/* Takes at most PREFETCH_EVENTS. */
void prefetch_for(const GArray *arrays, const Catalog *catalog, const Event *events, size_t count);

#endif
