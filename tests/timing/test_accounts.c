/* Job instances and their accounts, against the simulator's truth. */
#include "analyse/explain/bookmarks.h"
#include "analyse/explain/explain.h"
#include "analyse/report.h"
#include "base/per_id.h"
#include "sim/sim.h"
#include "support/script.h"

enum {
    SCHEDULES = 1000,
    EVENTS = 1000
};

/* Paths such as "/blocking mutex0/preemption task2", each with its time. */
typedef GHashTable Sums;

static void add(Sums *sums, const char *path, int64_t ns) {
    gsize sum = GPOINTER_TO_SIZE(g_hash_table_lookup(sums, path)) + (gsize)ns;
    g_hash_table_insert(sums, (char *)g_intern_string(path), GSIZE_TO_POINTER(sum));
}

static int64_t sum_of(Sums *sums, const char *path) {
    return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(sums, path));
}

/* The true account of one instance, read off the simulator's scenes. */
typedef struct {
    const Catalog *catalog;
    const SimTruth *truth;
    const SimInterval *job;
    int64_t earlier_end; /* of the task's instance before */
    bool is_coarse;      /* the top level alone, and own work as one part */
    Sums *sums;
    int64_t doubtful_ns; /* a loss hid the task, or the core that it would run on */
    uint32_t seed;
} Reckoning;

/* The first later scene in which the task is in another state; null if there is none by then. */
static const SimScene *next_state(const Reckoning *at, const SimScene *scene, int task,
                                  bool *is_hidden) {
    const SimScene *end = (const SimScene *)at->truth->scenes->data + at->truth->scenes->len;
    for (SimTaskView now = scene->tasks[task]; scene < end; scene++) {
        *is_hidden |= scene->tasks[task].is_hidden;
        for (int core = 0; core < at->truth->core_count; core++)
            *is_hidden |= scene->cores[core].is_losing;
        if (scene->tasks[task].state != now.state || scene->tasks[task].runs != now.runs)
            return scene;
    }
    return NULL;
}

static void append_contention(const Reckoning *at, GString *path, const SimScene *scene, int task,
                              int core) {
    const Context *runner = &at->catalog->contexts[scene->cores[core].context];
    const SimTaskView *view = &scene->tasks[task];
    bool is_earlier = task == at->job->task && scene->begin < at->earlier_end;
    if (scene->cores[core].context == view->context)
        g_string_append_printf(
            path, "/own %s",
            at->catalog->labels[at->is_coarse || is_earlier ? 0 : view->span].name);
    else if (!scene->cores[core].context || runner->kind == CONTEXT_IDLE)
        g_string_append(path, "/scheduler ");
    else
        g_string_append_printf(
            path, "/%s %s", runner->kind == CONTEXT_ISR ? "interrupt" : "preemption", runner->name);
}

/* Who holds what the task waits for, or else who will wake it. */
static Id awaited(const Reckoning *at, const SimScene *scene, int task) {
    bool is_hidden = false;
    int holder = scene->tasks[task].holder;
    return holder >= 0 ? scene->tasks[holder].context
                       : next_state(at, scene, task, &is_hidden)->tasks[task].waker;
}

/* `chain` has a bit for each task that waits for this one. */
static void reckon(Reckoning *at, GString *path, const SimScene *scene, int task, unsigned chain) {
    const SimTaskView *view = &scene->tasks[task];
    bool is_hidden = view->is_hidden;
    int64_t ns = scene->end - scene->begin;
    Id next_in_chain = 0;
    if (view->state == SIM_RUNNING) {
        append_contention(at, path, scene, task, view->core);
    } else if (view->state == SIM_READY) {
        const SimScene *next = next_state(at, scene, task, &is_hidden);
        append_contention(at, path, scene, task, next->tasks[task].core);
    } else if (view->state == SIM_AWAITING_RELEASE && !chain) {
        next_state(at, scene, task, &is_hidden);
        append_contention(at, path, scene, task, task % at->truth->core_count);
    } else if (view->state == SIM_SLEEPING) {
        g_string_append(path, "/sleep ");
    } else {
        next_in_chain = at->is_coarse ? 0 : awaited(at, scene, task);
        g_string_append_printf(path, "/blocking %s%s", at->catalog->objects[view->object].name,
                               at->catalog->contexts[next_in_chain].name);
    }
    at->doubtful_ns += is_hidden ? ns : 0;
    add(at->sums, path->str, is_hidden ? 0 : ns);
    chain |= 1U << task;
    for (int other = 0; other < at->truth->task_count; other++)
        if (scene->tasks[other].context == next_in_chain && !(chain >> other & 1))
            reckon(at, path, scene, other, chain);
}

static void reckon_instance(Reckoning *at) {
    const SimScene *scene = sim_scene_at(at->truth, at->job->release);
    for (int64_t time = at->job->release; time < at->job->end; time = scene++->end) {
        g_autoptr(GString) path = g_string_new(NULL);
        if (scene->end > scene->begin)
            reckon(at, path, scene, at->job->task, 0);
    }
}

/* The same paths from an account. The spans of those who preempt are left out. */
static void sum_account(const Reckoning *at, const Account *account, Sums *sums) {
    g_autofree const char **paths = g_new0(const char *, account->parts->len);
    paths[0] = "";
    for (uint32_t i = 1; i < account->parts->len; i++) {
        const Part *part = account_part(account, i);
        bool is_held = part->key.kind == PART_BLOCKING && !at->is_coarse;
        if (!paths[part->key.parent])
            continue;
        g_autofree char *path = g_strconcat(
            paths[part->key.parent], "/", part_kind_names[part->key.kind], " ",
            at->is_coarse && part->key.kind == PART_OWN ? "" : part_by_name(at->catalog, part),
            at->catalog->contexts[is_held ? part->key.holder : 0].name, NULL);
        add(sums, path, part->ns);
        paths[i] = is_held ? g_intern_string(path) : NULL;
    }
}

/* Where a loss leaves doubt, that time may be unknown or given to any part. The rest is exact. */
static void check_account(Reckoning *at, const Account *account) {
    g_autoptr(GHashTable) real = at->sums = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    reckon_instance(at);
    sum_account(at, account, told);
    int64_t total = 0;
    for (uint32_t i = 1; i < account->parts->len; i++)
        total += account_part(account, i)->key.parent ? 0 : account_part(account, i)->ns;
    assert_int_equal(total, at->job->end - at->job->release);
    for (int side = 0; side < 2; side++) {
        GHashTableIter paths;
        g_hash_table_iter_init(&paths, side ? real : told);
        for (void *path = NULL; g_hash_table_iter_next(&paths, &path, NULL);)
            if (sum_of(told, path) < sum_of(real, path) ||
                sum_of(told, path) > sum_of(real, path) + at->doubtful_ns)
                fail_msg("seed %u, task%d instance %ld, %s: told %ld ns, truly %ld ns", at->seed,
                         at->job->task, (long)at->job->number, (char *)path,
                         (long)sum_of(told, path), (long)sum_of(real, path));
    }
}

static void keep_instance(void *kept, G_GNUC_UNUSED const Machine *machine,
                          const Instance *instance) {
    if (instance->fate <= FATE_CROSSED)
        g_array_append_val((GArray *)kept, *instance);
}

static const SimInterval *true_job(const SimTruth *truth, int task, int64_t number) {
    for (guint i = 0; i < truth->jobs->len; i++) {
        const SimInterval *job = &g_array_index(truth->jobs, SimInterval, i);
        if (job->task == task && job->number == number)
            return job;
    }
    return NULL;
}

typedef struct {
    int64_t accounts, kinds[PART_KINDS], chains;
} Coverage;

static void note_coverage(Coverage *coverage, const Account *account) {
    coverage->accounts++;
    for (uint32_t i = 1; i < account->parts->len; i++) {
        const Part *part = account_part(account, i);
        coverage->kinds[part->key.kind] += !part->key.parent;
        coverage->chains += part->key.parent && part->key.kind == PART_BLOCKING && part->key.by;
    }
}

static void check_schedule(uint32_t seed, Coverage *coverage) {
    SimOptions options = {.seed = seed,
                          .events = EVENTS,
                          .inherits = seed & 1,
                          .migrates = seed & 2,
                          .loses = seed % 3 == 0,
                          .load = 40 + (int)(seed % 5) * 10};
    g_auto(SimTruth) truth = {0};
    g_autoptr(Trace) trace = sim_trace(options, &truth);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    g_autoptr(GArray) instances = per_id_new(Instance);
    g_autoptr(JobTracker) tracker = job_tracker_start(machine, NULL, keep_instance, instances);
    g_autoptr(GPtrArray) bookmarks = bookmarks_run(machine, trace);
    job_tracker_finish(tracker, machine);
    assert_true(options.loses || instances->len == truth.jobs->len);
    for (guint i = 0; i < instances->len; i++) {
        const Instance *instance = &g_array_index(instances, Instance, i);
        const SimInterval *job = true_job(&truth, (int)instance->job - 1, instance->number);
        const SimInterval *earlier = true_job(&truth, job->task, job->number - 1);
        assert_int_equal(instance->release, job->release);
        assert_int_equal(instance->end, job->end);
        assert_true(instance->fate == FATE_CROSSED ||
                    (instance->begin == job->begin && instance->usage.net_ns == job->cpu_ns));
        const Machine *from = bookmarks_resume(bookmarks, trace, instance->release, NULL);
        g_autoptr(Account) account = account_take(trace, from, instance);
        check_account(&(Reckoning){trace->catalog, &truth, job, earlier ? earlier->end : 0,
                                   options.loses, .seed = seed},
                      account);
        note_coverage(coverage, account);
    }
}

TEST(every_account_equals_the_truth) {
    Coverage coverage = {0};
    for (uint32_t seed = 0; seed < SCHEDULES; seed++)
        check_schedule(seed, &coverage);
    print_message("%ld accounts, %ld waits within waits\n", (long)coverage.accounts,
                  (long)coverage.chains);
    assert_true(coverage.chains > SCHEDULES / 10);
    for (PartKind kind = 0; kind < PART_KINDS; kind++)
        assert_true(coverage.kinds[kind] > SCHEDULES / 10);
}

/* Long enough that the instance is reached from a bookmark. */
TEST(explain_finds_the_worst_miss_of_a_long_trace) {
    SimOptions options = {.seed = 3, .cores = 1, .events = 120000, .load = 60};
    g_auto(SimTruth) truth = {0};
    g_autoptr(Trace) trace = sim_trace(options, &truth);
    Answer answer;
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    assert_true(explain_trace(trace, machine, &(Question){0}, &answer, NULL));
    g_autoptr(Account) account = answer.account;
    const SimInterval *worst = &g_array_index(truth.jobs, SimInterval, 0);
    int64_t most_late = 0;
    for (guint i = 0; i < truth.jobs->len; i++) {
        const SimInterval *job = &g_array_index(truth.jobs, SimInterval, i);
        int64_t lateness = job->end - job->release - trace->catalog->jobs[job->task + 1].deadline;
        worst = lateness > most_late ? job : worst;
        most_late = MAX(most_late, lateness);
    }
    assert_true(most_late > 0);
    assert_int_equal(account->instance.release, worst->release);
    const SimInterval *earlier = true_job(&truth, worst->task, worst->number - 1);
    check_account(&(Reckoning){trace->catalog, &truth, worst, earlier ? earlier->end : 0, false,
                               .seed = options.seed},
                  account);
    int64_t typical_ns = 0;
    for (uint32_t i = 1; i < account->parts->len; i++)
        typical_ns +=
            account_part(account, i)->key.parent ? 0 : account_part(account, i)->typical_ns;
    assert_int_equal(typical_ns, instance_response(&account->typical));
}

/* Events of every kind in no sensible order, as a damaged or foreign trace may have. */
static void write_nonsense(Catalog *catalog, Batch *batch, void *seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(*(uint32_t *)seed);
    static const char *const names[] = {"a", "b", "c", "d", "e"};
    for (int i = 0; i < 5; i++) {
        Id label = catalog_label(catalog, names[i], -1);
        Id context = catalog_add_context(catalog, (ContextKind)(i % 4), names[i], 0);
        Id job = catalog_job(catalog, label);
        catalog->contexts[context].priority = i;
        catalog->jobs[job] = (Job){label, i == 4, i * INT64_C(40), i % 2 * INT64_C(30), 5};
        catalog_add_object(catalog, i % 2 ? OBJECT_MUTEX : OBJECT_SIGNAL, names[i], 0);
        catalog_call(catalog, label, 0);
        catalog_add_lane(catalog, names[i], i == 3 ? context : 0);
    }
    int64_t longest_step = *(uint32_t *)seed % 8 ? 20 : TIME_LIMIT / 200;
    int lanes = g_rand_int_range(random, 1, 5);
    for (int64_t i = 0, time = -100 * longest_step; i < 300; i++) {
        EventKind kind = g_rand_int_range(random, 0, EVENT_KINDS);
        if (kind == EVENT_LOST && g_rand_int_range(random, 0, 4))
            continue;
        const EventShape *shape = &event_shapes[kind];
        time += (int64_t)(g_rand_double(random) * (double)longest_step);
        Event *event = batch_add(batch, kind, time, g_rand_int_range(random, 0, lanes) + 1,
                                 shape->id ? g_rand_int_range(random, 0, 6) : 0);
        event->other = shape->other ? g_rand_int_range(random, 0, 6) : 0;
        event->detail = (uint8_t)g_rand_int_range(random, 0, MAX(shape->detail_count, 1));
        event->value = g_rand_int_range(random, 0, 3);
    }
}

TEST(any_events_give_an_account_that_sums) {
    int explained = 0;
    for (uint32_t seed = 0; seed < 3000; seed++) {
        g_autoptr(Trace) trace = script_trace(write_nonsense, &seed);
        g_autoptr(Machine) machine = machine_new(trace->catalog);
        g_autoptr(Report) report = report_start(machine, NULL);
        Answer answer = {0};
        explained +=
            explain_trace(trace, machine, &(Question){.kind = seed % TOPIC_KINDS}, &answer, NULL);
        document_free(report_tabulate(report));
        assert_true(trace_seek(trace, TRACE_START, NULL));
        g_autoptr(Document) ending = explain_ending(trace, NULL);
        assert_contains(document_find(ending, "summary")->text, "The last event");
        g_autoptr(Account) account = answer.account;
        if (!account)
            continue;
        g_autoptr(Document) document = explain_account(trace->catalog, &answer.topic, account);
        const Table *parts = document_find(document, "parts");
        int64_t sum = 0;
        for (size_t row = 0; row < parts->row_count; row++)
            sum += table_cell(parts, row, "ns")->value;
        assert_int_equal(sum, instance_response(&account->instance));
    }
    assert_true(explained > 2000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_account_equals_the_truth),
        cmocka_unit_test(any_events_give_an_account_that_sums),
        cmocka_unit_test(explain_finds_the_worst_miss_of_a_long_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
