/* What is kept of a job that has marks, between its events. */
#ifndef ANALYSE_JOBS_MARKED_H
#define ANALYSE_JOBS_MARKED_H

#include "analyse/jobs/inner.h"

#include <sys/queue.h>

typedef struct OpenInstance {
    TAILQ_ENTRY(OpenInstance) link;
    bool is_numbered;
    bool is_cut;    /* a gap has begun since its release, first at `cut_at` */
    uint32_t depth; /* of its context's spans, at its begin */
    Id release_lane;
    int64_t cut_at;
    Instance instance;
} OpenInstance;

struct MarkedJob {
    uint32_t series, open_count;
    TAILQ_HEAD(OpenInstances, OpenInstance) open; /* oldest first */
    bool has_release_marks, has_many_contexts, is_paused;
    bool is_alert; /* listed in the tracker's `alert` */
    bool is_own_open;
    Id id, context, lane, release_lane;
    int64_t next_number, last_end, release_spacing;
    uint64_t clock_losses; /* the tracker's, when the grid last allowed for them */
    MarkedJob *next_alert;
    Instance *first; /* held until it is known whether it should have had a release mark */
    Job stated;      /* from which `contract` was made */
    Contract contract;
    OpenInstance own; /* saves allocating, where one is open at a time */
    Grid grid;        /* with release marks, only whether and when the last one came */
    int64_t summed_up_at, missed_by, alive_at; /* see silence.c */
};

static inline MarkedJob *job_of(const JobTracker *tracker, Id id) {
    return *per_id(tracker->jobs, MarkedJob *, id);
}

static inline bool lanes_share_a_process(const Catalog *catalog, Id a, Id b) {
    return catalog->contexts[catalog->lanes[a].context].process ==
           catalog->contexts[catalog->lanes[b].context].process;
}

void silence_take_summary(void *tracker, const Machine *machine, const Event *event);
/* Whether the thread that set the job's pace has ended. */
bool silence_is_final(const Machine *machine, const MarkedJob *job);
/* NEVER if the job has ended with its task. The programs' ends may be null if the silence is final.
 */
int64_t silence_end(const Machine *machine, const MarkedJob *job, bool may_be_killed,
                    const int64_t *program_ends);

/* Returns whether a restated end was one from job_tracker_restate_periods(). */
bool marked_take_period(MarkedJob *job, int64_t period, const Event *event);

/* The last boundary of any set of frames: for each context, and at index 0 for them all. */
GArray *last_frame_boundaries(const JobTracker *tracker);
bool last_frame_is_hung(const Machine *machine, const OpenInstance *open, GArray *boundaries);

#endif
