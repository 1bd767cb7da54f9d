#include "analyse/explain/foresight.h"

#include "base/per_id.h"

enum {
    EVENTS_AHEAD = 1 << 16
};

/* The changes of one context that only the scout has seen. */
typedef struct {
    GArray *changes; /* NextState */
    guint passed;
} Future;

typedef struct {
    Id by;
    int64_t time;
} Signal;

struct Foresight {
    Trace *trace;
    Machine *scout;
    int64_t until;
    GArray *futures;
    GArray *signals; /* the last of each condition */
    GQueue batches, spares;
    Batch *given;
    size_t events_ahead;
    bool is_at_end;
};

static void note_signal(void *data, const Machine *scout, const Event *event) {
    *per_id(((Foresight *)data)->signals, Signal, event->id) =
        (Signal){machine_actor(scout, event), event->time};
}

/* No event makes a thread ready, so whoever last signalled its condition is taken to have. */
static Id waker_of(const Foresight *foresight, const Status *before, const Status *after) {
    if (before->state != STATE_BLOCKED || after->state != STATE_RUNNING)
        return after->waker;
    const Signal *signal = per_id(foresight->signals, Signal, before->object);
    return signal->time >= before->since ? signal->by : 0;
}

static void foresee(void *data, const Machine *scout, Id context, const Status *before,
                    const Status *after) {
    Future *future = per_id(((Foresight *)data)->futures, Future, context);
    if (!future->changes)
        future->changes = per_id_new(NextState);
    NextState next = {after->state, after->is_timed, scout->contexts[context].lane,
                      waker_of(data, before, after), scout->gap_edges};
    g_array_append_val(future->changes, next);
}

static void catch_up(void *data, G_GNUC_UNUSED const Machine *machine, Id context,
                     G_GNUC_UNUSED const Status *before, G_GNUC_UNUSED const Status *after) {
    Future *future = per_id(((Foresight *)data)->futures, Future, context);
    if (++future->passed * 2 >= future->changes->len) {
        g_array_remove_range(future->changes, 0, future->passed);
        future->passed = 0;
    }
}

Foresight *foresight_new(Machine *machine, Trace *trace, int64_t until) {
    Foresight *foresight = g_new(Foresight, 1);
    *foresight = (Foresight){.trace = trace,
                             .scout = machine_copy(machine),
                             .until = until,
                             .futures = per_id_new(Future),
                             .signals = per_id_new(Signal)};
    machine_observe(foresight->scout, (Observer){.data = foresight, .on_state = foresee});
    machine_observe(foresight->scout, (Observer){.data = foresight,
                                                 .kinds = KIND_BIT(EVENT_PUT),
                                                 .objects = KIND_BIT(OBJECT_CONDITION),
                                                 .on_event = note_signal});
    machine_observe(machine, (Observer){.data = foresight, .on_state = catch_up});
    return foresight;
}

static void free_batch(void *batch) {
    batch_clear(batch);
    g_free(batch);
}

void foresight_free(Foresight *foresight) {
    if (!foresight)
        return;
    for (Id id = 0; id < foresight->futures->len; id++)
        if (per_id(foresight->futures, Future, id)->changes)
            g_array_unref(per_id(foresight->futures, Future, id)->changes);
    g_array_unref(foresight->futures);
    g_array_unref(foresight->signals);
    if (foresight->given)
        free_batch(foresight->given);
    g_queue_clear_full(&foresight->batches, free_batch);
    g_queue_clear_full(&foresight->spares, free_batch);
    machine_free(foresight->scout);
    g_free(foresight);
}

Machine *foresight_scout(const Foresight *foresight) {
    return foresight->scout;
}

static void read_ahead(Foresight *foresight) {
    const Event *events = NULL;
    size_t count = trace_next(foresight->trace, &events);
    foresight->is_at_end = !count || events[count - 1].time > foresight->until;
    while (count && events[count - 1].time > foresight->until)
        count--;
    if (!count)
        return;
    Batch *batch =
        foresight->spares.length ? g_queue_pop_head(&foresight->spares) : g_new0(Batch, 1);
    batch_empty(batch);
    batch_add_copies(batch, events, count);
    machine_feed(foresight->scout, events, count);
    g_queue_push_tail(&foresight->batches, batch);
    foresight->events_ahead += count;
}

size_t foresight_next(Foresight *foresight, const Event **events) {
    if (foresight->given)
        g_queue_push_tail(&foresight->spares, foresight->given);
    while (!foresight->is_at_end && foresight->events_ahead < EVENTS_AHEAD)
        read_ahead(foresight);
    foresight->given = g_queue_pop_head(&foresight->batches);
    if (!foresight->given)
        return 0;
    foresight->events_ahead -= foresight->given->count;
    *events = foresight->given->events;
    return foresight->given->count;
}

NextState foresight_of(const Foresight *foresight, Id context, guint skipped) {
    const Future *future = per_id(foresight->futures, Future, context);
    if (!future->changes || future->passed + skipped >= future->changes->len)
        return (NextState){0};
    return g_array_index(future->changes, NextState, future->passed + skipped);
}
