/* The state machine and the report, against the simulator's truth. */
#include "sim/sim.h"

#include "base/per_id.h"
#include "machine/machine.h"
#include "support/script.h"

enum {
    SCHEDULES = 200,
    EVENTS = 3000
};

static SimOptions schedule(uint32_t seed, bool loses) {
    return (SimOptions){
        .seed = seed, .events = EVENTS, .inherits = seed & 1, .migrates = seed & 2, .loses = loses};
}

typedef struct {
    GArray *slices, *spans, *gaps;
} Seen;

static void see_slice(void *data, G_GNUC_UNUSED const Machine *machine, const Slice *slice) {
    g_array_append_val(((Seen *)data)->slices, *slice);
}

static void see_span(void *data, G_GNUC_UNUSED const Machine *machine, const Span *span) {
    if (span->outcome == OUTCOME_COMPLETE)
        g_array_append_val(((Seen *)data)->spans, *span);
}

static void see_gap(void *data, G_GNUC_UNUSED const Machine *machine, const Gap *gap) {
    g_array_append_val(((Seen *)data)->gaps, *gap);
}

/* Each core's slices tile the trace, and say what ran, or unknown just where events were lost. */
static void check_core(const SimTruth *truth, const Seen *seen, const Machine *machine, int core) {
    const SimScene *scene = (const SimScene *)truth->scenes->data;
    const SimScene *last = scene + truth->scenes->len;
    int64_t covered = machine->start;
    for (guint i = 0; i < seen->slices->len; i++) {
        const Slice *slice = &g_array_index(seen->slices, Slice, i);
        if (slice->lane != (Id)core + 1)
            continue;
        assert_int_equal(slice->begin, covered);
        covered = slice->end;
        for (; scene < last && scene->end <= slice->end; scene++) {
            const SimCoreView *view = &scene->cores[core];
            if (scene->begin == scene->end)
                continue;
            assert_int_equal(slice->activity == ACTIVITY_UNKNOWN, view->is_losing);
            assert_int_equal(slice->context, view->is_losing ? 0 : view->context);
        }
    }
    assert_int_equal(covered, machine->now);
}

static bool is_ever_hidden(const SimTruth *truth, const SimInterval *interval) {
    const SimScene *scene = sim_scene_at(truth, interval->release);
    for (int64_t time = interval->release; time < interval->end; time = scene++->end)
        if (scene->tasks[interval->task].is_hidden)
            return true;
    return false;
}

/* Every span that is called complete really happened so, and with no loss none is missing. */
static void check_spans(const SimTruth *truth, const Seen *seen) {
    guint at = 0;
    for (guint i = 0; i < seen->spans->len; i++, at++) {
        const Span *span = &g_array_index(seen->spans, Span, i);
        const SimInterval *real = (const SimInterval *)truth->spans->data;
        while (at < truth->spans->len &&
               (real[at].end != span->end || real[at].label != span->label))
            at++;
        assert_true(at < truth->spans->len);
        assert_int_equal(span->begin, real[at].begin);
        assert_int_equal(span->cpu_ns, real[at].cpu_ns);
        assert_false(is_ever_hidden(truth, &real[at]));
    }
    assert_true(seen->gaps->len || seen->spans->len == truth->spans->len);
}

static int64_t check_machine(SimOptions options) {
    g_auto(SimTruth) truth = {0};
    g_autoptr(Trace) trace = sim_trace(options, &truth);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    g_autoptr(GArray) slices = per_id_new(Slice);
    g_autoptr(GArray) spans = per_id_new(Span);
    g_autoptr(GArray) gaps = per_id_new(Gap);
    Seen seen = {slices, spans, gaps};
    machine_observe(
        machine,
        (Observer){.data = &seen, .on_slice = see_slice, .on_span = see_span, .on_gap = see_gap});
    machine_run(machine, trace);
    assert_int_equal(machine->events, truth.events);
    for (int core = 0; core < truth.core_count; core++)
        check_core(&truth, &seen, machine, core);
    check_spans(&truth, &seen);
    return truth.lost_events;
}

TEST(the_machine_sees_what_happened) {
    for (uint32_t seed = 0; seed < SCHEDULES; seed++)
        check_machine(schedule(seed, false));
    check_machine((SimOptions){.cores = SIM_CORE_LIMIT, .events = 5000, .migrates = true});
}

TEST(nothing_is_invented_across_a_gap) {
    int64_t lost = 0;
    for (uint32_t seed = 0; seed < SCHEDULES; seed++)
        lost += check_machine(schedule(seed, true));
    assert_true(lost > SCHEDULES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_machine_sees_what_happened),
        cmocka_unit_test(nothing_is_invented_across_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
