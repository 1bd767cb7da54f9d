/* What must hold on firmware and Linux alike. */
#ifndef COST_PROFILES_H
#define COST_PROFILES_H

#include "calls.h"
#include "support/test.h"

static inline int64_t figure(Json *report, const char *table, const char *name, const char *key) {
    return json_int(json_named(report, table, name), key);
}

static inline bool has_row(Json *report, const char *table, const char *name) {
    for (size_t i = 0; i < json_length(report, table); i++)
        if (g_str_equal(json_text(json_item(report, table, i), "name"), name))
            return true;
    return false;
}

static inline void assert_split(Json *report) {
    static const char *const names[] = {"seventy", "twenty", "ten"};
    static const double shares[] = {0.7, 0.2, 0.1};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Json *function = json_named(report, "hot_functions", names[i]);
        print_message("%s: %.1f%%\n", names[i], 100 * json_number(function, "self_share"));
        assert_float_equal(json_number(function, "self_share"), shares[i], 0.03);
        assert_contains(json_text(function, "file"), "split.h");
    }
    assert_false(has_row(report, "hot_functions", "elsewhere"));
}

static inline void assert_calls(Json *report) {
    assert_int_equal(figure(report, "spans", "fibonacci", "count"), FIBONACCI_CALLS);
    assert_int_equal(figure(report, "spans", "slow_part", "count"), 1);
    assert_int_equal(figure(report, "call_tree", "slow_part", "depth"), 2);
    assert_int_equal(figure(report, "hot_spans", "fibonacci", "total_ns"),
                     figure(report, "call_tree", "fibonacci", "total_ns"));
    assert_int_equal(json_length(report, "unmatched"), 0);
}

#endif
