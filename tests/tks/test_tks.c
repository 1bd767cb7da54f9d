/* Random traces are written as .tks files and read back, whole, cut and damaged. */
#include "read/open.h"
#include "read/tks/layout.h"
#include "support/test.h"
#include "trace/batch.h"
#include "write/tks.h"
#include "write/tks_chunks.h"

#include <signal.h>
#include <sys/resource.h>
#include <zstd.h>

typedef struct {
    Catalog *catalog;
    Batch batch; /* lane N goes to stream N; no two times are equal */
    GString *file;
} Sample;

static void sample_clear(Sample *sample) {
    catalog_free(sample->catalog);
    batch_clear(&sample->batch);
    g_string_free(sample->file, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

static Catalog *make_catalog(int lanes, int names) {
    Catalog *catalog = catalog_new();
    for (int i = 0; i < names; i++) {
        const char *name = catalog_printf(catalog, "n\xC3\xA4me %d", i / 2);
        Id label = catalog_site(catalog, (Label){name, "a.c", "net", i, 0x123456, 0});
        catalog_add_context(catalog, i % CONTEXT_KINDS, name, UINT64_MAX - i);
        catalog_add_object(catalog, i % OBJECT_KINDS, name, i);
        Id job = catalog_job(catalog, label);
        catalog->jobs[job].deadline = 800 + i;
        catalog_call(catalog, label, i / 2);
    }
    for (int i = 0; i < lanes; i++)
        catalog_add_lane(catalog, catalog_printf(catalog, "lane %d", i), i % names);
    return catalog;
}

static Id any_id(GRand *random, const Catalog *catalog, List list) {
    return list ? (Id)g_rand_int_range(random, 0, (gint32)catalog->counts[list]) : 0;
}

static int64_t any_bits(GRand *random, int most) {
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return (int64_t)(bits >> (64 - g_rand_int_range(random, 1, most + 1)));
}

static void add_events(Sample *sample, int count) {
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    g_autoptr(GByteArray) args = g_byte_array_new();
    int64_t time = -1000000;
    for (int i = 0; i < count; i++) {
        EventKind kind = g_rand_int_range(random, 0, EVENT_LOST);
        const EventShape *shape = &event_shapes[kind];
        time += 1 + any_bits(random, 36);
        Id lane = g_rand_int_range(random, 1, (gint32)sample->catalog->counts[LIST_LANES]);
        Event *event =
            batch_add(&sample->batch, kind, time, lane, any_id(random, sample->catalog, shape->id));
        event->other = any_id(random, sample->catalog, shape->other);
        event->detail = shape->detail_count ? i % shape->detail_count : 0;
        event->flags = i % 7 == 0 ? EVENT_DERIVED : 0;
        event->value = i % 3 ? 0 : any_bits(random, 64);
        if (i % 5 == 0) {
            args_reset(args);
            args_add_integer(args, "number", ARG_INT, i);
            args_add_text(args, "text", "h\xC3\xA9", -1);
            event->args = batch_keep_args(&sample->batch, args->data);
        }
    }
}

static void write_sample(const Sample *sample, Output *output, size_t events_per_flush) {
    g_autoptr(TksWriter) writer = tks_writer_new(output, sample->catalog);
    g_autofree TksStream **streams = g_new0(TksStream *, sample->catalog->counts[LIST_LANES]);
    for (size_t i = 0; i < sample->batch.count; i++) {
        const Event *event = &sample->batch.events[i];
        if (!streams[event->lane])
            streams[event->lane] = tks_stream_new(writer);
        tks_stream_write(streams[event->lane], event, 1);
        if ((i + 1) % events_per_flush == 0)
            tks_writer_flush(writer);
    }
    tks_writer_finish(writer);
}

static Sample written(Sample sample, size_t events_per_flush) {
    g_autoptr(Output) output = output_to_string(sample.file = g_string_new(NULL));
    write_sample(&sample, output, events_per_flush);
    assert_true(output_commit(output, NULL));
    return sample;
}

static Sample make_sample(int lanes, int names, int events, size_t events_per_flush) {
    Sample sample = {.catalog = make_catalog(lanes, names)};
    add_events(&sample, events);
    return written(sample, events_per_flush);
}

/* Logs from two sites. Now and then a text, a type or a key differs from the last time. */
static Sample make_logs(int count, size_t events_per_flush) {
    Sample sample = {.catalog = make_catalog(1, 2)};
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    g_autoptr(GByteArray) args = g_byte_array_new();
    g_autofree char *long_text = g_strnfill(300, 'a');
    for (int i = 0; i < count; i++) {
        int oddity = g_rand_int_range(random, 0, 30);
        args_reset(args);
        args_add_integer(args, oddity == 0 ? "m" : "n", oddity == 1 ? ARG_UINT : ARG_INT,
                         any_bits(random, 64));
        args_add_text(args, "", oddity == 2 ? "off" : i % 1000 < 3 ? long_text : "low", -1);
        args_add_real(args, "", i % 4 ? i / 8.0 : g_rand_double(random));
        if (i % 2)
            args_add_text(args, "", oddity == 3 ? "b" : "a", -1);
        batch_add(&sample.batch, EVENT_LOG, i, 1, 1 + i % 2)->args =
            batch_keep_args(&sample.batch, args->data);
    }
    return written(sample, events_per_flush);
}

static Trace *open_bytes(const char *bytes, size_t size) {
    const char *path = scratch_file("trace.tks", bytes, (gssize)size);
    return trace_open((const char *[]){path, NULL}, NULL, NULL);
}

static void assert_same_event(const Event *a, const Event *b, bool has_same_ids) {
    assert_int_equal(a->time, b->time);
    assert_int_equal(a->value, b->value);
    assert_true(a->kind == b->kind && a->detail == b->detail && a->flags == b->flags);
    assert_true(!has_same_ids || (a->id == b->id && a->other == b->other && a->lane == b->lane));
    assert_int_equal(args_size(a->args), args_size(b->args));
    if (a->args)
        assert_memory_equal(a->args, b->args, args_size(a->args));
}

typedef struct {
    size_t events, lost;
} Tally;

/* Every event read must be one of the sample's, in its order. */
static Tally read_subset(Trace *trace, const Sample *sample) {
    Tally tally = {0};
    const Event *expected = sample->batch.events;
    const Event *events;
    for (size_t count; (count = trace_next(trace, &events));) {
        for (const Event *event = events; event < events + count; event++) {
            if (event->kind == EVENT_LOST) {
                tally.lost += event->value;
                continue;
            }
            while (expected->time < event->time)
                expected++;
            assert_same_event(event, expected++, !trace->catalog->is_damaged);
            tally.events++;
        }
    }
    return tally;
}

TEST(everything_comes_back) {
    const int shapes[][3] = {{1, 2, 1}, {1, 3, 200000}, {5, 3000, 100000}, {700, 10, 30000}};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_auto(Sample) sample = make_sample(shapes[i][0], shapes[i][1], shapes[i][2], SIZE_MAX);
        g_autoptr(Trace) trace = open_bytes(sample.file->str, sample.file->len);
        assert_int_equal(read_subset(trace, &sample).events, shapes[i][2]);
        const Catalog *read = trace->catalog;
        assert_int_equal(read->problem_count, 0);
        assert_memory_equal(read->counts, sample.catalog->counts, sizeof read->counts);
        for (List list = LIST_LABELS; list < LISTS; list++)
            for (Id id = 0; id < read->counts[list]; id++)
                assert_string_equal(catalog_name(read, list, id),
                                    catalog_name(sample.catalog, list, id));
        assert_int_equal(read->labels[2].group, 1);
        assert_int_equal(read->labels[2].colour, 0x123456);
        assert_int_equal(read->contexts[2].handle, UINT64_MAX - 1);
        assert_int_equal(read->contexts[2].priority, PRIORITY_UNKNOWN);
        assert_int_equal(read->jobs[1].deadline, 801);
    }
}

TEST(seeking_finds_the_first_event_at_a_time) {
    g_auto(Sample) sample = make_sample(3, 4, 20000, 3); /* enough chunks for several indexes */
    g_autoptr(Trace) trace = open_bytes(sample.file->str, sample.file->len);
    for (size_t i = 0; i < 200; i++) {
        const Event *expected = &sample.batch.events[i * 7919 % sample.batch.count];
        const Event *events;
        assert_true(trace_seek(trace, expected->time, NULL));
        assert_true(trace_next(trace, &events));
        assert_same_event(events, expected, true);
    }
    assert_int_equal(trace->catalog->problem_count, 0);
}

/* Enough of them that other threads unpack the chunks, also those that a seek passes over. */
TEST(arguments_that_repeat_come_back) {
    g_auto(Sample) sample = make_logs(200000, 5000);
    g_autoptr(Trace) trace = open_bytes(sample.file->str, sample.file->len);
    for (uint32_t time = 0; time < 200000; time += 35001) {
        const Event *events;
        assert_true(trace_seek(trace, time, NULL));
        for (size_t at = time, count; at < time + 30000U && (count = trace_next(trace, &events));)
            while (count--)
                assert_same_event(events++, &sample.batch.events[at++], true);
    }
    assert_true(trace_seek(trace, 0, NULL));
    assert_int_equal(read_subset(trace, &sample).events, 200000);

    sample.file->str[sample.file->len / 2] ^= 1;
    g_autoptr(Trace) damaged = open_bytes(sample.file->str, sample.file->len);
    Tally tally = read_subset(damaged, &sample);
    assert_int_equal(tally.lost, 5000);
    assert_int_equal(tally.events, 195000);
}

/* Logs on three streams, from ever more sites, and now and then a counter. */
static Sample make_growing_logs(int count) {
    Sample sample = {.catalog = make_catalog(3, 40)};
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    g_autoptr(GByteArray) args = g_byte_array_new();
    for (int i = 0; i < count; i++) {
        Event *event =
            batch_add(&sample.batch, i % 5003 ? EVENT_LOG : EVENT_COUNTER, i,
                      g_rand_int_range(random, 1, 4), g_rand_int_range(random, 1, 2 + i / 2500));
        event->detail = event->kind == EVENT_LOG ? g_rand_int_range(random, 0, LOG_LEVELS) : 0;
        args_reset(args);
        args_add_integer(args, "", ARG_INT, i);
        g_autofree char *text = g_strdup_printf("%*d", i / 10000 * 40, i); /* ever longer */
        args_add_text(args, "", text, -1);
        event->args = batch_keep_args(&sample.batch, args->data);
    }
    return written(sample, 400);
}

TEST(omitting_arguments_spares_other_kinds_and_each_first_log) {
    g_auto(Sample) sample = make_growing_logs(50000);
    g_autoptr(Trace) trace = open_bytes(sample.file->str, sample.file->len);
    trace_omit_args(trace, KIND_BIT(EVENT_LOG));
    bool is_seen[41][LOG_LEVELS] = {0};
    size_t omitted = 0;
    const Event *events;
    for (size_t count; (count = trace_next(trace, &events));) {
        for (const Event *event = events; event < events + count; event++) {
            Event expected = sample.batch.events[event->time];
            if (event->kind == EVENT_LOG && is_seen[event->id][event->detail] && !event->args)
                expected.args = NULL;
            assert_same_event(event, &expected, true);
            is_seen[event->id][event->detail] |= event->kind == EVENT_LOG;
            omitted += !event->args;
        }
    }
    assert_in_range(omitted, 25000, 50000);
    assert_true(trace_seek(trace, TRACE_START, NULL));
    trace_omit_args(trace, KIND_BIT(EVENT_LOG));
    assert_int_equal(read_subset(trace, &sample).events, 50000);
}

static size_t events_without_args(const GString *file, bool *is_damaged) {
    g_autoptr(Trace) trace = open_bytes(file->str, file->len);
    trace_omit_args(trace, KIND_BIT(EVENT_LOG));
    size_t logs = 0;
    const Event *events;
    for (size_t count; (count = trace_next(trace, &events));)
        for (size_t i = 0; i < count; i++)
            logs += events[i].kind == EVENT_LOG;
    *is_damaged = trace->catalog->is_damaged;
    return logs;
}

TEST(damage_is_found_in_arguments_that_are_not_unpacked) {
    g_auto(Sample) sample = make_logs(6000, 1000);
    bool is_damaged = false;
    assert_true(events_without_args(sample.file, &is_damaged) == 6000 && !is_damaged);
    ChunkHeader header;
    int chunks = 0;
    for (size_t at = sizeof(FileHeader); at < sample.file->len; at += sizeof header + header.size) {
        memcpy(&header, sample.file->str + at, sizeof header);
        if (header.type != CHUNK_EVENTS)
            continue;
        char *frames = sample.file->str + at + sizeof header;
        size_t in_args = (ZSTD_findFrameCompressedSize(frames, header.size) + header.size) / 2;
        assert_true(in_args + sizeof(ChunkSeal) < header.size);
        frames[in_args] ^= 1;
        assert_true(events_without_args(sample.file, &is_damaged) == 5000 && is_damaged);
        frames[in_args] ^= 1;
        chunks++;
    }
    assert_int_equal(chunks, 6);
}

TEST(later_changes_and_notes_are_kept) {
    g_autoptr(GString) file = g_string_new(NULL);
    g_autoptr(Output) output = output_to_string(file);
    g_autoptr(Catalog) catalog = make_catalog(1, 2);
    g_autoptr(TksWriter) writer = tks_writer_new(output, catalog);
    Id label = catalog_add_label(catalog, "");
    tks_writer_write(writer, &(Event){.time = 5, .kind = EVENT_INSTANT, .id = label, .lane = 1}, 1);
    tks_writer_flush(writer);
    catalog->labels[label].name = catalog_text(catalog, "late", -1);
    catalog->contexts[1].name = catalog_text(catalog, "renamed", -1);
    catalog->probe_cost_ps = 1234;
    catalog_set_fact(catalog, "device", "board");
    catalog_damage(catalog, "byte 7: noise");
    tks_writer_write(writer, &(Event){.time = 6, .kind = 200, .id = 999, .lane = 1, .value = 3}, 1);
    tks_writer_write(writer, &(Event){.time = 2, .kind = EVENT_COUNTER, .lane = 1, .value = 9}, 1);
    tks_writer_finish(writer);
    assert_true(output_commit(output, NULL));

    g_autoptr(Trace) trace = open_bytes(file->str, file->len);
    const Event *events;
    assert_int_equal(trace_next(trace, &events), 1);
    assert_string_equal(trace->catalog->labels[events->id].name, "late");
    assert_int_equal(trace_next(trace, &events), 1); /* the unknown kind is skipped */
    assert_true(events->time == 6 && events->value == 9);
    assert_string_equal(trace->catalog->contexts[1].name, "renamed");
    assert_string_equal(catalog_fact(trace->catalog, "device"), "board");
    assert_string_equal(trace->catalog->problems->pdata[0], "byte 7: noise");
    assert_true(trace->catalog->is_damaged && trace->catalog->probe_cost_ps == 1234);
}

TEST(two_files_keep_their_own_lanes_and_share_labels) {
    g_auto(Sample) sample = make_sample(2, 4, 100, SIZE_MAX);
    const char *path = scratch_file("twice.tks", sample.file->str, (gssize)sample.file->len);
    g_autoptr(Trace) trace = trace_open((const char *[]){path, path, NULL}, NULL, NULL);
    size_t per_lane[5] = {0};
    const Event *events;
    for (size_t count; (count = trace_next(trace, &events));)
        for (size_t i = 0; i < count; i++)
            per_lane[events[i].lane]++;
    assert_true(per_lane[1] == per_lane[3] && per_lane[1] + per_lane[4] == 100);
    assert_int_equal(trace->catalog->counts[LIST_LABELS], 5);
}

TEST(a_file_cut_at_any_byte_keeps_its_whole_chunks) {
    g_auto(Sample) sample = make_sample(2, 2, 60, 20);
    size_t most = 0;
    for (size_t size = 0; size < sample.file->len; size++) {
        g_autoptr(Trace) trace = open_bytes(sample.file->str, size);
        assert_true((trace != NULL) == (size >= sizeof(FileHeader)));
        if (!trace)
            continue;
        size_t events = read_subset(trace, &sample).events;
        assert_true(events >= most && trace->catalog->is_damaged);
        assert_contains(trace->catalog->problems->pdata[0], "byte ");
        most = events;
    }
    assert_int_equal(most, 60);
}

TEST(a_flipped_bit_costs_one_chunk_and_is_counted) {
    g_auto(Sample) sample = make_sample(2, 2, 60, 20);
    for (size_t at = sizeof(FileHeader); at < sample.file->len; at++) {
        ((uint8_t *)sample.file->str)[at] ^= 1 << at % 8;
        g_autoptr(Trace) trace = open_bytes(sample.file->str, sample.file->len);
        Tally tally = read_subset(trace, &sample);
        assert_int_equal(tally.events + tally.lost, 60);
        assert_true(tally.lost <= 20 && (!tally.lost || trace->catalog->is_damaged));
        g_autoptr(Trace) unindexed = open_bytes(sample.file->str, sample.file->len - 1);
        assert_true(read_subset(unindexed, &sample).events >= 40);
        ((uint8_t *)sample.file->str)[at] ^= 1 << at % 8;
    }
}

/* Changes bytes inside the chunks, and gives them right checksums again. */
static void write_spoilt(const GString *file, Output *output, GRand *random) {
    ChunkWriter *writer = chunk_writer_new(output);
    ChunkHeader header;
    for (size_t at = sizeof(FileHeader); at < file->len; at += sizeof header + header.size) {
        memcpy(&header, file->str + at, sizeof header);
        if (header.type > CHUNK_NAMES)
            continue;
        size_t size = header.unpacked_size;
        g_autofree uint8_t *bytes = g_malloc(size);
        ZSTD_decompress(bytes, size, file->str + at + sizeof header, header.size);
        for (int i = g_rand_int_range(random, 0, 4); i > 0; i--)
            bytes[g_rand_int_range(random, 0, (gint32)size)] = g_rand_int(random);
        chunk_writer_add(writer, header, &(ChunkPart){bytes, size}, 1);
    }
    chunk_writer_finish(writer);
    chunk_writer_free(writer);
}

static void assert_keeps_the_contract(const Catalog *catalog, const Event *event, int64_t time) {
    assert_true(event->kind < EVENT_KINDS && event->time >= time && event->time <= TIME_LIMIT);
    const EventShape *shape = &event_shapes[event->kind];
    assert_in_range(event->lane, 1, catalog->counts[LIST_LANES] - 1);
    assert_true(catalog->lanes[event->lane].context < catalog->counts[LIST_CONTEXTS]);
    assert_true(!shape->id || event->id < catalog->counts[shape->id]);
    assert_true(!shape->other || event->other < catalog->counts[shape->other]);
    assert_true(!event->args || args_valid(event->args, args_size(event->args)));
    assert_true(g_utf8_validate(catalog_name(catalog, shape->id, event->id), -1, NULL));
}

TEST(nonsense_with_right_checksums_gives_valid_events) {
    g_auto(Sample) mixed = make_sample(3, 4, 90, 30);
    g_auto(Sample) logs = make_logs(60, 30);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 1000; round++) {
        g_autoptr(GString) file = g_string_new(NULL);
        g_autoptr(Output) output = output_to_string(file);
        write_spoilt(round % 2 ? mixed.file : logs.file, output, random);
        output_flush(output);
        g_autoptr(Trace) trace = open_bytes(file->str, file->len);
        int64_t time = -TIME_LIMIT;
        const Event *events;
        for (size_t count; (count = trace_next(trace, &events));)
            for (size_t i = 0; i < count; time = events[i++].time)
                assert_keeps_the_contract(trace->catalog, &events[i], time);
    }
}

TEST(an_unknown_chunk_is_skipped) {
    g_auto(Sample) sample = make_sample(1, 2, 50, SIZE_MAX);
    ChunkHeader header = {.marker = CHUNK_MARKER, .type = 99, .size = 3};
    header.check = chunk_check(header);
    g_string_insert(sample.file, sizeof(FileHeader), "new");
    g_string_insert_len(sample.file, sizeof(FileHeader), (const char *)&header, sizeof header);
    g_autoptr(Trace) trace = open_bytes(sample.file->str, sample.file->len);
    assert_int_equal(read_subset(trace, &sample).events, 50);
    assert_false(trace->catalog->is_damaged);
}

TEST(a_full_disk_gives_an_error_and_a_partial_trace) {
    g_auto(Sample) sample = make_sample(2, 2, 20000, 500);
    const char *path = scratch_path("full.tks");
    g_autoptr(Output) output = output_open(path, NULL);
    assert_true(output_publish(output, NULL));
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sample.file->len / 2, limit.rlim_max});
    write_sample(&sample, output, 500);
    bool is_written = output_commit(output, NULL);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_false(is_written);
    g_autoptr(Trace) trace = trace_open((const char *[]){path, NULL}, NULL, NULL);
    assert_in_range(read_subset(trace, &sample).events, 9000, 11000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_comes_back),
        cmocka_unit_test(seeking_finds_the_first_event_at_a_time),
        cmocka_unit_test(arguments_that_repeat_come_back),
        cmocka_unit_test(omitting_arguments_spares_other_kinds_and_each_first_log),
        cmocka_unit_test(damage_is_found_in_arguments_that_are_not_unpacked),
        cmocka_unit_test(later_changes_and_notes_are_kept),
        cmocka_unit_test(two_files_keep_their_own_lanes_and_share_labels),
        cmocka_unit_test(a_file_cut_at_any_byte_keeps_its_whole_chunks),
        cmocka_unit_test(a_flipped_bit_costs_one_chunk_and_is_counted),
        cmocka_unit_test(nonsense_with_right_checksums_gives_valid_events),
        cmocka_unit_test(an_unknown_chunk_is_skipped),
        cmocka_unit_test(a_full_disk_gives_an_error_and_a_partial_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
