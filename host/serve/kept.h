/* Collects the tracks that cannot be replayed from a checkpoint: jobs, asynchronous spans and
 * heaps. They are gathered once, as the trace is indexed. */
#ifndef SERVE_KEPT_H
#define SERVE_KEPT_H

#include "analyse/jobs/tracker.h"
#include "serve/plotter.h"

/* What holds for a whole track of jobs. */
typedef struct {
    TrackKey key; /* 0 in an entry that is not used */
    Instance last;
    bool has_many_contexts, is_worst_a_skip;
    Id context;
    int64_t misses;
    int64_t worst_miss_at, worst_miss_ns;
} JobTrack;

typedef struct {
    Plotter *plotter;
    JobTracker *tracker;
    GArray *jobs; /* JobTrack, by series */
    void *heaps;
    IdMap series_of; /* key -> series + 1 */
} KeptTracks;

/* Observes the machine. The budgets may be null. */
KeptTracks *kept_tracks_new(Machine *machine, Plotter *plotter, const Budgets *budgets);
/* Call it after machine_finish(). */
void kept_tracks_finish(KeptTracks *kept, const Machine *machine);
void kept_tracks_free(KeptTracks *kept);

/* Null for an entry that is not used, or a task that turned out to be no job. */
const JobTrack *kept_job(const KeptTracks *kept, guint series);
const JobTrack *kept_job_with_key(const KeptTracks *kept, TrackKey key);

/* The instance behind a piece of a job's track and the matching one of its TRACK_JOB_START. */
Instance kept_instance(const JobTrack *track, const Piece *job, const Piece *start);

#endif
