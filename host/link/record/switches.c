#include "link/record/switches.h"

const struct perf_event_attr switches_event = {.type = PERF_TYPE_SOFTWARE,
                                               .config = PERF_COUNT_SW_DUMMY,
                                               .context_switch = 1,
                                               .task = 1,
                                               .comm = 1,
                                               .comm_exec = 1};

typedef struct {
    uint32_t pid, parent_pid, tid, parent_tid;
} TaskBody;

typedef struct {
    uint32_t pid, tid;
    char name[];
} NameBody;

static Id lane_of(Roster *roster, uint32_t pid, uint32_t tid) {
    Id lane = roster_find(roster, pid, tid);
    return lane ? lane : roster_add(roster, pid, tid);
}

static Event *add_running(const Roster *roster, Id lane, const PerfRecord *record, int64_t time,
                          Batch *batch) {
    Event *event = batch_add(batch, EVENT_SWITCH, time, lane, roster->catalog->lanes[lane].context);
    event->value = record->processor + 1;
    return event;
}

static void decode_switch(Roster *roster, const PerfRecord *record, int64_t time, Batch *batch) {
    Id lane = roster_find(roster, record->pid, record->tid);
    if (!lane)
        return;
    if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        add_running(roster, lane, record, time, batch);
    else if (record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
        batch_add(batch, EVENT_SWITCH, time, lane, 0)->value = record->processor + 1;
    else
        batch_add(batch, EVENT_BLOCK, time, lane, 0);
}

/* A new thread has its parent's name, and is ready but not yet running. */
static void decode_birth(Roster *roster, const TaskBody *task, int64_t time, Batch *batch) {
    Id parent = roster_find(roster, task->parent_pid, task->parent_tid);
    Id lane = lane_of(roster, task->pid, task->tid);
    Context *context = roster_context(roster, lane);
    if (!*context->name) {
        context->name = roster_context(roster, parent)->name;
        context->process_name = roster_context(roster, parent)->process_name;
    }
    batch_add(batch, EVENT_CREATE, time, lane, roster->catalog->lanes[lane].context);
    batch_add(batch, EVENT_SWITCH, time, lane, 0)->flags = EVENT_DERIVED;
}

static void decode_name(Roster *roster, const PerfRecord *record, int64_t time, Batch *batch) {
    const NameBody *body = (const void *)record->body;
    Id lane = lane_of(roster, body->pid, body->tid);
    Context *context = roster_context(roster, lane);
    context->name = catalog_text(roster->catalog, body->name, -1);
    if (!(record->misc & PERF_RECORD_MISC_COMM_EXEC))
        return;
    if (!g_str_has_prefix(context->process_name, context->name)) /* the kernel cuts names short */
        context->process_name = context->name;
    add_running(roster, lane, record, time, batch)->flags = EVENT_RESTATED;
}

static void decode_exit(Roster *roster, const TaskBody *task, int64_t time, Batch *batch) {
    Id lane = roster_find(roster, task->pid, task->tid);
    if (!lane)
        return;
    if (roster->is_watched)
        batch_add(batch, EVENT_EXIT, time, lane, 0);
    roster_forget(roster, lane);
}

static void add_loss(Id lane, LossCause cause, uint64_t count, int64_t time, Batch *batch) {
    Event *event = batch_add(batch, EVENT_LOST, time, lane, 0);
    event->value = (int64_t)count;
    event->detail = cause;
    event->flags = EVENT_DERIVED;
}

/* The kernel does not say whose records it dropped. Each lane is left in a gap with no count, which
 * its next switch ends. */
static void decode_loss(const Roster *roster, LossCause cause, uint64_t count, int64_t time,
                        Batch *batch) {
    for (size_t i = 0; i < roster->lanes.size; i++) {
        Id lane = roster->lanes.slots[i].id;
        if (!lane)
            continue;
        if (count)
            add_loss(lane, cause, count, time, batch);
        add_loss(lane, cause, count = 0, time, batch);
    }
}

void switches_decode(Roster *roster, const PerfRecord *record, int64_t time, Batch *batch) {
    if (record->type == PERF_RECORD_SWITCH)
        decode_switch(roster, record, time, batch);
    else if (record->type == PERF_RECORD_FORK)
        decode_birth(roster, (const void *)record->body, time, batch);
    else if (record->type == PERF_RECORD_COMM)
        decode_name(roster, record, time, batch);
    else if (record->type == PERF_RECORD_EXIT)
        decode_exit(roster, (const void *)record->body, time, batch);
    else if (record->type == PERF_RECORD_LOST)
        decode_loss(roster, LOSS_DROPPED, record->body[1], time, batch);
    else if (record->type == PERF_RING_FULL)
        decode_loss(roster, roster->is_watched ? LOSS_SWITCHES : LOSS_DROPPED, 0, time, batch);
    else if (record->type == PERF_RING_EMPTIED && roster->is_watched)
        decode_loss(roster, LOSS_DROPPED, 0, time, batch);
}
