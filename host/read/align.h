/* Puts the clocks of several files on one time line. */
#ifndef READ_ALIGN_H
#define READ_ALIGN_H

#include "read/native/clock_fit.h"
#include "trace/catalog.h"
#include "trace/source.h"

#include <math.h>

/* A file's time t becomes t + offset + drift * (t - origin). Zeroed, it changes nothing. */
typedef struct {
    int64_t offset, origin;
    double drift;
    int64_t error; /* of a fit; -1 if not known */
} Alignment;

static inline int64_t alignment_apply(const Alignment *alignment, int64_t time) {
    time += alignment->offset + llround(alignment->drift * (double)(time - alignment->origin));
    return CLAMP(time, -TIME_LIMIT, TIME_LIMIT);
}

/* A time that is not after any which becomes `time` or later. */
int64_t alignment_undo(const Alignment *alignment, int64_t time);
/* For people to read; the caller frees it. */
char *alignment_describe(const Alignment *alignment, bool is_fitted);

/* Where one file has the events that are to line up. */
typedef struct {
    const char *file;
    GArray *points; /* SyncPoint */
    int64_t origin;
    uint32_t unnumbered;
} SyncMarks;

/* Reads the source to its end for the marks, interrupts and flows of that name. */
SyncMarks sync_marks_find(const char *file, Source *source, Catalog *catalog, const char *name);
/* Aligns each file to the first. */
bool alignments_fit(const SyncMarks *marks, size_t count, const char *name, Alignment *alignments,
                    GError **error);

#endif
