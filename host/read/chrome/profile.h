/* The samples of V8's profiler, which travel in the arguments of P events. */
#ifndef READ_CHROME_PROFILE_H
#define READ_CHROME_PROFILE_H

#include "base/id_map.h"
#include "read/sorter.h"
#include "trace/catalog.h"

typedef struct {
    Id lane;             /* of the thread that is sampled */
    int64_t start, time; /* no sample is put before the start */
    IdMap calls;         /* node -> call */
} Profile;

/* Adds the nodes of a ProfileChunk event, and a derived event for each of its samples. */
void profile_add_chunk(Profile *profile, const uint8_t *args, Catalog *catalog, Sorter *sorter);

#endif
