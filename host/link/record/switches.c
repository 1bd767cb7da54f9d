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

static Id lane_of(Threads *threads, uint32_t pid, uint32_t tid) {
    Id lane = threads_find(threads, pid, tid);
    return lane ? lane : threads_add(threads, pid, tid);
}

static Event *add_running(const Threads *threads, Id lane, const PerfRecord *record, int64_t time,
                          Batch *batch) {
    Event *event = batch_add(batch, EVENT_SWITCH, time, lane, threads->catalog->lanes[lane].context);
    event->value = record->processor + 1;
    return event;
}

static void decode_switch(Threads *threads, const PerfRecord *record, int64_t time, Batch *batch) {
    Id lane = threads_find(threads, record->pid, record->tid);
    if (!lane)
        return;
    if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        add_running(threads, lane, record, time, batch);
    else if (record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
        batch_add(batch, EVENT_SWITCH, time, lane, 0)->value = record->processor + 1;
    else
        batch_add(batch, EVENT_BLOCK, time, lane, 0);
}

/* A new thread has its parent's name, and is ready but not yet running. */
static void decode_birth(Threads *threads, const TaskBody *task, int64_t time, Batch *batch) {
    Id parent = threads_find(threads, task->parent_pid, task->parent_tid);
    Id lane = lane_of(threads, task->pid, task->tid);
    Context *context = threads_context(threads, lane);
    if (!*context->name) {
        context->name = threads_context(threads, parent)->name;
        context->process_name = threads_context(threads, parent)->process_name;
    }
    batch_add(batch, EVENT_CREATE, time, lane, threads->catalog->lanes[lane].context);
    batch_add(batch, EVENT_SWITCH, time, lane, 0)->flags = EVENT_DERIVED;
}

static void decode_name(Threads *threads, const PerfRecord *record, int64_t time, Batch *batch) {
    const NameBody *body = (const void *)record->body;
    Id lane = lane_of(threads, body->pid, body->tid);
    Context *context = threads_context(threads, lane);
    context->name = catalog_text(threads->catalog, body->name, -1);
    if (!(record->misc & PERF_RECORD_MISC_COMM_EXEC))
        return;
    if (!g_str_has_prefix(context->process_name, context->name)) /* the kernel cuts names short */
        context->process_name = context->name;
    add_running(threads, lane, record, time, batch)->flags = EVENT_RESTATED;
}

static void decode_exit(Threads *threads, const TaskBody *task, int64_t time, Batch *batch) {
    Id lane = threads_find(threads, task->pid, task->tid);
    if (!lane)
        return;
    batch_add(batch, EVENT_EXIT, time, lane, 0);
    threads_forget(threads, lane);
}

/* The kernel does not say whose records it dropped. */
static void decode_loss(const Threads *threads, uint64_t count, int64_t time, Batch *batch) {
    for (size_t i = 0; i < threads->lanes.size; i++) {
        if (!threads->lanes.slots[i].id)
            continue;
        Event *event = batch_add(batch, EVENT_LOST, time, threads->lanes.slots[i].id, 0);
        event->value = (int64_t)count;
        event->flags = EVENT_DERIVED;
        count = 0;
    }
}

void switches_decode(Threads *threads, const PerfRecord *record, int64_t time, Batch *batch) {
    if (record->type == PERF_RECORD_SWITCH)
        decode_switch(threads, record, time, batch);
    else if (record->type == PERF_RECORD_FORK)
        decode_birth(threads, (const void *)record->body, time, batch);
    else if (record->type == PERF_RECORD_COMM)
        decode_name(threads, record, time, batch);
    else if (record->type == PERF_RECORD_EXIT)
        decode_exit(threads, (const void *)record->body, time, batch);
    else if (record->type == PERF_RECORD_LOST)
        decode_loss(threads, record->body[1], time, batch);
}
