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

/* Without switches, only the figures that it records last tell that a process has exited. */
bool silence_is_final(const Machine *machine, const MarkedJob *job) {
    Id lane = pacing_lane(job);
    Id thread = machine->catalog->lanes[lane].context;
    return thread && (machine->contexts[thread].status.state == STATE_GONE ||
                      (!machine->lanes[lane].is_scheduled &&
                       job->summed_up_at == machine->lanes[lane].last_time));
}

int64_t silence_end(const Machine *machine, const MarkedJob *job, bool may_be_killed,
                    const int64_t *program_ends) {
    Id lane = pacing_lane(job);
    Id thread = machine->catalog->lanes[lane].context;
    const Status *status = &machine->contexts[thread ? thread : job->context].status;
    if (!thread)
        return status->state == STATE_GONE ? NEVER : program_ends[lane];
    if (!silence_is_final(machine, job))
        return MAX(machine->lanes[lane].last_time, job->alive_at);
    bool was_killed = may_be_killed && status->state == STATE_GONE &&
                      MAX(job->summed_up_at, job->last_end) < status->since - DYING_NS &&
                      (!program_ends || program_ends[lane] <= status->since + DYING_NS);
    return was_killed ? status->since : job->alive_at;
}
