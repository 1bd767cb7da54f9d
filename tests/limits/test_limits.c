/* Input past each limit in docs/limits.md, with the tool's memory and processor time capped. */
#include "limits/capped.h"
#include "machine/machine.h"
#include "read/systemview/protocol.h"
#include "sim/shapes.h"
#include "sim/sim.h"
#include "write/tks.h"
#include "write/tks_chunks.h"

/* 64 GB each. */
TEST(compression_bombs) {
    assert_refused("head -c 16M /dev/zero | zstd -q >$1.z; "
                   "cat $(yes $1.z | head -4000) >$1; $0 report $1",
                   "times its size");
    assert_refused("head -c 16M /dev/zero | gzip >$1.z; "
                   "cat $(yes $1.z | head -4000) | $0 report -",
                   "times its size");
}

/* Writes that many chunks of the same bytes, on one stream or each on its own. */
static void write_chunks(ChunkHeader header, uint32_t chunks, bool is_one_stream, ChunkPart part) {
    g_autoptr(Output) output = output_open(FILE_PATH, NULL);
    ChunkWriter *writer = chunk_writer_new(output);
    for (uint32_t i = 0; i < chunks; i++) {
        chunk_writer_add(writer, header, &part, 1);
        header.stream += !is_one_stream;
        header.before += is_one_stream ? header.count : 0;
    }
    chunk_writer_finish(writer);
    chunk_writer_free(writer);
    assert_true(output_commit(output, NULL));
}

TEST(bombs_within_a_tks_file) {
    g_autofree uint8_t *zeros = g_malloc0(CHUNK_SIZE_LIMIT);
    const uint8_t long_label[] = {RECORD_LABEL, 0xFB, 0xFF, 0xFF, 0x01, 1, 1};
    write_chunks((ChunkHeader){.type = CHUNK_EVENTS, .count = 1 << 20}, 100, true,
                 (ChunkPart){zeros, CHUNK_SIZE_LIMIT});
    assert_refused("$0 report $1", "events for each of its bytes");
    memcpy(zeros, long_label, sizeof long_label);
    write_chunks((ChunkHeader){.type = CHUNK_NAMES}, 100, true,
                 (ChunkPart){zeros, CHUNK_SIZE_LIMIT});
    assert_refused("$0 report $1", "names unpack to");
}

TEST(chunks_too_large_or_too_many_to_hold) {
    g_autofree uint8_t *zeros = g_malloc0(2 * USUAL_MB << 20);
    ChunkHeader header = {.type = CHUNK_EVENTS, .count = 1, .last = 1};
    write_chunks(header, 1, true, (ChunkPart){zeros, 2 * USUAL_MB << 20});
    assert_refused("$0 report $1", "events are lost");
    write_chunks(header, 600, false, (ChunkPart){zeros, CHUNK_SIZE_LIMIT});
    assert_capped(1500, "$0 report $1", 2, "events are lost");
}

TEST(large_arguments_do_not_pile_up_ahead_of_the_analysis) {
    g_autoptr(Output) output = output_open(FILE_PATH, NULL);
    g_autoptr(Catalog) catalog = catalog_new();
    g_autoptr(TksWriter) writer = tks_writer_new(output, catalog);
    g_autoptr(GByteArray) args = g_byte_array_new();
    g_autofree char *text = g_strnfill(1 << 20, 'a');
    args_reset(args);
    args_add_text(args, "", text, -1);
    Event event = {.kind = EVENT_INSTANT,
                   .id = catalog_label(catalog, "large", -1),
                   .lane = catalog_add_lane(catalog, "core", 0),
                   .args = args->data};
    for (; event.time < 256 + 2 * USUAL_MB; event.time++)
        tks_writer_write(writer, &event, 1);
    tks_writer_finish(writer);
    assert_true(output_commit(output, NULL));
    assert_capped(USUAL_MB, "$0 report $1", 0, "");
}

TEST(too_many_systemview_cores) {
    assert_refused(
        "(yes '; Offset Core0 0' | head -1025; echo rest) | $0 report - --from systemview",
        "more than 1024 cores");
    assert_refused("(echo [; seq -f '{\"ph\":\"i\",\"ts\":1,\"tid\":%g},' 1025) | "
                   "$0 export - --format systemview -o $1",
                   "at most 1,024");
}

#define LETTERS(size) "head -c " size " /dev/zero | tr '\\0' a; "
#define CUT_EVENT(before, middle, after)                                                          \
    "(echo -n '[{\"ph\":\"i\",\"ts\":1," before "'; " middle "echo '" after "}]') | $0 cut - -o " \
    "$1"

TEST(whatever_is_shortened_has_a_message) {
    assert_capped(USUAL_MB, CUT_EVENT("\"name\":\"", LETTERS("2M"), "\""), 0,
                  "first MiB of a name");
    assert_capped(USUAL_MB, "$0 dump $1", 0, "first MiB of a name");
    assert_capped(USUAL_MB, CUT_EVENT("\"args\":{\"a\":\"", LETTERS("3M"), "\"}"), 0,
                  "exceed 2 MiB");
    assert_capped(USUAL_MB, "$0 dump $1", 0, "exceed 2 MiB");
    assert_capped(USUAL_MB, CUT_EVENT("\"args\":{\"", LETTERS("257"), "\":1}"), 0, "are cut");
    assert_capped(USUAL_MB, CUT_EVENT("\"args\":[", "yes 1, | head -10000000; ", "1]"), 0,
                  "are cut");
    assert_capped(USUAL_MB,
                  CUT_EVENT("\"args\":", "yes [ | head -40; echo 1; yes ] | head -40; ", ""), 0,
                  "are cut");
}

TEST(too_many_streams_at_once) {
    write_chunks((ChunkHeader){.type = CHUNK_EVENTS, .count = 1}, 65537, false, (ChunkPart){"", 1});
    assert_refused("$0 report $1", "streams are alive at once");
}

TEST(too_many_names) {
    g_autoptr(Output) output = output_open(FILE_PATH, NULL);
    ChunkWriter *writer = chunk_writer_new(output);
    g_autofree uint8_t *bytes = g_malloc(CHUNK_SIZE_LIMIT);
    for (uint32_t id = 1; id <= CATALOG_LIMIT;) {
        uint8_t *at = bytes;
        for (; at < bytes + CHUNK_SIZE_LIMIT / 2; id++) {
            uint8_t *end = varint_put(at + 3, id);
            memcpy(at, (uint8_t[]){RECORD_OBJECT, (uint8_t)(end - at - 2), 1}, 3);
            at = end;
        }
        chunk_writer_add(writer, (ChunkHeader){.type = CHUNK_NAMES},
                         &(ChunkPart){bytes, (size_t)(at - bytes)}, 1);
    }
    chunk_writer_finish(writer);
    chunk_writer_free(writer);
    assert_true(output_commit(output, NULL));
    assert_capped(1024, "$0 report $1", 2, "4194304");
}

TEST(files_that_should_be_small) {
    assert_true(sim_save((SimOptions){.events = 100}, FILE_PATH, NULL));
    assert_refused("truncate -s 8G $1.big; $0 check $1 --budgets $1.big", "too large");
    assert_refused("$0 report $1.big --from rusefi --clock 1MHz", "too large");
    assert_refused("$0 report " SOURCE_DIR
                   "/tests/fuzz/seeds/systemview/calls.svdat --names $1.big",
                   "too large");
}

TEST(a_header_takes_time_in_step_with_its_size) {
    assert_refused("(yes 'enum PE' | head -c 4M; yes '/* ' | head -c 8M) >$1; $0 report " SOURCE_DIR
                   "/tests/fuzz/seeds/rusefi/buffer.bin --from rusefi --clock 1MHz --names $1",
                   "no 'enum class PE'");
}

TEST(spans_nested_too_deeply_count_as_unfinished) {
    g_auto(Run) run = run_capped(
        USUAL_MB, "(echo [; yes '{\"ph\":\"B\",\"name\":\"deep\",\"ts\":1},' | head -300000) | "
                  "$0 report - --json");
    g_autoptr(Json) report = json_parse(run.out);
    assert_int_equal(json_int(report, "events"), 300000);
    assert_contains(run.out, "\"spans_unfinished\": 300000");
}

TEST(interrupts_nested_too_deeply_count_as_unfinished) {
    g_autoptr(GByteArray) packets = g_byte_array_new_take(g_malloc0(10), 10); /* the sync */
    for (uint8_t number = 1; number <= 100; number++)
        g_byte_array_append(packets, (uint8_t[]){SYSVIEW_ISR_ENTER, number, 1}, 3);
    for (int i = 0; i < 100; i++)
        g_byte_array_append(packets, (uint8_t[]){SYSVIEW_ISR_EXIT, 1}, 2);
    scratch_file("input", packets->data, packets->len);
    g_auto(Run) run = run_capped(USUAL_MB, "$0 report $1 --from systemview --clock 1MHz --json");
    g_autoptr(Json) report = json_parse(run.out);
    int64_t finished = 0;
    for (size_t i = 0; i < json_length(report, "interrupts"); i++)
        finished += json_int(json_item(report, "interrupts", i), "count");
    assert_int_equal(finished, 100 - ISR_DEPTH_LIMIT);
}

TEST(interrupts_nested_too_deeply_in_btf_are_a_gap) {
    g_auto(Run) run = run_capped(
        USUAL_MB,
        "(echo '#timeScale ns'; seq 65 | sed 's/.*/&,C,0,I,isr&,0,start/') | "
        "$0 sql - --from btf 'select count(duration_ns) as timed from interrupts' --json");
    assert_contains(run.err, "more than 64 deep");
    assert_contains(run.out, "\"timed\": 0");
}

TEST(what_a_timeline_cannot_hold_is_counted) {
    assert_true(shape_save("flows", 700000, 300000, FILE_PATH, NULL));
    assert_capped(USUAL_MB, "$0 export $1 -f chrome >/dev/null", 0, "250,001 arrows of flows");
    assert_capped(USUAL_MB,
                  "(echo '#timeScale ns'; seq 70 | sed 's/.*/&,S,0,T,A,&,activate/'; "
                  "seq 70 | sed 's/.*/&00,C,0,T,A,&,start\\n&50,C,0,T,A,&,terminate/') | "
                  "$0 export - --from btf -f chrome >/dev/null",
                  0, "6 beginnings of jobs");
}

TEST(json_nested_too_deeply) {
    assert_refused("(echo '[{\"args\":'; head -c 300M /dev/zero | tr '\\0' [) | "
                   "$0 report - --from chrome",
                   "nested");
}

TEST(times_too_far_from_zero) {
    assert_capped(USUAL_MB, "echo '[{\"ph\":\"i\",\"name\":\"late\",\"ts\":3e15}]' | $0 report -",
                  0, "73 years");
    assert_refused("printf '#timeScale s\\n3000000000,C,0,T,A,0,start\\n' | $0 report - --from btf",
                   "line 2");
}

TEST(a_silence_that_systemview_would_fill_with_gigabytes) {
    assert_refused("printf '#timeScale s\\n0,C,0,T,A,0,start\\n2000000000,C,0,T,A,0,preempt\\n' | "
                   "$0 export - --from btf --format systemview -o $1",
                   "days of silence");
}

/* No trace shrinks more than this one, and it is no bomb. */
TEST(a_hundred_million_events_are_within_the_limits_and_64_mb) {
    g_autoptr(Catalog) catalog = catalog_new();
    Id label = catalog_label(catalog, "step", -1), lane = catalog_add_lane(catalog, "core", 0);
    g_autoptr(Output) output = output_open(FILE_PATH, NULL);
    g_autoptr(TksWriter) writer = tks_writer_new(output, catalog);
    Event events[1000];
    for (int64_t time = 0; time < 100000000;) {
        for (Event *event = events; event < events + G_N_ELEMENTS(events); time++)
            *event++ = (Event){time, .id = label, .lane = lane,
                               .kind = time % 2 ? EVENT_SPAN_END : EVENT_SPAN_BEGIN};
        tks_writer_write(writer, events, G_N_ELEMENTS(events));
    }
    tks_writer_finish(writer);
    assert_true(output_commit(output, NULL));
    g_auto(Run) run = run_capped(IS_SANITIZED ? USUAL_MB : 64, "$0 report $1 --json");
    g_autoptr(Json) report = json_parse(run.out);
    assert_int_equal(json_int(json_named(report, "spans", "step"), "total_ns"), 50000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compression_bombs),
        cmocka_unit_test(bombs_within_a_tks_file),
        cmocka_unit_test(chunks_too_large_or_too_many_to_hold),
        cmocka_unit_test(large_arguments_do_not_pile_up_ahead_of_the_analysis),
        cmocka_unit_test(too_many_systemview_cores),
        cmocka_unit_test(whatever_is_shortened_has_a_message),
        cmocka_unit_test(too_many_streams_at_once),
        cmocka_unit_test(too_many_names),
        cmocka_unit_test(files_that_should_be_small),
        cmocka_unit_test(a_header_takes_time_in_step_with_its_size),
        cmocka_unit_test(spans_nested_too_deeply_count_as_unfinished),
        cmocka_unit_test(interrupts_nested_too_deeply_count_as_unfinished),
        cmocka_unit_test(interrupts_nested_too_deeply_in_btf_are_a_gap),
        cmocka_unit_test(what_a_timeline_cannot_hold_is_counted),
        cmocka_unit_test(json_nested_too_deeply),
        cmocka_unit_test(times_too_far_from_zero),
        cmocka_unit_test(a_silence_that_systemview_would_fill_with_gigabytes),
        cmocka_unit_test(a_hundred_million_events_are_within_the_limits_and_64_mb),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
