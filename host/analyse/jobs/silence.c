/* For how long a periodic job that has stopped could have gone on. A task that ends by itself was
 * done with the job. A thread that the end of its process took with it was stuck until then. */
#include "analyse/jobs/marked.h"

static Id pacing_lane(const MarkedJob *job) {
    return job->has_release_marks ? job->release_lane : job->lane;
}

/* A process that exits records its figures first, on the thread that ends the others. */
void silence_take_summary(void *tracker, const Machine *machine, const Event *event) {
    MarkedJob *job = job_of(tracker, event->id);
    if (!job || !lanes_share_a_process(machine->catalog, pacing_lane(job), event->lane))
        return;
    Id lane = pacing_lane(job);
    job->summed_up_at = event->time;
    Arg misses;
    if (args_find(event->args, "misses", &misses) && misses.value)
        job->missed_by = event->time;
    if (lane != event->lane && machine->lanes[lane].is_scheduled &&
        machine->contexts[machine->catalog->lanes[lane].context].status.state != STATE_GONE)
        job->alive_at = event->time;
}

static bool is_outlived(const Machine *machine, Id lane, int64_t end) {
    for (Id other = 1; other < machine->lane_count; other++)
        if (machine->lanes[other].is_seen && machine->lanes[other].last_time > end + DYING_NS &&
            lanes_share_a_process(machine->catalog, lane, other))
            return true;
    return false;
}

int64_t silence_end(const Machine *machine, const MarkedJob *job, bool may_be_killed) {
    Id lane = pacing_lane(job);
    Id thread = machine->catalog->lanes[lane].context;
    const Status *status = &machine->contexts[thread ? thread : job->context].status;
    if (status->state != STATE_GONE)
        return thread ? MAX(machine->lanes[lane].last_time, job->alive_at) : machine->now;
    bool was_killed = thread && may_be_killed && job->summed_up_at < status->since - DYING_NS &&
                      job->last_end < status->since - DYING_NS &&
                      !is_outlived(machine, lane, status->since);
    return was_killed ? status->since : thread ? job->alive_at : NEVER;
}
