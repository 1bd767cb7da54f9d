#include "write/exports.h"

#include "read/open.h"
#include "write/sql/query.h"
#include "write/tks.h"

SimOptions varied_schedule(uint32_t seed, bool loses) {
    return (SimOptions){.seed = seed,
                        .events = 3000,
                        .inherits = seed & 1,
                        .migrates = seed & 2,
                        .is_unmarked = seed & 4,
                        .loses = loses};
}

enum {
    THREADS = 2,
    ROUNDS = 20,
    ROUND_NS = 1000
};

static Id label_of(Catalog *catalog, const char *prefix, const char *name) {
    g_autofree char *text = g_strconcat(prefix, name, NULL);
    return catalog_label(catalog, text, -1);
}

static void add_round(Catalog *catalog, Batch *batch, const char *prefix, int64_t round) {
    Id lane = 1 + (Id)round % THREADS;
    Id thread = catalog->lanes[lane].context;
    int64_t time = round * ROUND_NS;
    g_autoptr(GByteArray) args = g_byte_array_new();
    args_reset(args);
    args_add_text(args, prefix, prefix, -1);
    args_add_integer(args, "round", ARG_INT, round);
    batch_add(batch, EVENT_SWITCH, time, lane, thread)->value = 1 + round % 3;
    batch_add(batch, EVENT_SPAN_BEGIN, time + 10, lane, label_of(catalog, prefix, "outer"))->args =
        batch_keep_args(batch, args->data);
    batch_add(batch, EVENT_SPAN_BEGIN, time + 10, lane, label_of(catalog, prefix, "inner"));
    batch_add(batch, EVENT_INSTANT, time + 20, lane, label_of(catalog, prefix, "tick"));
    batch_add(batch, EVENT_COUNTER, time + 30, lane, label_of(catalog, prefix, "level"))->value =
        -round;
    batch_add(batch, EVENT_GAUGE, time + 40, lane, label_of(catalog, prefix, "heat"))->real =
        (double)round / 4;
    batch_add(batch, EVENT_LOG, time + 50, lane, catalog_label(catalog, "%s #%d", -1))->args =
        batch_keep_args(batch, args->data);
    Event *flow =
        batch_add(batch, EVENT_FLOW, time + 60, lane, label_of(catalog, prefix, "message"));
    flow->value = 1 + round / 2;
    flow->detail = round % 2 ? FLOW_END : FLOW_BEGIN;
    batch_add(batch, EVENT_ASYNC_BEGIN, time + 70, lane, label_of(catalog, prefix, "load"))->value =
        round;
    if (round >= 3)
        batch_add(batch, EVENT_ASYNC_END, time + 80, lane, 0)->value = round - 3;
    batch_add(batch, EVENT_SPAN_END, time + 100 + round, lane, 0);
    batch_add(batch, EVENT_SPAN_END, time + 500, lane, 0);
    batch_add(batch, EVENT_BLOCK, time + 600, lane, 0);
}

void busy_threads(Catalog *catalog, Batch *batch, void *data) {
    for (int i = 0; i < THREADS; i++) {
        const char *name = catalog_printf(catalog, "%sthread%d", (const char *)data, i);
        catalog_add_lane(catalog, name,
                         catalog_add_context(catalog, CONTEXT_THREAD, name, 100 + i));
    }
    for (int round = 0; round < ROUNDS; round++)
        add_round(catalog, batch, data, round);
}

const char *save_trace(Trace *trace, const char *name) {
    g_autoptr(Output) output = output_open(scratch_path(name), NULL);
    g_autoptr(TksWriter) writer = tks_writer_new(output, trace->catalog);
    assert_true(trace_seek(trace, TRACE_START, NULL));
    const Event *events = NULL;
    for (size_t count; (count = trace_next(trace, &events));)
        tks_writer_write(writer, events, count);
    tks_writer_finish(writer);
    assert_true(output_commit(output, NULL));
    return scratch_path(name);
}

const char *export_as(Trace *trace, const char *format) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Output) output = output_open(scratch_path(format), NULL);
    g_auto(Export) export = {.trace = trace, .output = output};
    export_write(&export, export_format(format, NULL, NULL), &error);
    assert_no_error(error);
    assert_true(output_commit(output, NULL));
    return scratch_path(format);
}

Trace *open_path(const char *path) {
    g_autoptr(GError) error = NULL;
    Trace *trace = trace_open((const char *[]){path, NULL}, NULL, &error);
    assert_no_error(error);
    return trace;
}

char *read_file(const char *path) {
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

char *rows_of(Trace *trace, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *sql = g_strdup_vprintf(format, values);
    va_end(values);
    g_autoptr(GError) error = NULL;
    g_autoptr(Query) query = query_new(sql, &error);
    assert_no_error(error);
    g_auto(Export) export = {.trace = trace};
    assert_true(export_prepare(&export, NULL));
    g_autoptr(Document) document = query_run(query, &export, &error);
    assert_no_error(error);
    const Table *table = document_find(document, "rows");
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < table->row_count * table->column_count; i++) {
        const Cell *cell = table_row(table, 0) + i;
        if (cell->content != HOLDS_NOTHING)
            cell_append_text(text, CELL_NUMBER, cell);
        g_string_append_c(text, (i + 1) % table->column_count ? '|' : '\n');
    }
    return g_string_free(text, false);
}

void assert_same_lines(const char *expected, const char *found) {
    size_t line = 0;
    for (size_t at = 0; expected[at] == found[at] && expected[at]; at++)
        line = expected[at] == '\n' ? at + 1 : line;
    if (!g_str_equal(expected, found))
        fail_msg("expected\n%.200s\nbut found\n%.200s", expected + line, found + line);
}

void assert_same_rows(Trace *first, Trace *second, const char *sql) {
    g_autofree char *expected = rows_of(first, "%s", sql);
    g_autofree char *found = rows_of(second, "%s", sql);
    if (!*expected)
        fail_msg("no rows from %s", sql);
    assert_same_lines(expected, found);
}
