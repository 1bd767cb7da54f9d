#include "timing/story.h"

#include "trace/batch.h"
#include "write/tks.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Catalog *catalog;
    Batch batch;
    Id lane;
} Teller;

/* clang-format off */
static const struct {
    const char *verb;
    EventKind kind;
    uint8_t detail;
    int type; /* of a new context or object */
} verbs[] = {
    {"run", EVENT_SWITCH, 0, 0}, {"yield", EVENT_SWITCH, 0, 0}, {"ready", EVENT_READY, 0, 0},
    {"sleep", EVENT_BLOCK, WAIT_SLEEP, 0}, {"done", EVENT_BLOCK, WAIT_DONE, 0},
    {"wait", EVENT_BLOCK, WAIT_OBJECT, OBJECT_QUEUE}, {"exit", EVENT_EXIT, 0, 0},
    {"await", EVENT_BLOCK, WAIT_OBJECT, OBJECT_CONDITION}, {"off", EVENT_BLOCK, WAIT_OTHER, 0},
    {"blocked", EVENT_BLOCK, WAIT_OBJECT, OBJECT_MUTEX},
    {"lock", EVENT_GET, 0, OBJECT_MUTEX}, {"unlock", EVENT_PUT, 0, OBJECT_MUTEX},
    {"take", EVENT_GET, 0, OBJECT_SEMAPHORE}, {"give", EVENT_PUT, 0, OBJECT_SEMAPHORE}, {"pause", EVENT_JOB_PAUSE, 0, 0},
    {"read", EVENT_GET, 0, OBJECT_SIGNAL}, {"write", EVENT_PUT, 0, OBJECT_SIGNAL},
    {"isr", EVENT_ISR_ENTER, 0, CONTEXT_ISR}, {"iret", EVENT_ISR_EXIT, 0, 0},
    {"open", EVENT_SPAN_BEGIN, 0, 0}, {"close", EVENT_SPAN_END, 0, 0}, {"log", EVENT_LOG, 0, 0},
    {"sample", EVENT_SAMPLE, 0, 0}, {"release", EVENT_JOB_RELEASE, 0, 0},
    {"begin", EVENT_JOB_BEGIN, 0, 0}, {"end", EVENT_JOB_END, 0, 0},
    {"summary", EVENT_JOB_SUMMARY, 0, 0}, {"lost", EVENT_LOST, LOSS_DROPPED, 0},
    {"cut", EVENT_LOST, LOSS_NOT_KEPT, 0}, {"reset", EVENT_LOST, LOSS_RESET, 0},
    {"start", EVENT_ASYNC_BEGIN, 0, 0}, {"finish", EVENT_ASYNC_END, 0, 0},
    {"flow", EVENT_FLOW, FLOW_BEGIN, 0},
    {"step", EVENT_FLOW, FLOW_STEP, 0}, {"arrive", EVENT_FLOW, FLOW_END, 0},
    {"stack", EVENT_STACK, 0, 0}, {"alloc", EVENT_ALLOC, 0, OBJECT_HEAP}, {"tick", EVENT_META, 0, 0},
    {"peak", EVENT_PEAK, 0, OBJECT_HEAP}, {"send", EVENT_PUT, 0, OBJECT_QUEUE},
    {"doze", EVENT_SLEEP, 0, 0}, {"wake", EVENT_WAKE, 0, 0}, {"blind", EVENT_LOST, LOSS_SWITCHES, 0}};
/* clang-format on */

static Id named(Catalog *catalog, List list, const char *name, int type) {
    for (Id id = 0; id < catalog->counts[list]; id++)
        if (!strcmp(catalog_name(catalog, list, id), name))
            return id;
    g_autofree char *file = g_strconcat("src/", name, ".c", NULL);
    if (list == LIST_CONTEXTS)
        return catalog_add_context(catalog, strcmp(name, "idle") ? type : CONTEXT_IDLE, name, 0);
    if (list == LIST_OBJECTS)
        return catalog_add_object(catalog, type, name, 0);
    Id label = catalog_site(catalog, (Label){.name = name, .file = file, .line = 7});
    return list == LIST_JOBS    ? catalog_job(catalog, label)
           : list == LIST_CALLS ? catalog_call(catalog, label, 0)
                                : label;
}

static bool declare(Teller *teller, const char *verb, const char *name, int64_t number) {
    Catalog *catalog = teller->catalog;
    if (!strcmp(verb, "task")) {
        Id task = named(catalog, LIST_CONTEXTS, name, CONTEXT_TASK);
        catalog->contexts[task].priority = (int32_t)number;
    } else if (!strcmp(verb, "thread") || !strcmp(verb, "process")) {
        Id thread = named(catalog, LIST_CONTEXTS, name, CONTEXT_THREAD);
        catalog->contexts[thread].process = (uint64_t)number;
        teller->lane = catalog_add_lane(catalog, name, thread);
    } else if (g_strv_contains((const char *[]){"exited", "killed", "crashed", NULL}, verb)) {
        catalog_set_fact(catalog,
                         *verb == 'e'   ? FACT_EXITED
                         : *verb == 'k' ? FACT_KILLED
                                        : FACT_CRASHED,
                         name);
    } else if (!strcmp(verb, "locks")) {
        catalog_set_fact(catalog, FACT_LOCKS, "with --locks");
    } else if (!strcmp(verb, "on")) {
        teller->lane = named(catalog, LIST_LANES, name, 0);
    } else if (g_strv_contains((const char *[]){"period", "deadline", "budget", NULL}, verb)) {
        Id id = named(catalog, LIST_JOBS, name, 0);
        Job *job = &catalog->jobs[id];
        *(*verb == 'p'   ? &job->period
          : *verb == 'd' ? &job->deadline
                         : &job->budget) = number * 1000;
    } else {
        return false;
    }
    return true;
}

static void add_frame(Teller *teller, int64_t time, const char *set) {
    Id job = named(teller->catalog, LIST_JOBS, set ? set : "frame", 0);
    if (teller->catalog->jobs[job].is_frame)
        batch_add(&teller->batch, EVENT_JOB_END, time, teller->lane, job);
    batch_add(&teller->batch, EVENT_JOB_RELEASE, time, teller->lane, job);
    batch_add(&teller->batch, EVENT_JOB_BEGIN, time, teller->lane, job);
    teller->catalog->jobs[job].is_frame = true;
}

static void fill_in(Teller *teller, Event *event, const char *name, int64_t number) {
    g_autoptr(GByteArray) args = g_byte_array_new();
    event->value = event->kind == EVENT_LOST ? strtol(name, NULL, 10) : number;
    if (event->kind == EVENT_STACK || event->kind == EVENT_ALLOC)
        event->other = event->kind == EVENT_STACK ? 1000 : (Id)number;
    if (event->kind != EVENT_JOB_SUMMARY)
        return;
    args_reset(args);
    args_add_integer(args, "count", ARG_INT, 5000);
    args_add_integer(args, "misses", ARG_INT, number);
    args_add_integer(args, "max_ns", ARG_INT, number ? 900000 : 300000);
    args_add_integer(args, "up_to_ns", ARG_INT, 150000);
    args_add_integer(args, "bucket", ARG_INT, 4000);
    args_add_integer(args, "up_to_ns", ARG_INT, number ? 900000 : 300000);
    args_add_integer(args, "bucket", ARG_INT, 1000);
    event->args = batch_keep_args(&teller->batch, args->data);
}

static void add_step(Teller *teller, char **words) {
    int64_t time = strtol(words[0], NULL, 10) * 1000;
    const char *name = words[2] ? words[2] : "";
    int64_t number = words[2] && words[3] ? strtol(words[3], NULL, 10) : 0;
    if (declare(teller, words[1], name, number))
        return;
    teller->lane = teller->lane ? teller->lane : catalog_add_lane(teller->catalog, "core 0", 0);
    if (!strcmp(words[1], "frame")) {
        add_frame(teller, time, words[2]);
        return;
    }
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(verbs) && strcmp(verbs[i].verb, words[1]) != 0)
        i++;
    assert_string_equal(verbs[i].verb, words[1]);
    bool is_block = verbs[i].kind == EVENT_BLOCK;
    List list = is_block ? LIST_OBJECTS : event_shapes[verbs[i].kind].id;
    Id id = list ? named(teller->catalog, list, name, verbs[i].type) : 0;
    Event *event = batch_add(&teller->batch, verbs[i].kind, time, teller->lane, is_block ? 0 : id);
    event->detail = verbs[i].detail;
    event->other = is_block ? id : 0;
    fill_in(teller, event, name, number);
}

const char *story_trace(const char *steps) {
    static int count;
    g_autofree char *name = g_strdup_printf("story%d.tks", count++);
    const char *path = scratch_path(name);
    g_autoptr(Catalog) catalog = catalog_new();
    Teller teller = {.catalog = catalog};
    g_auto(GStrv) lines = g_strsplit(steps, ";", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(*line), " ", -1);
        if (g_strv_length(words) > 1)
            add_step(&teller, words);
    }
    g_autoptr(Output) output = output_open(path, NULL);
    g_autoptr(TksWriter) writer = tks_writer_new(output, catalog);
    tks_writer_write(writer, teller.batch.events, teller.batch.count);
    tks_writer_finish(writer);
    assert_true(output_commit(output, NULL));
    batch_clear(&teller.batch);
    return path;
}
