/* Streams that do not overlap in time share a track, and the tracks are merged. So memory and time
 * follow the number of streams that are alive at once, and not the number that ever were. */
#include "read/tks/tks.h"

#include "base/error.h"
#include "base/per_id.h"
#include "read/tks/file.h"
#include "trace/batch.h"

enum {
    TRACK_LIMIT = 65536,
    FEW_TRACKS = 32,
    EVENTS_OF_ALL_TRACKS = 16384,
    SMALLEST_BATCH = 32
};

typedef struct {
    Source source;
    TksFile file;
    Source *merged;
} Reader;

/* A stream's places, which lie together once sorted. */
typedef struct {
    int64_t first, last;
    guint start, count;
    guint track;
} Run;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static gint by_number(gconstpointer a, gconstpointer b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static gint by_stream(gconstpointer a, gconstpointer b) {
    return COMPARE(((const Place *)a)->stream, ((const Place *)b)->stream);
}

static gint by_first(gconstpointer a, gconstpointer b) {
    return COMPARE(((const Run *)a)->first, ((const Run *)b)->first);
}

static gint by_last(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused) {
    return COMPARE(((const Run *)a)->last, ((const Run *)b)->last);
}

static gint by_track(gconstpointer a, gconstpointer b) {
    return COMPARE(((const Run *)a)->track, ((const Run *)b)->track);
}

/* In the order in which they begin. GLib's sorts are stable. */
static GArray *find_runs(GArray *places) {
    g_array_sort(places, by_stream);
    GArray *runs = g_array_new(false, false, sizeof(Run));
    for (guint i = 0; i < places->len; i++) {
        const Place *place = &g_array_index(places, Place, i);
        if (i == 0 || place->stream != place[-1].stream)
            g_array_append_vals(runs, &(Run){.first = place->first, .start = i}, 1);
        Run *run = &g_array_index(runs, Run, runs->len - 1);
        run->last = place->last;
        run->count++;
    }
    g_array_sort(runs, by_first);
    return runs;
}

static guint assign_tracks(GArray *runs) {
    g_autoptr(GSequence) newest = g_sequence_new(NULL); /* of each track, by its end */
    guint tracks = 0;
    for (guint i = 0; i < runs->len; i++) {
        Run *run = &g_array_index(runs, Run, i);
        GSequenceIter *soonest = g_sequence_get_begin_iter(newest);
        const Run *before = tracks ? g_sequence_get(soonest) : NULL;
        if (before && before->last < run->first) {
            run->track = before->track;
            g_sequence_remove(soonest);
        } else {
            run->track = tracks++;
        }
        g_sequence_insert_sorted(newest, run, by_last, NULL);
    }
    return tracks;
}

static Source *merge_tracks(TksFile *file, GError **error) {
    g_autoptr(GArray) runs = find_runs(file->places);
    guint count = assign_tracks(runs);
    if (count > TRACK_LIMIT) {
        error_set(error, "more than %d streams are alive at once", TRACK_LIMIT);
        return NULL;
    }
    file->has_few_tracks = count <= FEW_TRACKS;
    g_array_sort(runs, by_track);
    g_autoptr(GArray) unordered = file->places;
    file->places = g_array_sized_new(false, false, sizeof(Place), unordered->len);
    g_autofree Source **tracks = g_new(Source *, count);
    size_t batch_size = CLAMP(EVENTS_OF_ALL_TRACKS / MAX(count, 1), SMALLEST_BATCH, BATCH_EVENTS);
    const Run *run = (const void *)runs->data;
    for (guint track = 0, i = 0; track < count; track++) {
        guint start = file->places->len;
        for (; i < runs->len && run[i].track == track; i++)
            g_array_append_vals(file->places, &g_array_index(unordered, Place, run[i].start),
                                run[i].count);
        tracks[track] = track_new(file, &g_array_index(file->places, Place, start),
                                  file->places->len - start, batch_size);
    }
    return source_merge(tracks, count);
}

static size_t reader_next(Source *source, Event **events) {
    Source *merged = ((Reader *)source)->merged;
    size_t count = merged->next(merged, events);
    source->progress = merged->progress;
    return count;
}

static void reader_seek(Source *source, int64_t time) {
    Source *merged = ((Reader *)source)->merged;
    merged->seek(merged, time);
    ((Reader *)source)->file.omitted_args = 0;
}

static void reader_omit_args(Source *source, uint64_t kinds) {
    ((Reader *)source)->file.omitted_args = kinds;
}

static void reader_close(Source *source) {
    Reader *reader = (Reader *)source;
    if (reader->merged)
        reader->merged->close(reader->merged);
    TksFile *file = &reader->file;
    if (file->unpackers)
        g_thread_pool_free(file->unpackers, false, true);
    g_array_unref(file->places);
    g_array_unref(file->stream_lanes);
    g_array_unref(file->first_logs);
    for (List list = LIST_NONE; list < LISTS; list++)
        id_map_clear(&file->ids[list]);
    g_free(reader);
}

static bool recognise(const uint8_t *head, size_t size) {
    return size >= strlen(FILE_MAGIC) && memcmp(head, FILE_MAGIC, strlen(FILE_MAGIC)) == 0;
}

static bool check_header(const Input *input, GError **error) {
    FileHeader header;
    if (input_read(input, 0, &header, sizeof header) < sizeof header)
        return error_set(error, "byte %u: the file ends within its header", (unsigned)input->size);
    if (header.version != FILE_VERSION)
        return error_set(error, "byte %zu: the file's version is %u, and this tickscope reads %d",
                         offsetof(FileHeader, version), header.version, FILE_VERSION);
    return true;
}

static Source *open_tks(Input *input, Catalog *catalog, G_GNUC_UNUSED const ReadOptions *options,
                        GError **error) {
    if (!check_header(input, error))
        return NULL;
    Reader *reader = g_new0(Reader, 1);
    reader->source = (Source){.next = reader_next,
                              .seek = reader_seek,
                              .omit_args = reader_omit_args,
                              .close = reader_close};
    reader->file = (TksFile){.input = input,
                             .catalog = catalog,
                             .places = g_array_new(false, false, sizeof(Place)),
                             .first_logs = per_id_new(FirstLog),
                             .stream_lanes = g_array_new(false, false, sizeof(uint64_t))};
    bool is_read = directory_read(&reader->file, error);
    g_array_sort(reader->file.stream_lanes, by_number);
    reader->merged = is_read ? merge_tracks(&reader->file, error) : NULL;
    if (reader->merged) {
        reader->merged = reader->file.ahead = read_ahead_new(reader->merged);
        return &reader->source;
    }
    reader_close(&reader->source);
    return NULL;
}

const ReadFormat tks_format = {
    .name = "tks", .title = "tickscope trace", .recognise = recognise, .open = open_tks};
