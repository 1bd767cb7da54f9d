/* Jobs and explanations of other tracers' recordings. */
#include "support/test.h"

#include <string.h>

TEST(response_times_equal_the_corpus_figures) {
    static const char *const keys[][2] = {{"completed", "count"},
                                          {"response_min", "response_min_ns"},
                                          {"response_max", "response_max_ns"},
                                          {"response_sum", "response_total_ns"},
                                          {"start_delay_max", "start_delay_max_ns"}};
    g_autoptr(Json) report = TOOL_JSON("report", corpus_path("btf/ta-simulator-2core.btf"));
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(corpus_path("btf/expected.tsv"), &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    size_t compared = 0;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
            if (!g_str_has_prefix(*line, "ta-simulator-2core.btf\ttask:") ||
                strcmp(fields[2], keys[i][0]) != 0)
                continue;
            Json *job = json_named(report, "jobs", fields[1] + strlen("task:"));
            assert_int_equal(json_int(job, keys[i][1]), g_ascii_strtoll(fields[3], NULL, 10));
            compared++;
        }
    }
    assert_int_equal(compared, json_length(report, "jobs") * G_N_ELEMENTS(keys));
}

/* Explains each job's longest instance, and returns the time that is unknown in all of them. */
static int64_t explain_each_job(const char *name) {
    const char *path = corpus_path(name);
    g_autoptr(Json) report = TOOL_JSON("report", path);
    int64_t unknown_ns = 0;
    assert_true(json_length(report, "jobs") > 0);
    for (size_t i = 0; i < json_length(report, "jobs"); i++) {
        Json *job = json_item(report, "jobs", i);
        g_autoptr(Json) json = TOOL_JSON("explain", path, "--job", json_text(job, "name"));
        int64_t sum = 0;
        for (size_t at = 0; at < json_length(json, "parts"); at++) {
            Json *part = json_item(json, "parts", at);
            sum += json_int(part, "ns");
            unknown_ns += strcmp(json_text(part, "kind"), "unknown") ? 0 : json_int(part, "ns");
        }
        assert_int_equal(sum, json_int(json, "response_ns"));
        bool is_finished = YAJL_IS_TRUE(json_member(json, "finished"));
        assert_int_equal(sum, json_int(job, is_finished ? "response_max_ns" : "longest_seen_ns"));
    }
    return unknown_ns;
}

TEST(the_worst_instance_of_each_job_is_accounted_for) {
    assert_int_equal(explain_each_job("btf/ta-simulator-2core.btf"), 100); /* before any start */
    assert_int_equal(explain_each_job("btf/freertos-8cores.btf.gz"), 0);
    assert_in_range(explain_each_job("systemview/f446-notify.svdat"), 0, 1000000);
    assert_in_range(explain_each_job("systemview/esp32-2024-interleaved.svdat"), 0, 1000000);
    assert_in_range(explain_each_job("systemview/nrf52-zephyr-blinky.svdat"), 0, 1000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(response_times_equal_the_corpus_figures),
        cmocka_unit_test(the_worst_instance_of_each_job_is_accounted_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
