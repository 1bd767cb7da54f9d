/* The last frame has no end, and goes on while the program shuts down or turns to another set.
 * Its length counts only if the program was killed in it, or the trace stops in one of its spans.
 */
#include "analyse/jobs/marked.h"

GArray *last_frame_boundaries(const JobTracker *tracker) {
    GArray *all = per_id_new(int64_t);
    for (Id id = 0; id < tracker->jobs->len; id++) {
        const MarkedJob *job = job_of(tracker, id);
        for (int own = 0; own < 2 && job && tracker->catalog->jobs[id].is_frame; own++) {
            int64_t *last = per_id(all, int64_t, own ? job->context : 0);
            *last = MAX(*last, job->last_end);
        }
    }
    return all;
}

bool last_frame_is_hung(const Machine *machine, const OpenInstance *open, GArray *boundaries) {
    const Catalog *catalog = machine->catalog;
    const Instance *frame = &open->instance;
    const ContextState *thread = &machine->contexts[frame->context];
    int64_t due = frame->release + frame->contract.deadline;
    if (*per_id(boundaries, int64_t, frame->context) > due)
        return false;
    bool is_in_span = thread->last_depth > open->depth;
    if (catalog_was_killed(catalog))
        return is_in_span || *per_id(boundaries, int64_t, 0) <= due;
    bool leads_to_exit = catalog_fact(catalog, FACT_IN_LAST_FRAME)
                             ? catalog_fact(catalog, FACT_EXITED)
                             : catalog_fact_of_end(catalog, FACT_EXITED);
    return is_in_span && thread->status.state != STATE_GONE && !leads_to_exit;
}
