/* The lane of each thread, whether the recorder or the kernel tells of it first. Once both are done
 * with a lane it passes to a new thread, so that memory follows the threads that are alive. */
#ifndef LINK_RECORD_ROSTER_H
#define LINK_RECORD_ROSTER_H

#include "base/id_map.h"
#include "write/tks.h"

typedef struct {
    Catalog *catalog;
    TksWriter *writer;
    IdMap lanes;
    GArray *holds;         /* by lane: one while it is in `lanes`, and one for each roster_hold() */
    GArray *ended, *spare; /* lanes that nothing holds: before the next flush, and after */
    bool is_watched;       /* the kernel tells of names and exits */
} Roster;

/* Both stay the caller's. */
Roster roster_new(Catalog *catalog, TksWriter *writer);
void roster_clear(Roster *roster);

Id roster_find(const Roster *roster, uint32_t pid, uint32_t tid); /* 0 if not known */
Id roster_add(Roster *roster, uint32_t pid, uint32_t tid);
/* Its number may now pass to another thread. */
void roster_forget(Roster *roster, Id lane);
/* Keeps the lane for its thread, even once that is forgotten. */
void roster_hold(Roster *roster, Id lane);
void roster_release(Roster *roster, Id lane);
/* Flushes the writer, after which the lanes of ended threads are spare. */
void roster_flush(Roster *roster);
/* Asks /proc, for when the kernel does not tell. */
void roster_refresh_name(const Roster *roster, Id lane);

static inline Context *roster_context(const Roster *roster, Id lane) {
    return &roster->catalog->contexts[roster->catalog->lanes[lane].context];
}

#endif
