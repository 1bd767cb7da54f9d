/* Pairs the release, begin and end marks of jobs: by number where they have one, else in order. */
#include "analyse/jobs/inner.h"

/* With more releases waiting than this, the newest only count as skipped. */
enum {
    BACKLOG_LIMIT = 4096
};

typedef struct {
    GList link;
    Instance instance;
    bool is_numbered;
    bool is_cut; /* a gap has begun since its release, first at `cut_at` */
    int64_t cut_at;
} OpenInstance;

/* One job, while an event is applied to it. */
typedef struct {
    JobTracker *tracker;
    const Machine *machine;
    Id id;
    MarkedJob *job;
} Marking;

static inline __attribute__((always_inline)) Marking marking_of(JobTracker *tracker,
                                                                const Machine *machine, Id id) {
    MarkedJob *job = per_id(tracker->jobs, MarkedJob, id);
    if (!job->series)
        *job = (MarkedJob){.series = ++tracker->series_count, .last_end = NEVER};
    job->grid.is_set &= job->clock_losses == tracker->clock_losses;
    job->clock_losses = tracker->clock_losses;
    return (Marking){tracker, machine, id, job};
}

static void tell(const Marking *at, const Instance *instance) {
    instance_tell(at->tracker, at->machine, instance);
}

/* A reader may fill in a contract late, but the budgets are searched only once. */
static Contract contract_of(const Marking *at) {
    const Catalog *catalog = at->tracker->catalog;
    const Job *stated = &catalog->jobs[at->id];
    MarkedJob *job = at->job;
    if (stated->label != job->stated.label || stated->period != job->stated.period ||
        stated->deadline != job->stated.deadline || stated->budget != job->stated.budget) {
        job->stated = *stated;
        job->contract = job_contract(catalog, at->tracker->budgets, at->id);
    }
    return job->contract;
}

static void set_up(const Marking *at, Instance *instance, int64_t mark, int64_t release) {
    static const Instance blank = {.count = 1, .begin = NOT_BEGUN};
    MarkedJob *job = at->job;
    *instance = blank;
    instance->job = at->id;
    instance->series = job->series;
    instance->context = job->context;
    instance->lane = job->lane;
    instance->number = mark > 0 ? MIN(mark, TIME_LIMIT) - 1 : job->next_number;
    instance->release = release;
    instance->end = at->machine->now;
    instance->free_at = job->last_end;
    instance->contract = contract_of(at);
    instance->follows_pause = job->is_paused;
    job->is_paused = false;
    job->next_number = instance->number + 1;
}

static OpenInstance *open_instance(const Marking *at, int64_t mark, int64_t release) {
    MarkedJob *job = at->job;
    OpenInstance *open = job->spare ? g_steal_pointer(&job->spare) : g_new(OpenInstance, 1);
    open->link = (GList){.data = open};
    set_up(at, &open->instance, mark, release);
    open->is_numbered = mark > 0;
    open->is_cut = at->machine->open_gaps != 0;
    open->cut_at = at->machine->now;
    g_queue_push_tail_link(&job->open, &open->link);
    return open;
}

static void let_go_of_first(const Marking *at) {
    if (at->job->is_holding && at->job->has_release_marks)
        at->job->first.fate = FATE_NO_RELEASE;
    if (at->job->is_holding)
        tell(at, &at->job->first);
    at->job->is_holding = false;
}

static void discard(MarkedJob *job, OpenInstance *open) {
    g_queue_unlink(&job->open, &open->link);
    if (job->spare)
        g_free(open);
    else
        job->spare = open;
}

static void give_up(const Marking *at, OpenInstance *open, Fate fate, int64_t end) {
    Instance *instance = &open->instance;
    instance->fate = open->is_cut ? FATE_LOST : fate;
    instance->end = MAX(open->is_cut ? open->cut_at : end, instance->release);
    instance->usage = (Usage){0};
    instance->is_stuck = worker_of(at->tracker, instance->context)->is_stuck;
    if (instance->begin == NOT_BEGUN) {
        instance->context = at->job->context;
        instance->lane = at->job->lane;
        instance->free_at = at->job->last_end;
    }
    tell(at, instance);
    discard(at->job, open);
}

/* Without numbers, marks pair across a gap only if no other release can have fallen in it. */
static bool is_sure_of(const Marking *at, const OpenInstance *open) {
    int64_t period = open->instance.contract.period;
    return open->is_numbered ||
           (at->job->open.length == 1 &&
            at->machine->now - open->instance.release < period - period / REST_DIVISOR);
}

/* A flag or binary semaphore merges the releases that come during an overrun. That shows when the
 * job rests although some are waiting. */
static bool has_rested(const Marking *at) {
    const MarkedJob *job = at->job;
    const Status *status = &at->machine->contexts[job->context].status;
    if (job->last_end < job->last_release || status->state == STATE_READY)
        return false;
    if (status->state == STATE_BLOCKED)
        return at->tracker->catalog->objects[status->object].kind != OBJECT_MUTEX;
    return at->machine->now - job->last_end > job->release_spacing / REST_DIVISOR;
}

static void take_release(const Marking *at, const Event *event) {
    MarkedJob *job = at->job;
    bool is_first = !job->has_release_marks;
    job->has_release_marks = true;
    let_go_of_first(at);
    for (GList *link = job->open.head; is_first && link; link = link->next)
        ((OpenInstance *)link->data)->instance.fate = FATE_NO_RELEASE;
    for (OpenInstance *oldest; (oldest = g_queue_peek_head(&job->open));) {
        if (oldest->is_numbered || oldest->instance.begin != NOT_BEGUN ||
            !(oldest->is_cut || (!job->has_many_contexts && has_rested(at))))
            break;
        give_up(at, oldest, FATE_SKIPPED, event->time);
    }
    job->release_spacing = is_first ? 0 : event->time - job->last_release;
    job->last_release = event->time;
    job->release_lane = event->lane;
    OpenInstance *open = open_instance(at, event->value, event->time);
    if (job->open.length > BACKLOG_LIMIT)
        give_up(at, open, FATE_SKIPPED, event->time);
}

static OpenInstance *open_unreleased(const Marking *at, const Event *event, Id context) {
    MarkedJob *job = at->job;
    const Catalog *catalog = at->tracker->catalog;
    int64_t period = contract_of(at).period;
    bool is_implied = period && !job->has_release_marks && !catalog->jobs[at->id].is_frame;
    int64_t release = event->time;
    int64_t skipped = 0;
    if (is_implied) {
        const Worker *worker = worker_of(at->tracker, context);
        release = grid_release(&job->grid, period, job->last_end,
                               worker->woken_at ? worker->woken_at : NEVER, event->time, &skipped);
    }
    if (skipped) {
        Instance instance;
        set_up(at, &instance, 0, release - skipped * period);
        instance.fate = FATE_SKIPPED;
        instance.is_implied = true;
        instance.count = skipped;
        job->next_number += skipped - 1;
        tell(at, &instance);
    }
    OpenInstance *open = open_instance(at, event->value, release);
    open->instance.is_implied = is_implied;
    bool may_be_lost = event->value && at->machine->gap_edges && job->last_end == NEVER;
    open->instance.fate = job->has_release_marks || may_be_lost ? FATE_NO_RELEASE : FATE_DONE;
    return open;
}

/* Finds the instance that begins, and gives up those that it shows will never finish. */
static OpenInstance *find_beginner(const Marking *at, const Event *event, Id context) {
    for (GList *link = at->job->open.head; link;) {
        OpenInstance *open = link->data;
        bool has_begun = open->instance.begin != NOT_BEGUN;
        link = link->next;
        if (!has_begun &&
            (!event->value || !open->is_numbered || open->instance.number + 1 == event->value))
            return open;
        if (has_begun ? open->instance.context == context && (!open->is_numbered || open->is_cut)
                      : !at->job->has_many_contexts && open->instance.number < event->value)
            give_up(at, open, has_begun ? FATE_UNFINISHED : FATE_SKIPPED, event->time);
    }
    return NULL;
}

static void take_begin(const Marking *at, const Event *event) {
    MarkedJob *job = at->job;
    Id context = event->other ? event->other : machine_actor(at->machine, event);
    let_go_of_first(at);
    job->has_many_contexts |= job->context && context && context != job->context;
    job->context = context;
    job->lane = event->lane;
    OpenInstance *open = find_beginner(at, event, context);
    if (!open && job->open.length >= BACKLOG_LIMIT)
        give_up(at, job->open.head->data, FATE_UNFINISHED, event->time);
    if (!open)
        open = open_unreleased(at, event, context);
    open->instance.context = context;
    open->instance.lane = event->lane;
    instance_begin(worker_of(at->tracker, context), at->machine, &open->instance);
}

static OpenInstance *find_ender(const Marking *at, const Event *event) {
    Id context = machine_actor(at->machine, event);
    OpenInstance *oldest = NULL;
    for (GList *link = at->job->open.head; link; link = link->next) {
        OpenInstance *open = link->data;
        if (event->value && open->is_numbered) {
            if (open->instance.number + 1 == event->value)
                return open;
        } else if (open->instance.begin == NOT_BEGUN) {
            /* A job may have no begin marks at all, but an end can also lack its begin. */
            return oldest || (at->job->lane && !open->is_cut) ? oldest : open;
        } else if (open->instance.context == context) {
            return open;
        } else if (!oldest) {
            oldest = open;
        }
    }
    return oldest;
}

static void take_end(const Marking *at, const Event *event) {
    MarkedJob *job = at->job;
    OpenInstance *open = find_ender(at, event);
    bool is_first = job->last_end == NEVER;
    job->last_end = event->time;
    worker_of(at->tracker, machine_actor(at->machine, event))->free_at = event->time;
    if (!open)
        return;
    if (open->is_cut && at->machine->open_gaps && !is_sure_of(at, open)) {
        give_up(at, open, FATE_LOST, event->time);
        return;
    }
    Instance *instance = &open->instance;
    if (instance->begin == NOT_BEGUN) {
        instance->context = job->context = machine_actor(at->machine, event);
        instance->lane = event->lane;
    }
    instance_end(at->machine, instance);
    if (open->is_cut && instance->fate == FATE_DONE)
        instance->fate = FATE_CROSSED;
    if (is_first && !job->has_release_marks) {
        job->first = *instance;
        job->is_holding = true;
    } else {
        tell(at, instance);
    }
    discard(job, open);
}

static bool is_affected(const MarkedJob *job, const Machine *machine, Id lane) {
    return machine->lanes[lane].is_core || lane == job->lane || lane == job->release_lane;
}

static bool keeps_time(LossCause cause) {
    return cause != LOSS_CLOCK && cause != LOSS_RESET;
}

/* A periodic job whose task lives on, and which has stopped, misses every later deadline. */
static void tell_of_silence(const Marking *at, int64_t end) {
    const MarkedJob *job = at->job;
    if (!job->grid.is_set || job->grid.has_lapsed || job->has_release_marks ||
        at->machine->contexts[job->context].status.state == STATE_GONE)
        return;
    Instance instance;
    set_up(at, &instance, 0, job->grid.last_release);
    Contract contract = instance.contract;
    int64_t overdue = end - instance.release - contract.period - contract.deadline;
    if (!contract.period || overdue <= contract.period)
        return;
    instance.release += contract.period;
    instance.end = end;
    instance.fate = FATE_UNFINISHED;
    instance.is_implied = true;
    instance.count = (overdue - 1) / contract.period + 1;
    tell(at, &instance);
}

static void begin_gap(JobTracker *tracker, const Machine *machine, const Event *event) {
    tracker->clock_losses += machine->lanes[event->lane].is_core && !keeps_time(event->detail);
    for (guint i = 0; i < tracker->alert->len; i++) {
        Id id = g_array_index(tracker->alert, Id, i);
        MarkedJob *job = per_id(tracker->jobs, MarkedJob, id);
        if (!is_affected(job, machine, event->lane))
            continue;
        if (machine->lanes[job->lane].is_core || event->lane == job->lane)
            tell_of_silence(&(Marking){tracker, machine, id, job}, event->time);
        job->grid.has_lapsed = true;
        job->grid.is_set &= keeps_time(event->detail);
        for (GList *link = job->open.tail; link && !((OpenInstance *)link->data)->is_cut;
             link = link->prev) {
            ((OpenInstance *)link->data)->is_cut = true;
            ((OpenInstance *)link->data)->cut_at = event->time;
        }
    }
}

void marks_end_gap(void *data, const Machine *machine, const Gap *gap) {
    JobTracker *tracker = data;
    for (guint i = tracker->alert->len; i--;) {
        Marking at = marking_of(tracker, machine, g_array_index(tracker->alert, Id, i));
        if (!is_affected(at.job, machine, gap->lane))
            continue;
        OpenInstance *oldest = g_queue_peek_head(&at.job->open);
        at.job->grid.has_lapsed = true;
        if (keeps_time(gap->cause) && oldest && is_sure_of(&at, oldest))
            continue;
        while ((oldest = g_queue_peek_head(&at.job->open)))
            give_up(&at, oldest, FATE_LOST, machine->now);
        /* A thread's loss of its clock is not counted in `clock_losses`. */
        at.job->is_alert = at.job->grid.is_set && !machine->lanes[at.job->lane].is_core;
        if (!at.job->is_alert)
            g_array_remove_index_fast(tracker->alert, i);
    }
}

void marks_take_event(void *data, const Machine *machine, const Event *event) {
    JobTracker *tracker = data;
    if (event->kind == EVENT_LOST) {
        begin_gap(tracker, machine, event);
        return;
    }
    if (!event->id)
        return;
    tracker->has_marks = true;
    Marking at = marking_of(tracker, machine, event->id);
    if (!at.job->is_alert)
        g_array_append_val(tracker->alert, event->id);
    at.job->is_alert = true;
    at.job->is_paused |= event->kind == EVENT_JOB_PAUSE;
    if (event->kind == EVENT_JOB_PAUSE)
        at.job->grid.is_set = false;
    else if (event->kind == EVENT_JOB_RELEASE)
        take_release(&at, event);
    else if (event->kind == EVENT_JOB_BEGIN)
        take_begin(&at, event);
    else
        take_end(&at, event);
    if (event->flags & EVENT_RESTATED && at.job->open.tail)
        ((OpenInstance *)at.job->open.tail->data)->instance.fate = FATE_NO_RELEASE;
}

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
        const MarkedJob *job = per_id(tracker->jobs, MarkedJob, id);
        Id lane = machine->lanes[job->lane].is_open ? job->lane : job->release_lane;
        if (job->has_release_marks && machine->lanes[lane].is_open)
            for (const GList *link = job->open.head; link; link = link->next)
                restate_instance(link->data, time, lane, batch);
    }
}

void marks_finish(JobTracker *tracker, const Machine *machine) {
    for (Id id = 0; id < tracker->jobs->len; id++) {
        if (!per_id(tracker->jobs, MarkedJob, id)->series)
            continue;
        Marking at = marking_of(tracker, machine, id);
        const LaneState *lane = &machine->lanes[at.job->lane];
        const Status *status = &machine->contexts[at.job->context].status;
        /* The last frame has no end, and says nothing of the time after the thread's last event. */
        bool is_frame = tracker->catalog->jobs[id].is_frame;
        int64_t end = status->state == STATE_GONE ? status->since : machine->now;
        let_go_of_first(&at);
        for (OpenInstance *open; (open = g_queue_peek_head(&at.job->open));)
            give_up(&at, open, FATE_UNFINISHED, is_frame ? open->instance.release : end);
        tell_of_silence(&at, lane->is_core ? end : lane->last_time);
    }
}

void marks_free(JobTracker *tracker) {
    for (Id id = 0; id < tracker->jobs->len; id++) {
        MarkedJob *job = per_id(tracker->jobs, MarkedJob, id);
        while (job->open.head)
            discard(job, job->open.head->data);
        g_free(job->spare);
    }
}
