/* Several files as one trace. */
#include "reading.h"

#include <inttypes.h>

static const char *btf_file(void) {
    return scratch_file(
        "ecu.btf", "#timeScale us\n1,Core_0,0,T,A,0,resume\n5,A,0,STI,pulse,0,trigger\n?\n", -1);
}

static const char *json_file(void) {
    return scratch_file("host.json",
                        "[{\"ph\":\"i\",\"ts\":1000,\"name\":\"early\"},"
                        "{\"ph\":\"i\",\"ts\":1002,\"name\":\"pulse\"}]",
                        -1);
}

TEST(a_stated_offset_moves_one_file) {
    char *offsets[] = {"host.json=-998us", NULL};
    ReadOptions options = {.offsets = offsets};
    g_autoptr(Trace) trace = OPEN(&options, btf_file(), json_file());
    g_autofree char *story = story_of(trace);
    assert_string_equal(
        story, "1000 switch A\n2000 instant early\n4000 instant pulse\n5000 instant pulse\n");
    assert_string_equal(trace->catalog->lanes[2].name, "ecu.btf: Core_0");
    assert_contains(trace->catalog->problems->pdata[0], "ecu.btf: line 4");
    assert_string_equal(catalog_fact(trace->catalog, "format"), "BTF, Chrome JSON");
    offsets[0] = "other.json=1ms";
    assert_refused(btf_file(), &options, "FILE is one of the traces");
}

TEST(one_shared_mark_gives_the_offset) {
    ReadOptions options = {.sync = "pulse"};
    g_autoptr(Trace) trace = OPEN(&options, btf_file(), json_file());
    g_autofree char *story = story_of(trace);
    assert_string_equal(
        story, "1000 switch A\n3000 instant early\n5000 instant pulse\n5000 instant pulse\n");
    g_auto(Run) run = RUN_TOOL("report", btf_file(), json_file(), "--sync", "early");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "ecu.btf has no mark, interrupt or flow named 'early'");
}

enum {
    SECONDS = 3600,
    FLIGHT_NS = 2000
};

/* A device whose clock started at `origin` and runs `ppm` fast, noting something every second. */
static const char *device_file(const char *name, int64_t origin, int ppm,
                               const char *const *forms) {
    g_autoptr(GString) text = g_string_new("[");
    for (int64_t i = 0; i < SECONDS; i++) {
        const char *form = forms[i % 2];
        int64_t ns = origin + i * (1000000000 + ppm * 1000) + (*form == 'f' ? FLIGHT_NS : 0);
        g_string_append_printf(
            text, "{\"ph\":\"%s\",\"name\":\"link\",\"id\":%" PRId64 ",\"ts\":%" PRId64 ".%03d},",
            form, i, ns / 1000, (int)(ns % 1000));
    }
    return scratch_file(name, text->str, -1);
}

static void assert_aligned(const char *const *first, const char *const *second, int64_t apart) {
    ReadOptions options = {.sync = "link"};
    g_autoptr(Trace) trace = OPEN(&options, device_file("a.json", 5, 0, first),
                                  device_file("b.json", INT64_C(1700000000000000000), 100, second));
    g_autofree char *story = story_of(trace);
    g_auto(GStrv) lines = g_strsplit(story, "\n", -1);
    assert_int_equal(g_strv_length(lines), 2 * SECONDS + 1);
    for (char **pair = lines; pair[1]; pair += 2) {
        int64_t gap = g_ascii_strtoll(pair[1], NULL, 10) - g_ascii_strtoll(pair[0], NULL, 10);
        assert_true(ABS(gap - apart) <= 3);
        assert_null(strstr(pair[0], "(end)"));
    }
    g_autofree char *key = g_strconcat("clock of ", scratch_path("b.json"), NULL);
    assert_contains(catalog_fact(trace->catalog, key), "drift -99.99 ppm, error at most");
}

TEST(drift_is_fitted_to_shared_marks) {
    const char *const marks[] = {"i", "i"};
    assert_aligned(marks, marks, 0);
}

TEST(drift_is_fitted_so_that_no_flow_arrives_before_it_leaves) {
    assert_aligned((const char *const[]){"s", "f"}, (const char *const[]){"f", "s"}, FLIGHT_NS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stated_offset_moves_one_file),
        cmocka_unit_test(one_shared_mark_gives_the_offset),
        cmocka_unit_test(drift_is_fitted_to_shared_marks),
        cmocka_unit_test(drift_is_fitted_so_that_no_flow_arrives_before_it_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
