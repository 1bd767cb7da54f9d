/* Pairs the release, begin and end marks of jobs: by number where they have one, else in order. */
#include "analyse/jobs/marked.h"
#include "analyse/program_ends.h"

/* With more releases waiting than this, the newest only count as skipped. */
enum {
    BACKLOG_LIMIT = 4096
};

/* One job, while an event is applied to it. */
typedef struct {
    JobTracker *tracker;
    const Machine *machine;
    MarkedJob *job;
} Marking;

static Marking marking_of(JobTracker *tracker, const Machine *machine, MarkedJob *job) {
    if (G_UNLIKELY(job->clock_losses != tracker->clock_losses)) {
        job->grid.is_set = false;
        job->clock_losses = tracker->clock_losses;
    }
    return (Marking){tracker, machine, job};
}

static void tell(Marking at, const Instance *instance) {
    instance_tell(at.tracker, at.machine, instance);
}

/* A reader may fill in a contract late, but the budgets are searched only once. */
static Contract contract_of(Marking at) {
    const Catalog *catalog = at.tracker->catalog;
    const Job *stated = &catalog->jobs[at.job->id];
    MarkedJob *job = at.job;
    if (G_UNLIKELY((stated->label ^ job->stated.label) | (stated->period ^ job->stated.period) |
                   (stated->deadline ^ job->stated.deadline) |
                   (stated->budget ^ job->stated.budget))) {
        job->stated = *stated;
        job->contract = job_contract(catalog, at.tracker->budgets, at.job->id);
    }
    return job->contract;
}

static void set_up(Marking at, Instance *instance, int64_t mark, int64_t release) {
    static const Instance blank = {.count = 1, .begin = NOT_BEGUN};
    MarkedJob *job = at.job;
    *instance = blank;
    instance->job = at.job->id;
    instance->series = job->series;
    instance->context = job->context;
    instance->lane = job->lane;
    instance->number = mark > 0 ? MIN(mark, TIME_LIMIT) - 1 : job->next_number;
    instance->release = release;
    instance->end = at.machine->now;
    instance->free_at = job->last_end;
    instance->contract = contract_of(at);
    instance->follows_pause = job->is_paused;
    job->is_paused = false;
    job->next_number = instance->number + 1;
}

static OpenInstance *open_instance(Marking at, int64_t mark, int64_t release) {
    MarkedJob *job = at.job;
    OpenInstance *open = G_UNLIKELY(job->is_own_open) ? g_new(OpenInstance, 1) : &job->own;
    job->is_own_open = true;
    job->open_count++;
    set_up(at, &open->instance, mark, release);
    open->is_numbered = mark > 0;
    open->depth = 0;
    open->release_lane = job->release_lane;
    open->is_cut = at.machine->open_gaps != 0;
    open->cut_at = at.machine->now;
    TAILQ_INSERT_TAIL(&job->open, open, link);
    return open;
}

static G_NO_INLINE void let_go_of_first(Marking at) {
    g_autofree Instance *first = g_steal_pointer(&at.job->first);
    if (at.job->has_release_marks)
        first->fate = FATE_NO_RELEASE;
    tell(at, first);
}

static inline void let_go_of_any_first(Marking at) {
    if (G_UNLIKELY(at.job->first))
        let_go_of_first(at);
}

static void discard(MarkedJob *job, OpenInstance *open) {
    TAILQ_REMOVE(&job->open, open, link);
    job->open_count--;
    if (G_LIKELY(open == &job->own))
        job->is_own_open = false;
    else
        g_free(open);
}

static G_NO_INLINE void give_up(Marking at, OpenInstance *open, Fate fate, int64_t end) {
    Instance *instance = &open->instance;
    instance->fate = open->is_cut ? FATE_LOST : fate;
    instance->end = MAX(open->is_cut ? open->cut_at : end, instance->release);
    instance->usage = (Usage){0};
    instance->is_stuck = worker_of(at.tracker, instance->context)->is_stuck;
    if (instance->begin == NOT_BEGUN) {
        instance->context = at.job->context;
        instance->lane = at.job->lane;
        instance->free_at = at.job->last_end;
    }
    tell(at, instance);
    discard(at.job, open);
}

/* Without numbers, marks pair across a gap only if no other release can have fallen in it. */
static bool is_sure_of(Marking at, const OpenInstance *open) {
    int64_t period = open->instance.contract.period;
    return open->is_numbered ||
           (at.job->open_count == 1 &&
            at.machine->now - open->instance.release < period - period / REST_DIVISOR);
}

/* A flag or binary semaphore merges the releases that come during an overrun. That shows when the
 * job rests although some are waiting. */
static bool has_rested(Marking at) {
    const MarkedJob *job = at.job;
    const Status *status = &at.machine->contexts[job->context].status;
    if (job->last_end < job->grid.last_release || status->state == STATE_READY)
        return false;
    if (status->state == STATE_BLOCKED)
        return at.tracker->catalog->objects[status->object].kind != OBJECT_MUTEX;
    return at.machine->now - job->last_end > job->release_spacing / REST_DIVISOR;
}

/* A periodic job that has stopped misses every later deadline. */
static void tell_of_silence(Marking at, int64_t end) {
    const MarkedJob *job = at.job;
    Contract contract = job->contract;
    if (!contract.period || !job->grid.is_set || job->grid.has_lapsed ||
        end < job->grid.last_release)
        return;
    int64_t overdue = end - job->grid.last_release - contract.period - contract.deadline;
    /* A period's grace lets a loop end shortly before the trace does, unless the target knew
     * better. */
    if (overdue <= (job->missed_by > end - overdue ? 0 : contract.period))
        return;
    Instance instance;
    set_up(at, &instance, 0, job->grid.last_release + contract.period);
    instance.end = end;
    instance.fate = FATE_UNFINISHED;
    instance.is_implied = true;
    instance.count = (overdue - 1) / contract.period + 1;
    tell(at, &instance);
}

static void take_pause(Marking at, G_GNUC_UNUSED const Event *event) {
    at.job->is_paused = true;
    at.job->grid.is_set = false;
}

/* No period reaches from a process that has ended to the next. It may have been killed for a hang.
 */
static G_NO_INLINE void change_lane(Marking at, Id from, const Event *event) {
    if (!from || lanes_share_a_process(at.tracker->catalog, from, event->lane) ||
        !silence_is_final(at.machine, at.job))
        return;
    tell_of_silence(at, silence_end(at.machine, at.job, true, NULL));
    take_pause(at, event);
}

static void take_release(Marking at, const Event *event) {
    MarkedJob *job = at.job;
    bool is_first = !job->has_release_marks;
    if (G_UNLIKELY(event->lane != job->release_lane))
        change_lane(at, job->release_lane, event);
    job->has_release_marks = true;
    let_go_of_any_first(at);
    for (OpenInstance *open = TAILQ_FIRST(&job->open); is_first && open;
         open = TAILQ_NEXT(open, link))
        open->instance.fate = FATE_NO_RELEASE;
    for (OpenInstance *oldest; (oldest = TAILQ_FIRST(&job->open));) {
        if (oldest->is_numbered || oldest->instance.begin != NOT_BEGUN ||
            !(oldest->is_cut || (!job->has_many_contexts && has_rested(at))))
            break;
        give_up(at, oldest, FATE_SKIPPED, event->time);
    }
    job->release_spacing = is_first ? 0 : event->time - job->grid.last_release;
    job->grid.last_release = event->time;
    job->grid.is_set = true;
    job->grid.has_lapsed = false;
    job->release_lane = event->lane;
    OpenInstance *open = open_instance(at, event->value, event->time);
    if (job->open_count > BACKLOG_LIMIT)
        give_up(at, open, FATE_SKIPPED, event->time);
}

static G_NO_INLINE OpenInstance *open_unreleased(Marking at, const Event *event, Id context) {
    MarkedJob *job = at.job;
    const Catalog *catalog = at.tracker->catalog;
    int64_t period = contract_of(at).period;
    bool is_implied = period && !job->has_release_marks && !catalog->jobs[at.job->id].is_frame;
    int64_t release = event->time;
    int64_t skipped = 0;
    if (is_implied) {
        const Worker *worker = worker_of(at.tracker, context);
        release = grid_release(&job->grid, job->contract, job->last_end,
                               worker->woken_at ? worker->woken_at : NEVER,
                               at.machine->contexts[context].status.since, event->time, &skipped);
    }
    if (skipped)
        skipped = MIN(skipped, (release - at.machine->start) / period);
    if (skipped > 0) {
        Instance instance;
        set_up(at, &instance, 0, release - skipped * period);
        instance.fate = FATE_SKIPPED;
        instance.is_implied = true;
        instance.count = skipped;
        job->next_number += skipped - 1;
        tell(at, &instance);
    }
    OpenInstance *open = open_instance(at, event->value, MAX(release, at.machine->start));
    open->instance.is_implied = is_implied;
    bool may_be_lost = event->value && at.machine->gap_edges && job->last_end == NEVER;
    open->instance.fate = job->has_release_marks || may_be_lost || release < at.machine->start
                              ? FATE_NO_RELEASE
                              : FATE_DONE;
    return open;
}

/* Each program has its own copy of a job, and numbers its instances by itself. */
static bool is_of_program(Marking at, const OpenInstance *open, Id lane) {
    Id own = open->instance.begin == NOT_BEGUN ? open->release_lane : open->instance.lane;
    const Catalog *catalog = at.tracker->catalog;
    return own == lane || !open->is_numbered || at.job->open_count == 1 ||
           catalog_program_of(catalog, own) == catalog_program_of(catalog, lane);
}

/* Finds the instance that begins, and gives up those that it shows will never finish. */
static OpenInstance *find_beginner(Marking at, const Event *event, Id context) {
    OpenInstance *foreign = NULL; /* one program may release what another does */
    for (OpenInstance *next = TAILQ_FIRST(&at.job->open); next;) {
        OpenInstance *open = next;
        bool has_begun = open->instance.begin != NOT_BEGUN;
        next = TAILQ_NEXT(open, link);
        bool fits = !has_begun && (!event->value || !open->is_numbered ||
                                   open->instance.number + 1 == event->value);
        if (fits && is_of_program(at, open, event->lane))
            return open;
        if (fits)
            foreign = foreign ? foreign : open;
        else if (has_begun
                     ? open->instance.context == context && (!open->is_numbered || open->is_cut)
                     : !at.job->has_many_contexts && open->instance.number < event->value)
            give_up(at, open, has_begun ? FATE_UNFINISHED : FATE_SKIPPED, event->time);
    }
    return foreign;
}

static void take_begin(Marking at, const Event *event) {
    MarkedJob *job = at.job;
    Id context = event->other ? event->other : machine_actor(at.machine, event);
    let_go_of_any_first(at);
    if (G_UNLIKELY(!job->has_release_marks && event->lane != job->lane))
        change_lane(at, job->lane, event);
    job->has_many_contexts |= job->context && context && context != job->context;
    job->context = context;
    job->lane = event->lane;
    OpenInstance *open = find_beginner(at, event, context);
    if (!open && job->open_count >= BACKLOG_LIMIT)
        give_up(at, TAILQ_FIRST(&job->open), FATE_UNFINISHED, event->time);
    if (!open)
        open = open_unreleased(at, event, context);
    open->instance.context = context;
    open->instance.lane = event->lane;
    open->depth = at.machine->contexts[context].depth;
    open->is_cut |= lane_lacks_switches(&at.machine->lanes[event->lane]);
    open->instance.free_at = worker_free_at(worker_of(at.tracker, context));
    open->instance.begin = at.machine->now;
    open->instance.usage = usage_so_far(at.machine, context); /* the totals, until its end */
}

static OpenInstance *find_ender(Marking at, const Event *event) {
    Id context = machine_actor(at.machine, event);
    OpenInstance *oldest = NULL, *foreign = NULL;
    for (OpenInstance *open = TAILQ_FIRST(&at.job->open); open; open = TAILQ_NEXT(open, link)) {
        if (event->value && open->is_numbered) {
            if (open->instance.number + 1 != event->value)
                continue;
            if (is_of_program(at, open, event->lane))
                return open;
            foreign = foreign ? foreign : open;
        } else if (open->instance.begin == NOT_BEGUN) {
            /* A job may have no begin marks at all, but an end can also lack its begin. */
            return oldest || (at.job->lane && !open->is_cut) ? oldest : open;
        } else if (open->instance.context == context) {
            return open;
        } else if (!oldest) {
            oldest = open;
        }
    }
    return foreign ? foreign : oldest;
}

static void take_end(Marking at, const Event *event) {
    MarkedJob *job = at.job;
    if (G_UNLIKELY(event->flags & EVENT_RESTATED) &&
        marked_take_period(job, contract_of(at).period, event))
        return;
    OpenInstance *open = find_ender(at, event);
    bool is_first = job->last_end == NEVER;
    job->last_end = event->time;
    worker_of(at.tracker, machine_actor(at.machine, event))->free_at = event->time;
    if (!open)
        return;
    if (open->is_cut && at.machine->open_gaps && !is_sure_of(at, open)) {
        give_up(at, open, FATE_LOST, event->time);
        return;
    }
    Instance *instance = &open->instance;
    if (instance->begin == NOT_BEGUN) {
        instance->context = job->context = machine_actor(at.machine, event);
        instance->lane = event->lane;
    }
    instance->usage = usage_since(at.machine, instance->context, instance->begin, &instance->usage);
    instance->end = at.machine->now;
    instance->gap_edges = at.machine->gap_edges;
    if (open->is_cut && instance->fate == FATE_DONE)
        instance->fate = FATE_CROSSED;
    if (G_UNLIKELY(is_first && !job->has_release_marks))
        job->first = g_memdup2(instance, sizeof *instance);
    else
        tell(at, instance);
    discard(job, open);
}

static bool is_affected(const MarkedJob *job, const Machine *machine, Id lane) {
    return machine->lanes[lane].is_core || lane == job->lane || lane == job->release_lane;
}

static bool keeps_time(LossCause cause) {
    return cause != LOSS_CLOCK && cause != LOSS_RESET;
}

static void begin_gap(void *data, const Machine *machine, const Event *event) {
    JobTracker *tracker = data;
    tracker->clock_losses += machine->lanes[event->lane].is_core && !keeps_time(event->detail);
    for (MarkedJob *job = tracker->alert; job; job = job->next_alert) {
        if (!is_affected(job, machine, event->lane))
            continue;
        if (job->contract.period &&
            (machine->lanes[job->lane].is_core || event->lane == job->lane) &&
            machine->contexts[job->context].status.state != STATE_GONE)
            tell_of_silence((Marking){tracker, machine, job}, event->time);
        job->grid.has_lapsed = true;
        job->grid.is_set &= keeps_time(event->detail);
        for (OpenInstance *open = TAILQ_LAST(&job->open, OpenInstances); open && !open->is_cut;
             open = TAILQ_PREV(open, OpenInstances, link)) {
            open->is_cut = true;
            open->cut_at = event->time;
        }
    }
}

/* Returns whether the next gap could still change the job. */
static bool take_gap(Marking at, const Gap *gap) {
    OpenInstance *oldest = TAILQ_FIRST(&at.job->open);
    at.job->grid.has_lapsed = true;
    if (keeps_time(gap->cause) && oldest && is_sure_of(at, oldest))
        return true;
    while ((oldest = TAILQ_FIRST(&at.job->open)))
        give_up(at, oldest, FATE_LOST, at.machine->now);
    /* A thread's loss of its clock is not counted in `clock_losses`. */
    return at.job->grid.is_set && !at.machine->lanes[at.job->lane].is_core;
}

static void end_gap(void *data, const Machine *machine, const Gap *gap) {
    JobTracker *tracker = data;
    for (MarkedJob **link = &tracker->alert, *job; (job = *link);) {
        job->is_alert = !is_affected(job, machine, gap->lane) ||
                        take_gap(marking_of(tracker, machine, job), gap);
        if (job->is_alert)
            link = &job->next_alert;
        else
            *link = job->next_alert;
    }
}

static G_NO_INLINE MarkedJob *add_job(JobTracker *tracker, Id id) {
    MarkedJob *job = g_new(MarkedJob, 1);
    *job = (MarkedJob){.id = id,
                       .series = ++tracker->series_count,
                       .last_end = NEVER,
                       .summed_up_at = NEVER,
                       .missed_by = NEVER,
                       .alive_at = NEVER};
    TAILQ_INIT(&job->open);
    tracker->has_marks = true;
    return *per_id(tracker->jobs, MarkedJob *, id) = job;
}

static inline void take_mark(JobTracker *tracker, const Machine *machine, const Event *event,
                             void (*take)(Marking at, const Event *event)) {
    if (G_UNLIKELY(!event->id))
        return;
    MarkedJob *job = job_of(tracker, event->id);
    if (G_UNLIKELY(!job))
        job = add_job(tracker, event->id);
    if (G_UNLIKELY(!job->is_alert)) {
        job->is_alert = true;
        job->next_alert = tracker->alert;
        tracker->alert = job;
    }
    Marking at = marking_of(tracker, machine, job);
    take(at, event);
    if (G_UNLIKELY(event->flags & EVENT_RESTATED) && at.job->open_count)
        TAILQ_LAST(&at.job->open, OpenInstances)->instance.fate = FATE_NO_RELEASE;
}

/* With all that it calls inlined, each kind of mark skips the cases that it cannot meet. */
#define FLAT __attribute__((flatten))

FLAT static void on_release(void *tracker, const Machine *machine, const Event *event) {
    take_mark(tracker, machine, event, take_release);
}

FLAT static void on_begin(void *tracker, const Machine *machine, const Event *event) {
    take_mark(tracker, machine, event, take_begin);
}

FLAT static void on_end(void *tracker, const Machine *machine, const Event *event) {
    take_mark(tracker, machine, event, take_end);
}

static void on_pause(void *tracker, const Machine *machine, const Event *event) {
    take_mark(tracker, machine, event, take_pause);
}

void marks_observe(JobTracker *tracker, Machine *machine) {
    const Observer observers[] = {
        {tracker, KIND_BIT(EVENT_JOB_RELEASE), .on_event = on_release},
        {tracker, KIND_BIT(EVENT_JOB_BEGIN), .on_event = on_begin},
        {tracker, KIND_BIT(EVENT_JOB_END), .on_event = on_end},
        {tracker, KIND_BIT(EVENT_JOB_PAUSE), .on_event = on_pause},
        {tracker, KIND_BIT(EVENT_JOB_SUMMARY), .on_event = silence_take_summary},
        {tracker, KIND_BIT(EVENT_LOST), .on_event = begin_gap, .on_gap = end_gap}};
    for (size_t i = 0; i < G_N_ELEMENTS(observers); i++)
        machine_observe(machine, observers[i]);
}

/* When its task ended, or else its program. One released after that waits while its releaser lives.
 */
static int64_t end_of_unfinished(Marking at, const OpenInstance *open,
                                 const int64_t *program_ends) {
    const MarkedJob *job = at.job;
    const Status *status = &at.machine->contexts[job->context].status;
    int64_t end = status->state == STATE_GONE
                      ? status->since
                      : program_ends[job->lane ? job->lane : job->release_lane];
    return open->instance.release > end ? program_ends[open->release_lane] : end;
}

/* A script that ends a process, as with `timeout`, tells of it only by its status. */
static bool may_have_been_killed(const Catalog *catalog) {
    const char *status = catalog_fact_of_end(catalog, FACT_EXITED);
    return catalog_fact_of_end(catalog, FACT_KILLED) || (status && !g_str_equal(status, "0"));
}

void marks_finish(JobTracker *tracker, const Machine *machine) {
    if (!tracker->has_marks)
        return;
    g_autoptr(GArray) boundaries = last_frame_boundaries(tracker);
    g_autofree int64_t *program_ends = program_ends_by_lane(machine);
    bool may_be_killed = may_have_been_killed(tracker->catalog);
    for (Id id = 0; id < tracker->jobs->len; id++) {
        if (!job_of(tracker, id))
            continue;
        Marking at = marking_of(tracker, machine, job_of(tracker, id));
        bool is_frame = tracker->catalog->jobs[id].is_frame;
        let_go_of_any_first(at);
        for (OpenInstance *open; (open = TAILQ_FIRST(&at.job->open));)
            give_up(at, open, FATE_UNFINISHED,
                    is_frame && !last_frame_is_hung(machine, open, boundaries)
                        ? open->instance.release
                        : end_of_unfinished(at, open, program_ends));
        tell_of_silence(at, silence_end(machine, at.job, may_be_killed, program_ends));
    }
}

void marks_free(JobTracker *tracker) {
    for (Id id = 0; id < tracker->jobs->len; id++) {
        MarkedJob *job = job_of(tracker, id);
        if (!job)
            continue;
        while (job->open_count)
            discard(job, TAILQ_FIRST(&job->open));
        g_free(job->first);
        g_free(job);
    }
}
