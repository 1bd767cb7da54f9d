/* Other people's SystemView recordings against the figures worked out for them, and against the
 * lists of events that Espressif's own reader printed. */
#include "read/systemview/container.h"
#include "read/systemview/decoder.h"
#include "reading.h"

#include <inttypes.h>

enum {
    FILE_NAME,
    CORE,
    SKIPPED = 4,
    TAIL,
    PACKETS,
    TICK_RATE,
    RAM_BASE = 9,
    ID_SHIFT,
    DURATION,
    EVENT_COUNTS,
    ISR_COUNTS,
    TASK_NAMES,
    RUN_TICKS
};

typedef struct {
    char **row;
    Id lane;
    Figures *figures;
} Tally;

static int64_t number_in(char **row, int column) {
    return g_ascii_strtoll(row[column], NULL, 10);
}

static const char *path_of(const char *file) {
    g_autofree char *name = g_build_filename("systemview", file, NULL);
    return corpus_path(name);
}

static void count(Figures *figures, const char *subject, uint64_t key, int64_t amount) {
    g_autofree char *metric = g_strdup_printf("%" PRIu64, key);
    figures_add(figures, subject, metric, amount);
}

/* The packets of one core of a file, without the notices of gaps. */
static GArray *packets_of(Input *input, Catalog *catalog, guint core) {
    g_autoptr(GArray) streams = g_array_new(false, false, sizeof(Stream));
    assert_true(container_open(input, catalog, streams, NULL));
    Framer framer = g_array_index(streams, Stream, MIN(core, streams->len - 1)).framer;
    GArray *packets = g_array_new(false, false, sizeof(Packet));
    for (Packet packet; framer_next(&framer, &packet);)
        if (packet.id != SYSVIEW_GAP && (!framer.has_core_bit || packet.core == core))
            g_array_append_val(packets, packet);
    return packets;
}

/* The list is "key=value,...". Times are in ticks, and each event rounds its own down to a
 * nanosecond. */
static void assert_list(const Tally *tally, int column, const char *subject, double scale) {
    bool is_exact = scale == 1 || 1000000000 % number_in(tally->row, TICK_RATE) == 0;
    double slack = is_exact ? 0.01 : (double)number_in(tally->row, PACKETS) * scale;
    g_auto(GStrv) items = g_strsplit(tally->row[column], ",", -1);
    for (char **item = items; *item && strcmp(*item, "-") != 0; item++) {
        char *equals = strchr(*item, '=');
        *equals = 0;
        double found = (double)figures_get(tally->figures, subject, *item) * scale;
        double error = found - g_ascii_strtod(equals + 1, NULL);
        if (ABS(error) > slack)
            fail_msg("%s core %s: %s %s is %.1f, not %s", tally->row[FILE_NAME], tally->row[CORE],
                     subject, *item, found, equals + 1);
    }
}

static void check_packets(const Tally *tally) {
    char **row = tally->row;
    g_autoptr(Input) input = input_open(path_of(row[FILE_NAME]), NULL);
    g_autoptr(Catalog) catalog = catalog_new();
    g_autoptr(GArray) packets = packets_of(input, catalog, (guint)number_in(row, CORE));
    assert_int_equal(packets->len, number_in(row, PACKETS));
    for (guint i = 0; i < packets->len; i++)
        count(tally->figures, "packets", g_array_index(packets, Packet, i).id, 1);
    assert_list(tally, EVENT_COUNTS, "packets", 1);
    g_autofree char *skipped = g_strdup_printf("skipped %s bytes", row[SKIPPED]);
    g_autofree char *cut = g_strdup_printf("byte %" PRIu64 ": the last packet",
                                           input->size - (uint64_t)number_in(row, TAIL));
    if (packets->len && number_in(row, SKIPPED))
        assert_problem(input->name, NULL, skipped);
    if (number_in(row, TAIL))
        assert_problem(input->name, NULL, cut);
    assert_int_equal(catalog->is_damaged, number_in(row, TAIL) > 0);
}

static uint32_t wire_id(char **row, const Context *task) {
    return (uint32_t)(task->handle - (uint64_t)number_in(row, RAM_BASE)) >>
           number_in(row, ID_SHIFT);
}

static void on_slice(void *data, const Machine *machine, const Slice *slice) {
    const Tally *tally = data;
    const Context *context = &machine->catalog->contexts[slice->context];
    int64_t ns = slice->lane == tally->lane ? slice->end - slice->begin : 0;
    if (slice->context && context->kind == CONTEXT_TASK)
        count(tally->figures, "run", wire_id(tally->row, context), ns);
    else
        figures_add(tally->figures, "run",
                    slice->context ? context_kind_names[context->kind] : "other", ns);
}

static void on_entry(void *data, const Machine *machine, const Event *event) {
    const Tally *tally = data;
    count(tally->figures, "entries", machine->catalog->contexts[event->id].handle,
          event->lane == tally->lane);
}

static void check_names(char **row, const Catalog *catalog) {
    g_auto(GStrv) items = g_strsplit(row[TASK_NAMES], ",", -1);
    g_autoptr(GString) names = g_string_new(",");
    for (Id id = 1; id < catalog->counts[LIST_CONTEXTS]; id++)
        g_string_append_printf(names, "%u=%s,", wire_id(row, &catalog->contexts[id]),
                               catalog->contexts[id].name);
    for (char **item = items; *item; item++) {
        g_autofree char *wanted = g_strconcat(",", *item, ",", NULL);
        assert_contains(names->str, wanted);
    }
}

static void check_events(Tally *tally) {
    char **row = tally->row;
    g_autoptr(Trace) trace = OPEN(NULL, path_of(row[FILE_NAME]));
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    machine_observe(machine, (Observer){.data = tally,
                                        .kinds = KIND_BIT(EVENT_ISR_ENTER),
                                        .on_event = on_entry,
                                        .on_slice = on_slice});
    machine_run(machine, trace);
    uint64_t hz = (uint64_t)number_in(row, TICK_RATE);
    assert_int_equal(machine->now - machine->start,
                     (uint64_t)number_in(row, DURATION) * 1000000000 / hz);
    if (trace->catalog->counts[LIST_LANES] == 2)
        assert_int_equal(machine->events, number_in(row, PACKETS));
    assert_list(tally, ISR_COUNTS, "entries", 1);
    assert_list(tally, RUN_TICKS, "run", (double)hz / 1e9);
    check_names(row, trace->catalog);
}

TEST(every_file_gives_its_figures) {
    g_autoptr(GPtrArray) rows = corpus_table("systemview/expected.tsv");
    assert_int_equal(rows->len, 17);
    for (guint i = 0; i < rows->len; i++) {
        g_autoptr(Figures) figures = figures_new();
        Tally tally = {rows->pdata[i], (Id)number_in(rows->pdata[i], CORE) + 1, figures};
        check_packets(&tally);
        if (number_in(tally.row, PACKETS))
            check_events(&tally);
    }
}

TEST(a_fragment_needs_its_clock_rate) {
    const char *path = path_of("f446-nosync.svdat");
    assert_refused(path, &(ReadOptions){.format = "systemview"}, "--clock");
    g_autoptr(Json) report = TOOL_JSON("report", path, "--from", "systemview", "--clock", "16MHz");
    assert_int_equal(json_int(report, "events"), 198);
    assert_int_equal(json_int(report, "duration_ns"), INT64_C(1568540) * 1000 / 16);
}

static const struct {
    const char *list, *files[2];
    int64_t events, messages, unfreed_bytes, unfreed_blocks;
} recordings[] = {
    /* The counts are those of both streams, less one of each packet that is copied. */
    {"esp32-2018-pair",
     {"esp32-2018-core0.svdat", "esp32-2018-core1.svdat"},
     163 + 195 - 104,
     0,
     374,
     6},
    {"esp32-2025-pair",
     {"esp32-2025-core0.svdat", "esp32-2025-core1.svdat"},
     1341 + 1300 - 161,
     60,
     17706,
     45},
    {"esp32-2025-offsets", {"esp32-2025-offsets.svdat"}, 1341 + 1301 - 161, 60, 17706, 45},
    {"esp32-2024-interleaved", {"esp32-2024-interleaved.svdat"}, 1334 + 1131, 60, 17706, 45},
};

static void check_list(const char *list, const char *file, guint core_in_file, guint core) {
    g_autoptr(Input) input = input_open(path_of(file), NULL);
    g_autoptr(Catalog) catalog = catalog_new();
    g_autoptr(GArray) packets = packets_of(input, catalog, core_in_file);
    g_autofree char *pattern =
        g_strdup_printf("(\\d+)\\.(\\d{9}) - core\\[%u\\]\\.\\w+\\(([1-9]\\d*)\\)", core);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    guint index = 0;
    for (g_regex_match(regex, list, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        assert_true(index < packets->len);
        const Packet *packet = &g_array_index(packets, Packet, index++);
        assert_int_equal(packet->time, number_in(parts, 1) * 1000000000 + number_in(parts, 2));
        assert_int_equal(packet->id, number_in(parts, 3));
    }
    assert_int_equal(index, packets->len);
}

TEST(packets_match_espressifs_lists) {
    for (size_t i = 0; i < G_N_ELEMENTS(recordings); i++) {
        g_autofree char *name = g_strconcat(recordings[i].list, ".events.txt", NULL);
        g_autofree char *list = NULL;
        assert_true(g_file_get_contents(path_of(name), &list, NULL, NULL));
        const char *const *files = recordings[i].files;
        check_list(list, files[0], 0, 0);
        check_list(list, files[1] ? files[1] : files[0], !files[1], 1);
    }
}

TEST(two_cores_make_one_trace_with_espressifs_totals) {
    for (size_t i = 0; i < G_N_ELEMENTS(recordings); i++) {
        const char *const *files = recordings[i].files;
        g_autoptr(Trace) trace = OPEN(NULL, path_of(files[0]), files[1] ? path_of(files[1]) : NULL);
        g_autoptr(Json) report = json_of_report(trace);
        const Catalog *catalog = trace->catalog;
        int tasks = 0;
        for (Id id = 1; id < catalog->counts[LIST_CONTEXTS]; id++)
            tasks += catalog->contexts[id].kind == CONTEXT_TASK;
        assert_int_equal(tasks, 9);
        assert_int_equal(catalog->counts[LIST_LANES], 3);
        assert_int_equal(json_int(report, "events"), recordings[i].events);
        Json *heap = json_named(report, "heaps", "heap");
        assert_int_equal(json_int(heap, "unfreed_bytes"), recordings[i].unfreed_bytes);
        assert_int_equal(json_int(heap, "unfreed_blocks"), recordings[i].unfreed_blocks);
        assert_true(trace_seek(trace, TRACE_START, NULL));
        g_autofree char *story = story_of(trace);
        g_auto(GStrv) parts = g_strsplit(story, " log I (", -1);
        assert_int_equal(g_strv_length(parts) - 1, recordings[i].messages);
    }
}

TEST(a_description_file_names_the_fields) {
    char *names[] = {(char *)path_of("SYSVIEW_FreeRTOS.esp-idf.txt"), NULL};
    g_autoptr(Trace) trace =
        OPEN(&(ReadOptions){.names = names}, path_of("esp32-2018-core0.svdat"));
    g_autofree char *story = story_of(trace);
    assert_contains(story, "2564450 instant vTaskDelete (call) xTaskToDelete=main\n");
}

TEST(a_live_stream_in_any_pieces_reads_as_the_file) {
    const char *path = path_of("f446-postmortem-c.svdat");
    g_autoptr(Trace) trace = OPEN(NULL, path);
    g_autofree char *expected = story_of(trace);
    g_autoptr(Input) input = input_open(path, NULL);
    const uint8_t *bytes = input_map(input, NULL);
    for (size_t piece = 1; piece < 40; piece++) {
        g_autoptr(Catalog) catalog = catalog_new();
        g_autoptr(SysviewDecoder) decoder = sysview_decoder_new(catalog, &(ReadOptions){0}, NULL);
        Batch batch = {0};
        for (size_t at = 0; at < input->size; at += piece)
            sysview_decoder_feed(decoder, bytes + at, MIN(piece, input->size - at), &batch);
        sysview_decoder_finish(decoder, &batch);
        g_autofree char *story = story_of_events(catalog, batch.events, batch.count);
        assert_string_equal(story, expected);
        assert_int_equal(batch.count, 218);
        assert_string_equal(catalog->problems->pdata[1], trace->catalog->problems->pdata[1]);
        batch_clear(&batch);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_file_gives_its_figures),
        cmocka_unit_test(a_fragment_needs_its_clock_rate),
        cmocka_unit_test(packets_match_espressifs_lists),
        cmocka_unit_test(two_cores_make_one_trace_with_espressifs_totals),
        cmocka_unit_test(a_description_file_names_the_fields),
        cmocka_unit_test(a_live_stream_in_any_pieces_reads_as_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
