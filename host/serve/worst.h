/* The instances that a person should look at first. */
#ifndef SERVE_WORST_H
#define SERVE_WORST_H

#include "serve/kept.h"
#include "table/document.h"

typedef struct {
    const char *kind, *family, *name;
    int64_t at, ns, median, count, misses;
    double weight; /* orders those of one kind */
} Worst;

/* The worst miss of each job, latest first, and then the longest instances by the report, which
 * may be null. The names last as long as the report and the catalog. */
GArray *worst_list(const Document *report, const KeptTracks *kept, const Catalog *catalog);

#endif
