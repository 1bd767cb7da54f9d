/* Heap totals of ESP32 recordings, against those that Espressif's own decoder printed. */
#include "rows.h"

static void check(Json *report, int64_t events, int64_t bytes, int64_t blocks) {
    assert_int_equal(json_length(report, "heaps"), 1);
    Json *heap = json_item(report, "heaps", 0);
    assert_int_equal(json_int(heap, "allocations") + json_int(heap, "frees"), events);
    assert_int_equal(json_int(heap, "unfreed_bytes"), bytes);
    assert_int_equal(json_int(heap, "unfreed_blocks"), blocks);
    for (size_t i = 0; i < json_length(report, "heap_owners"); i++)
        bytes -= json_int(json_item(report, "heap_owners", i), "unfreed_bytes");
    assert_int_equal(bytes, 0);
    yajl_tree_free(report);
}

#define RECORDING(name) corpus_path("systemview/esp32-" name ".svdat")

TEST(unfreed_blocks_match) {
    check(TOOL_JSON("report", RECORDING("2024-interleaved")), 99, 17706, 45);
    check(TOOL_JSON("report", RECORDING("2025-core0"), RECORDING("2025-core1")), 99, 17706, 45);
    check(TOOL_JSON("report", RECORDING("2018-core0"), RECORDING("2018-core1")), 14, 374, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(unfreed_blocks_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
