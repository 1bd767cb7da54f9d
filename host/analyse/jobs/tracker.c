/* What each context has been through, and the cycles of tasks that have no marks. */
#include "analyse/jobs/inner.h"

static Contract completed(Contract contract) {
    contract.deadline = contract.deadline ? contract.deadline : contract.period;
    return contract;
}

G_NO_INLINE Contract job_contract(const Catalog *catalog, const Budgets *budgets, Id job) {
    const Job *stated = &catalog->jobs[job];
    Contract contract = {CLAMP(stated->period, 0, TIME_LIMIT),
                         CLAMP(stated->deadline, 0, TIME_LIMIT),
                         CLAMP(stated->budget, 0, TIME_LIMIT)};
    if (budgets)
        budgets_amend_contract(budgets, catalog->labels[stated->label].name, stated->is_frame,
                               &contract);
    return completed(contract);
}

const char *instance_name(const Catalog *catalog, const Instance *instance) {
    return instance->job ? catalog_name(catalog, LIST_JOBS, instance->job)
                         : catalog->contexts[instance->context].name;
}

static G_NO_INLINE void look_up_name(const JobTracker *tracker, Worker *worker, Id context) {
    const char *name = tracker->catalog->contexts[context].name;
    worker->name = name;
    worker->contract = (Contract){0};
    worker->is_named = tracker->budgets &&
                       budgets_amend_contract(tracker->budgets, name, false, &worker->contract);
    worker->is_named |=
        tracker->followed && catalog_context_matches(tracker->catalog, context, tracker->followed);
    worker->contract = completed(worker->contract);
}

static inline Worker *named_worker(const JobTracker *tracker, Id context) {
    Worker *worker = worker_of(tracker, context);
    if (G_UNLIKELY(worker->name != tracker->catalog->contexts[context].name))
        look_up_name(tracker, worker, context);
    return worker;
}

static G_NO_INLINE bool shares_name_with_job(const JobTracker *tracker, Id context) {
    const Catalog *catalog = tracker->catalog;
    for (Id job = 1; job < tracker->jobs->len; job++)
        if (catalog_name(catalog, LIST_JOBS, job) == catalog->contexts[context].name)
            return true;
    return false;
}

static inline bool has_cycles(const JobTracker *tracker, const Worker *worker, Id context) {
    if (worker->is_named)
        return !tracker->has_marks || !shares_name_with_job(tracker, context);
    return !tracker->has_marks && (tracker->catalog->contexts[context].kind != CONTEXT_THREAD ||
                                   !tracker->machine->has_spans);
}

bool job_tracker_counts(const JobTracker *tracker, const Instance *instance) {
    return instance->job ||
           has_cycles(tracker, named_worker(tracker, instance->context), instance->context);
}

static bool ends_a_cycle(const Catalog *catalog, const Status *status) {
    return status->state == STATE_GONE ||
           (status->state == STATE_BLOCKED && status->cause != WAIT_SPIN &&
            catalog->objects[status->object].kind != OBJECT_MUTEX);
}

static void use_semaphore(void *data, const Machine *machine, const Event *event) {
    SemaphoreUse *use = per_id(((JobTracker *)data)->semaphores, SemaphoreUse, event->id);
    Id user = event->other ? event->other : machine_actor(machine, event);
    if (event->kind == EVENT_PUT && use->taker)
        *(user == use->taker ? &use->is_given_back : &use->is_given_by_others) = true;
    use->taker = event->kind == EVENT_GET ? user : 0;
}

static bool is_locked_against(const JobTracker *tracker, Id object, Id context) {
    if (object >= tracker->semaphores->len)
        return false;
    const SemaphoreUse *use = &g_array_index(tracker->semaphores, SemaphoreUse, object);
    return use->is_given_back && !use->is_given_by_others && use->taker && use->taker != context;
}

static void open_cycle(JobTracker *tracker, Worker *worker, Id context, int64_t now) {
    ContextKind kind = tracker->catalog->contexts[context].kind;
    if (kind != CONTEXT_TASK && kind != CONTEXT_THREAD)
        return;
    if (G_UNLIKELY(!worker->cycles++))
        worker->series = ++tracker->series_count;
    worker->cycle.release = now;
    worker->cycle.begin = NOT_BEGUN;
    worker->cycle.free_at = NEVER;
    tracker->open_cycles += !worker->is_in_cycle;
    worker->is_in_cycle = true;
}

/* Some kernels do not record every block. That shows when a task that seemed preempted is woken,
 * and then its cycle ended when it left the processor. */
static void allow_for_silent_block(JobTracker *tracker, Instance *cycle, const Status *before,
                                   const Status *after) {
    tracker->has_silent_blocks |= after->state == STATE_BLOCKED && !after->is_timed;
    if (after->is_timed || !tracker->has_silent_blocks)
        return;
    cycle->usage.ready_ns -= cycle->end - before->since;
    cycle->usage.preemptions = MAX(cycle->usage.preemptions - 1, 0);
    cycle->end = before->since;
}

static void close_cycle(JobTracker *tracker, const Machine *machine, Id context,
                        const Status *before, const Status *after) {
    Worker *worker = &g_array_index(tracker->workers, Worker, context);
    const Cycle *open = &worker->cycle;
    worker->is_in_cycle = false;
    tracker->open_cycles--;
    Fate fate = FATE_DONE;
    if (G_UNLIKELY(after->state == STATE_UNKNOWN))
        fate = machine->is_finishing ? FATE_UNFINISHED : FATE_LOST;
    else if (G_UNLIKELY(open->begin == NOT_BEGUN))
        return;
    Instance cycle = {.series = worker->series,
                      .context = context,
                      .lane = machine->contexts[context].lane,
                      .fate = fate,
                      .is_stuck = worker->is_stuck,
                      .number = worker->cycles - 1,
                      .count = 1,
                      .release = open->release,
                      .begin = open->begin,
                      .end = machine->now,
                      .free_at = open->free_at,
                      .gap_edges = machine->gap_edges,
                      .contract = worker->contract,
                      .usage = usage_since(machine, context, open->begin, &open->usage)};
    if (G_UNLIKELY(before->state == STATE_READY) && !before->is_woken && open->begin != NOT_BEGUN)
        allow_for_silent_block(tracker, &cycle, before, after);
    if (has_cycles(tracker, named_worker(tracker, context), context))
        instance_tell(tracker, machine, &cycle);
}

__attribute__((flatten)) static void take_wake(void *data, G_GNUC_UNUSED const Machine *machine,
                                               Id context, const Status *before,
                                               const Status *after) {
    JobTracker *tracker = data;
    Worker *worker = named_worker(tracker, context);
    if (before->state == STATE_UNKNOWN
            ? !after->is_woken
            : !after->is_timed || worker->awaits_lock || !ends_a_cycle(tracker->catalog, before))
        return;
    worker->woken_at = after->since;
    if (has_cycles(tracker, worker, context))
        open_cycle(tracker, worker, context, after->since);
}

__attribute__((flatten)) static void take_run(void *data, const Machine *machine, Id context,
                                              G_GNUC_UNUSED const Status *before,
                                              G_GNUC_UNUSED const Status *after) {
    const JobTracker *tracker = data;
    if (!tracker->open_cycles)
        return;
    Worker *worker = worker_of(tracker, context);
    if (!worker->is_in_cycle || worker->cycle.begin != NOT_BEGUN)
        return;
    worker->cycle.begin = machine->now;
    worker->cycle.free_at = worker_free_at(worker);
    worker->cycle.usage = usage_so_far(machine, context);
}

__attribute__((flatten)) static void take_stop(void *data, const Machine *machine, Id context,
                                               const Status *before, const Status *after) {
    JobTracker *tracker = data;
    Worker *worker = worker_of(tracker, context);
    if (G_UNLIKELY(machine->is_finishing))
        worker->is_stuck = tracker->catalog->objects[before->object].kind == OBJECT_MUTEX;
    if (G_UNLIKELY(after->state == STATE_UNKNOWN))
        worker->woken_at = 0;
    worker->awaits_lock = is_locked_against(tracker, after->object, context);
    if (worker->is_in_cycle && (after->state == STATE_UNKNOWN ||
                                (!worker->awaits_lock && ends_a_cycle(tracker->catalog, after))))
        close_cycle(tracker, machine, context, before, after);
}

static void observe_cycles(JobTracker *tracker, Machine *machine) {
    uint32_t stopped = KIND_BIT(STATE_BLOCKED) | KIND_BIT(STATE_GONE) | KIND_BIT(STATE_UNKNOWN);
    machine_observe(machine, (Observer){tracker, .leaves = stopped,
                                        .enters = KIND_BIT(STATE_READY) | KIND_BIT(STATE_RUNNING),
                                        .on_state = take_wake});
    machine_observe(machine,
                    (Observer){tracker, .enters = KIND_BIT(STATE_RUNNING), .on_state = take_run});
    machine_observe(machine, (Observer){tracker, .enters = stopped, .on_state = take_stop});
    machine_observe(machine,
                    (Observer){tracker, .kinds = KIND_BIT(EVENT_PUT) | KIND_BIT(EVENT_GET),
                               .objects = KIND_BIT(OBJECT_SEMAPHORE), .on_event = use_semaphore});
}

JobTracker *job_tracker_start(Machine *machine, const Budgets *budgets, InstanceListener *listener,
                              void *data) {
    JobTracker *tracker = g_rc_box_new(JobTracker);
    *tracker = (JobTracker){.machine = machine,
                            .catalog = machine->catalog,
                            .budgets = budgets,
                            .listeners = per_id_new(Listening),
                            .jobs = per_id_new(MarkedJob *),
                            .semaphores = per_id_new(SemaphoreUse),
                            .workers = per_id_new(Worker)};
    marks_observe(tracker, machine);
    observe_cycles(tracker, machine);
    if (listener)
        *per_id(tracker->listeners, Listening, 0) = (Listening){listener, data};
    return tracker;
}

JobTracker *job_tracker_share(JobTracker *tracker, InstanceListener *listener, void *data) {
    *per_id(tracker->listeners, Listening, tracker->listeners->len) = (Listening){listener, data};
    return g_rc_box_acquire(tracker);
}

void job_tracker_follow(JobTracker *tracker, const char *task) {
    tracker->followed = task;
}

void job_tracker_finish(JobTracker *tracker, const Machine *machine) {
    if (!tracker->is_finished)
        marks_finish(tracker, machine);
    tracker->is_finished = true;
}

static void clear_tracker(void *data) {
    JobTracker *tracker = data;
    marks_free(tracker);
    g_array_unref(tracker->jobs);
    g_array_unref(tracker->semaphores);
    g_array_unref(tracker->workers);
    g_array_unref(tracker->listeners);
}

void job_tracker_free(JobTracker *tracker) {
    if (tracker)
        g_rc_box_release_full(tracker, clear_tracker);
}
