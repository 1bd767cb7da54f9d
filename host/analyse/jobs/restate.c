/* Carries the state of marked jobs into a part of the trace. */
#include "analyse/jobs/marked.h"

static void restate_instance(const OpenInstance *open, int64_t time, Id lane, Batch *batch) {
    const Instance *instance = &open->instance;
    Event mark = {.time = time,
                  .value = open->is_numbered ? instance->number + 1 : 0,
                  .id = instance->job,
                  .lane = lane,
                  .kind = EVENT_JOB_RELEASE,
                  .flags = EVENT_RESTATED};
    batch_add_copy(batch, &mark);
    mark.kind = EVENT_JOB_BEGIN;
    mark.other = instance->context;
    if (instance->begin != NOT_BEGUN)
        batch_add_copy(batch, &mark);
}

void job_tracker_restate(const JobTracker *tracker, const Machine *machine, int64_t time,
                         Batch *batch) {
    for (Id id = 1; id < tracker->jobs->len; id++) {
        const MarkedJob *job = job_of(tracker, id);
        if (!job)
            continue;
        Id lane = machine->lanes[job->lane].is_open ? job->lane : job->release_lane;
        if (job->has_release_marks && machine->lanes[lane].is_open)
            for (const OpenInstance *open = TAILQ_FIRST(&job->open); open;
                 open = TAILQ_NEXT(open, link))
                restate_instance(open, time, lane, batch);
    }
}

void job_tracker_restate_periods(const JobTracker *tracker, const Machine *machine, int64_t time,
                                 Batch *batch) {
    g_autoptr(GByteArray) args = g_byte_array_new();
    for (Id id = 1; id < tracker->jobs->len; id++) {
        const MarkedJob *job = job_of(tracker, id);
        if (!job || !job->grid.is_set || job->grid.has_lapsed || job->has_release_marks ||
            job->last_end == NEVER || !machine->lanes[job->lane].is_open ||
            (!job->open_count && time - job->last_end > 2 * job->contract.period))
            continue;
        args_reset(args);
        args_add_integer(args, "period_ns", ARG_INT, job->contract.period);
        args_add_integer(args, "released_ns_ago", ARG_INT, time - job->grid.last_release);
        args_add_integer(args, "ended_ns_ago", ARG_INT, time - job->last_end);
        Event *event = batch_add(batch, EVENT_JOB_END, time, job->lane, id);
        event->flags = EVENT_RESTATED;
        event->args = batch_keep_args(batch, args->data);
    }
}

bool marked_take_period(MarkedJob *job, int64_t period, const Event *event) {
    Arg stated, released, ended;
    if (!args_find(event->args, "period_ns", &stated) ||
        !args_find(event->args, "released_ns_ago", &released) ||
        !args_find(event->args, "ended_ns_ago", &ended))
        return false;
    if (stated.value != period) /* a budgets file has replaced it */
        return true;
    job->grid =
        (Grid){.is_set = true, .last_release = event->time - CLAMP(released.value, 0, event->time)};
    job->last_end = event->time - CLAMP(ended.value, 0, event->time);
    return true;
}
