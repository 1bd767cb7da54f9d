/* The lane of each thread, whether the recorder or the kernel tells of it first. */
#ifndef LINK_RECORD_THREADS_H
#define LINK_RECORD_THREADS_H

#include "base/id_map.h"
#include "trace/catalog.h"

typedef struct {
    Catalog *catalog;
    IdMap lanes;
    bool is_watched; /* the kernel tells of names and exits */
} Threads;

Id threads_find(const Threads *threads, uint32_t pid, uint32_t tid); /* 0 if not known */
Id threads_add(Threads *threads, uint32_t pid, uint32_t tid);
/* Its number may now pass to another thread. */
void threads_forget(Threads *threads, Id lane);
/* Asks /proc, for when the kernel does not tell. */
void threads_refresh_name(const Threads *threads, Id lane);

static inline Context *threads_context(const Threads *threads, Id lane) {
    return &threads->catalog->contexts[threads->catalog->lanes[lane].context];
}

#endif
