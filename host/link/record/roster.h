/* The lane of each thread, whether the recorder or the kernel tells of it first. */
#ifndef LINK_RECORD_ROSTER_H
#define LINK_RECORD_ROSTER_H

#include "base/id_map.h"
#include "trace/catalog.h"

typedef struct {
    Catalog *catalog;
    IdMap lanes;
    bool is_watched; /* the kernel tells of names and exits */
} Roster;

Id roster_find(const Roster *roster, uint32_t pid, uint32_t tid); /* 0 if not known */
Id roster_add(Roster *roster, uint32_t pid, uint32_t tid);
/* Its number may now pass to another thread. */
void roster_forget(Roster *roster, Id lane);
/* Asks /proc, for when the kernel does not tell. */
void roster_refresh_name(const Roster *roster, Id lane);

static inline Context *roster_context(const Roster *roster, Id lane) {
    return &roster->catalog->contexts[roster->catalog->lanes[lane].context];
}

#endif
