/* BTF 2.3. It keeps the state that its lines have given each process, and after each event writes
 * the legal steps that bring that into line with the machine. A thread gets a core of its own. */
#include "write/btf_lines.h"
#include "write/export.h"

#include <math.h>

/* Every switch takes a line for each open span, so deeper ones are given up at a switch. */
enum {
    SWITCHED_DEPTH = 64
};

typedef enum {
    PROCESS_UNSEEN, /* a trace may begin with it in any state */
    PROCESS_TERMINATED,
    PROCESS_ACTIVE,
    PROCESS_RUNNING,
    PROCESS_POLLING,
    PROCESS_READY,
    PROCESS_WAITING,
    PROCESS_PARKING
} ProcessState;

typedef struct {
    ProcessState state;
    Id lane;
    Party party;
    Party *runnables; /* its open spans, outermost first; no entity if given up */
    uint32_t depth, room;
    bool is_cut; /* an interrupt that left without an exit */
} Process;

typedef enum {
    LOCK_UNSEEN,
    LOCK_FREE,
    LOCK_HELD
} LockState;

typedef struct {
    BtfLines lines;
    const Machine *machine;
    Process *processes;
    Id *on_core; /* for each lane */
    LockState *locks;
    GArray *changed_lanes;
    Id lane; /* of the event being fed */
    int64_t stray_spans, deep_spans, object_events;
} Btf;

static bool is_on_a_core(const Process *process) {
    return process->state == PROCESS_RUNNING || process->state == PROCESS_POLLING;
}

static Process *process_of(Btf *btf, Id id) {
    Process *process = &btf->processes[id];
    if (G_UNLIKELY(!process->party.entity)) {
        process->party.entity = btf_entity(&btf->lines, ENTITY_PROCESS, id);
        process->lane = btf->lane;
    }
    return process;
}

static Party core(Btf *btf, Id lane) {
    return (Party){btf_entity(&btf->lines, ENTITY_CORE, lane), 0};
}

/* The process, or failing that its core. */
static Party source_of(Btf *btf, Id context) {
    return context ? process_of(btf, context)->party : core(btf, btf->lane);
}

static Party next_instance(Btf *btf, EntityRole role, Id id) {
    Entity *entity = btf_entity(&btf->lines, role, id);
    return (Party){entity, entity->instances++};
}

static inline void step(Btf *btf, Process *process, const char *event, ProcessState state) {
    btf_put_line(&btf->lines, core(btf, process->lane), process->party, event);
    process->state = state;
}

static void activate(Btf *btf, Id id) {
    Process *process = &btf->processes[id];
    Party stimulus = next_instance(btf, ENTITY_ACTIVATOR, id);
    process->party.instance += process->state != PROCESS_UNSEEN;
    btf_put_line(&btf->lines, source_of(btf, btf->on_core[btf->lane]), stimulus, "trigger");
    btf_put_line(&btf->lines, stimulus, process->party, "activate");
    process->state = PROCESS_ACTIVE;
}

static void make_ready(Btf *btf, Id id) {
    Process *process = process_of(btf, id);
    if (!btf->machine->lanes[process->lane].is_open) /* a line from there would end its gap */
        process->lane = btf->lane;
    if (process->state == PROCESS_TERMINATED)
        activate(btf, id);
    else if (process->state == PROCESS_WAITING)
        step(btf, process, "release", PROCESS_READY);
    else if (process->state == PROCESS_PARKING)
        step(btf, process, "release_parking", PROCESS_READY);
}

static void put_runnable(Btf *btf, const Process *process, guint depth, const char *event) {
    if (process->runnables[depth].entity)
        btf_put_line(&btf->lines, process->party, process->runnables[depth], event);
}

static void suspend_runnables(Btf *btf, const Process *process) {
    guint depth = process->depth;
    for (; depth > SWITCHED_DEPTH && process->runnables[depth - 1].entity; depth--) {
        put_runnable(btf, process, depth - 1, "suspend");
        process->runnables[depth - 1].entity = NULL;
    }
    for (depth = MIN(depth, SWITCHED_DEPTH); depth--;)
        put_runnable(btf, process, depth, "suspend");
}

static void enter_core(Btf *btf, Id lane, Id id) {
    Process *process = process_of(btf, id);
    const LaneState *state = &btf->machine->lanes[lane];
    if (state->interrupt_depth && process->state != PROCESS_READY) {
        if (state->interrupts[state->interrupt_depth - 1].is_timed) {
            activate(btf, id);
        } else { /* its start was not seen */
            process->party.instance += process->state != PROCESS_UNSEEN;
            process->state = PROCESS_READY;
        }
    }
    make_ready(btf, id);
    process->lane = lane;
    step(btf, process, process->state == PROCESS_ACTIVE ? "start" : "resume", PROCESS_RUNNING);
    for (guint i = 0; i < MIN(process->depth, SWITCHED_DEPTH); i++)
        put_runnable(btf, process, i, "resume");
}

static bool is_interrupted(const LaneState *lane, Id id) {
    for (uint32_t depth = 0; depth < lane->interrupt_depth; depth++)
        if (lane->interrupts[depth].context == id)
            return true;
    return false;
}

static void leave_core(Btf *btf, Id id) {
    Process *process = &btf->processes[id];
    const Status *status = &btf->machine->contexts[id].status;
    if (process->is_cut && btf->machine->is_finishing) /* any step would pass for its exit */
        return;
    suspend_runnables(btf, process);
    bool is_blocked = status->state == STATE_BLOCKED;
    bool has_returned = btf->lines.catalog->contexts[id].kind == CONTEXT_ISR &&
                        !is_interrupted(&btf->machine->lanes[process->lane], id);
    bool is_over = (has_returned && !process->is_cut) || status->state == STATE_GONE ||
                   (is_blocked && status->cause == WAIT_DONE && !process->depth);
    if (process->state == PROCESS_POLLING && (is_over || is_blocked))
        step(btf, process, "run", PROCESS_RUNNING);
    if (is_over)
        step(btf, process, "terminate", PROCESS_TERMINATED);
    else if (is_blocked)
        step(btf, process, "wait", PROCESS_WAITING);
    else if (process->state == PROCESS_POLLING)
        step(btf, process, "park", PROCESS_PARKING);
    else /* a cut instance is left unfinished, and the next is a new one */
        step(btf, process, "preempt", has_returned ? PROCESS_TERMINATED : PROCESS_READY);
    process->is_cut = false;
}

static void follow_lanes(Btf *btf) {
    const Id *lanes = (const Id *)btf->changed_lanes->data;
    for (guint i = 0; i < btf->changed_lanes->len; i++) {
        Id *present = &btf->on_core[lanes[i]];
        if (*present && *present != btf->machine->lanes[lanes[i]].slice.context) {
            leave_core(btf, *present);
            *present = 0;
        }
    }
    for (guint i = 0; i < btf->changed_lanes->len; i++) {
        const Slice *slice = &btf->machine->lanes[lanes[i]].slice;
        Process *process = &btf->processes[slice->context];
        if (!slice->context || (!btf->on_core[lanes[i]] && is_on_a_core(process)))
            continue;
        if (!btf->on_core[lanes[i]])
            enter_core(btf, lanes[i], slice->context);
        btf->on_core[lanes[i]] = slice->context;
        bool is_spinning = slice->activity == ACTIVITY_SPINNING;
        if (is_spinning != (process->state == PROCESS_POLLING))
            step(btf, process, is_spinning ? "poll" : "run",
                 is_spinning ? PROCESS_POLLING : PROCESS_RUNNING);
    }
    btf->changed_lanes->len = 1;
}

static void on_slice(void *data, G_GNUC_UNUSED const Machine *machine, const Slice *slice) {
    Btf *btf = data;
    if (slice->lane != btf->lane)
        g_array_append_val(btf->changed_lanes, slice->lane);
}

static void on_state(void *data, G_GNUC_UNUSED const Machine *machine, Id id,
                     G_GNUC_UNUSED const Status *before, const Status *after) {
    Btf *btf = data;
    if (after->state != STATE_READY || !after->is_woken)
        return;
    if (process_of(btf, id)->state == PROCESS_UNSEEN)
        activate(btf, id);
    else
        make_ready(btf, id);
}

static void on_interrupt(void *data, G_GNUC_UNUSED const Machine *machine,
                         const Interrupt *interrupt) {
    Process *process = &((Btf *)data)->processes[interrupt->context];
    if (is_on_a_core(process))
        process->is_cut =
            interrupt->outcome == OUTCOME_LOST || interrupt->outcome == OUTCOME_UNFINISHED;
    else if (process->state == PROCESS_READY)
        process->state = PROCESS_TERMINATED;
}

/* BTF cannot give up a runnable, so one that may not end here stays suspended for ever. */
static void on_span(void *data, G_GNUC_UNUSED const Machine *machine, const Span *span) {
    Btf *btf = data;
    Process *process = &btf->processes[span->context];
    bool has_ended = span->outcome == OUTCOME_COMPLETE || span->outcome == OUTCOME_NO_BEGIN;
    bool may_end = has_ended && is_on_a_core(process) && span->depth + 1 == process->depth;
    bool is_given_up = span->context && !process->runnables[span->depth].entity;
    btf->stray_spans += span->outcome == OUTCOME_COMPLETE && !may_end && !is_given_up;
    btf->deep_spans += span->outcome == OUTCOME_COMPLETE && is_given_up;
    if (!span->context)
        return;
    if (is_on_a_core(process))
        put_runnable(btf, process, span->depth, may_end ? "terminate" : "suspend");
    process->depth--;
    for (uint32_t depth = span->depth; depth < process->depth; depth++)
        process->runnables[depth] = process->runnables[depth + 1];
}

static void begin_runnable(Btf *btf, Id actor, const Event *event) {
    Process *process = process_of(btf, actor);
    Party runnable =
        next_instance(btf, ENTITY_RUNNABLE, btf->lines.catalog->labels[event->id].group);
    if (!is_on_a_core(process) && process->depth >= SWITCHED_DEPTH)
        runnable.entity = NULL;
    if (process->depth == process->room) {
        process->room = MAX(2 * process->room, 1);
        process->runnables = g_renew(Party, process->runnables, process->room);
    }
    process->runnables[process->depth++] = runnable;
    if (is_on_a_core(process))
        btf_put_line(&btf->lines, process->party, runnable,
                     event->flags & EVENT_RESTATED ? "resume" : "start");
    else
        btf->stray_spans++;
}

static void put_noted(Btf *btf, Party source, Party target, const char *event, const Event *value) {
    char text[2 * TEXT_NUMBER_SIZE];
    char *at = stpcpy(text, event);
    *at++ = ',';
    *(value->kind == EVENT_GAUGE ? text_put_real(at, value->real)
                                 : text_put_int(at, value->value)) = 0;
    btf_put_line(&btf->lines, source, target,
                 value->kind != EVENT_GAUGE || isfinite(value->real) ? text : event);
}

/* In the short form that BTF has for spinlocks, which needs no count of waiters. */
static void put_lock(Btf *btf, Party user, const Event *event) {
    Party lock = {btf_entity(&btf->lines, ENTITY_OBJECT, event->id), 0};
    LockState *state = &btf->locks[event->id];
    if (event->kind == EVENT_GET) {
        btf_put_line(&btf->lines, user, lock, "requestsemaphore");
        if (*state == LOCK_HELD) /* its release was lost */
            btf_put_line(&btf->lines, lock, lock, "unlock");
        btf_put_line(&btf->lines, lock, lock, "lock");
        btf_put_line(&btf->lines, user, lock, "assigned");
    } else if (*state != LOCK_FREE) {
        btf_put_line(&btf->lines, user, lock, "released");
        btf_put_line(&btf->lines, lock, lock, "unlock");
    }
    *state = event->kind == EVENT_GET ? LOCK_HELD : LOCK_FREE;
}

static void put_access(Btf *btf, Id actor, const Event *event) {
    ObjectKind kind = btf->lines.catalog->objects[event->id].kind;
    Party user = source_of(btf, event->other ? event->other : actor);
    if (kind == OBJECT_MUTEX)
        put_lock(btf, user, event);
    else if (kind == OBJECT_SIGNAL)
        put_noted(btf, user, (Party){btf_entity(&btf->lines, ENTITY_OBJECT, event->id), 0},
                  event->kind == EVENT_PUT ? "write" : "read", event);
    else
        btf->object_events++;
}

static void put_event(Btf *btf, const Event *event) {
    Id actor = machine_actor(btf->machine, event);
    const Label *labels = btf->lines.catalog->labels;
    switch (event->kind) {
    case EVENT_SPAN_BEGIN:
        if (actor)
            begin_runnable(btf, actor, event);
        break;
    case EVENT_INSTANT:
        btf_put_line(&btf->lines, source_of(btf, actor),
                     next_instance(btf, ENTITY_INSTANT, labels[event->id].group), "trigger");
        break;
    case EVENT_COUNTER:
    case EVENT_GAUGE:
        put_noted(btf, source_of(btf, actor),
                  (Party){btf_entity(&btf->lines, ENTITY_COUNTER, labels[event->id].group), 0},
                  "write", event);
        break;
    case EVENT_PUT:
    case EVENT_GET:
        put_access(btf, actor, event);
        break;
    case EVENT_LOST:
        put_noted(btf, core(btf, event->lane), next_instance(btf, ENTITY_LOSS, 0), "trigger",
                  event);
        break;
    default:
        break;
    }
}

static void feed(Btf *btf, Machine *machine, const Event *event) {
    btf_set_time(&btf->lines,
                 machine->is_started ? export_time(machine, event->time) : MAX(event->time, 0));
    g_array_index(btf->changed_lanes, Id, 0) = btf->lane = event->lane;
    machine_feed(machine, event, 1);
    follow_lanes(btf);
    put_event(btf, event);
}

static bool write_btf(Export *export, G_GNUC_UNUSED GError **error) {
    const uint32_t *counts = export->catalog->counts;
    g_autofree Process *processes = g_new0(Process, counts[LIST_CONTEXTS]);
    g_autofree Id *on_core = g_new0(Id, counts[LIST_LANES]);
    g_autofree LockState *locks = g_new0(LockState, counts[LIST_OBJECTS]);
    g_autoptr(GArray) changed_lanes = g_array_set_size(g_array_new(false, true, sizeof(Id)), 1);
    Btf btf = {.machine = export->machine, processes, on_core, locks, changed_lanes};
    btf_lines_init(&btf.lines, export->output, export->catalog);
    machine_observe(export->machine, (Observer){.data = &btf,
                                                .on_slice = on_slice,
                                                .on_state = on_state,
                                                .on_span = on_span,
                                                .on_interrupt = on_interrupt});
    EXPORT_PREFETCH(export, LIST_LANES, btf.lines.entities[ENTITY_CORE], name);
    EXPORT_PREFETCH(export, LIST_CONTEXTS, processes, runnables);
    EXPORT_PREFETCH(export, LIST_CONTEXTS, btf.lines.entities[ENTITY_PROCESS], name);
    EXPORT_PREFETCH(export, LIST_LABELS, btf.lines.entities[ENTITY_RUNNABLE], name);
    EXPORT_PREFETCH(export, LIST_LABELS, export->catalog->labels, name);
    const Event *events = NULL;
    for (size_t count; (count = export_next(export, &events));)
        for (size_t i = 0; i < count; i++)
            feed(&btf, export->machine, &events[i]);
    machine_finish(export->machine);
    if (export->machine->is_started)
        follow_lanes(&btf);
    export_omit(export, btf.stray_spans, "spans that overlap others or begin or end off a core");
    export_omit(export, btf.deep_spans, "spans more than 64 deep that last over a switch");
    export_omit(export, btf.object_events, "uses of queues and other objects");
    export_omit(export, btf.lines.changed_names,
                "names as they were (they repeat or hold a comma or the like)");
    for (Id id = 0; id < counts[LIST_CONTEXTS]; id++)
        g_free(processes[id].runnables);
    btf_lines_clear(&btf.lines);
    return true;
}

const WriteFormat btf_writer = {
    .name = "btf",
    .suffixes = ".btf",
    .is_text = true,
    .dropped_kinds = ~(SCHEDULING_KINDS | KIND_BIT(EVENT_SPAN_BEGIN) | KIND_BIT(EVENT_SPAN_END) |
                       KIND_BIT(EVENT_INSTANT) | KIND_BIT(EVENT_COUNTER) | KIND_BIT(EVENT_GAUGE) |
                       KIND_BIT(EVENT_PUT) | KIND_BIT(EVENT_GET) | KIND_BIT(EVENT_EXIT)),
    .kinds_without_args = ALL_KINDS,
    .write = write_btf,
};
