#include "read/sorter.h"

#include "base/error.h"
#include "base/input.h"

#include <unistd.h>

enum {
    RUN_EVENTS = 1 << 18,
    RUN_ARGS_BYTES = 8 << 20,
    MOVES_PER_EVENT = 16,
    BLOCK_BYTES = 32 << 10
};

/* In the file, a run is a series of blocks: this, its events, and then their arguments. */
typedef struct {
    uint32_t count, args_size;
} BlockHead;

typedef struct {
    int64_t time;
    uint32_t index;
} Place;

struct Sorter {
    Batch batch;
    size_t args_size;
    GPtrArray *runs; /* Source */
    Input *file;
    GError *error;
};

typedef struct {
    Source source;
    Input *file; /* shared by the runs */
    uint64_t start, at, end;
    GByteArray *block;
} FileRun;

typedef struct {
    Source source;
    Batch batch;
    Place *order;
    size_t done;
    Event events[BATCH_EVENTS];
} MemoryRun;

static int compare_places(const void *left, const void *right, void *unused) {
    (void)unused;
    const Place *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

/* Most files are nearly in order, which insertion mends soonest. If it moves events too far, the
 * library's sort takes over. Both are stable. */
static Place *order_of(const Batch *batch) {
    Place *order = g_new(Place, batch->count);
    size_t moves_left = batch->count * MOVES_PER_EVENT;
    for (uint32_t i = 0; i < batch->count; i++) {
        Place place = {batch->events[i].time, i};
        size_t at = i;
        for (; moves_left && at && order[at - 1].time > place.time; at--, moves_left--)
            order[at] = order[at - 1];
        order[at] = place;
    }
    if (batch->count && !moves_left)
        g_qsort_with_data(order, (gint)batch->count, sizeof *order, compare_places, NULL);
    return order;
}

static size_t memory_run_next(Source *source, Event **events) {
    MemoryRun *run = (MemoryRun *)source;
    size_t count = MIN(run->batch.count - run->done, BATCH_EVENTS);
    for (size_t i = 0; i < count; i++)
        run->events[i] = run->batch.events[run->order[run->done++].index];
    source->progress = (double)run->done / (double)MAX(run->batch.count, 1);
    *events = run->events;
    return count;
}

static void memory_run_close(Source *source) {
    MemoryRun *run = (MemoryRun *)source;
    batch_clear(&run->batch);
    g_free(run->order);
    g_free(run);
}

static size_t file_run_next(Source *source, Event **events) {
    FileRun *run = (FileRun *)source;
    BlockHead head = {0};
    if (run->at == run->end || input_read(run->file, run->at, &head, sizeof head) != sizeof head)
        return 0;
    size_t size = head.count * sizeof(Event) + head.args_size;
    g_byte_array_set_size(run->block, (guint)size);
    if (input_read(run->file, run->at + sizeof head, run->block->data, size) != size)
        return 0;
    run->at += sizeof head + size;
    source->progress = (double)(run->at - run->start) / (double)(run->end - run->start);
    *events = (Event *)(void *)run->block->data;
    const uint8_t *args = run->block->data + head.count * sizeof(Event);
    for (Event *event = *events; event < *events + head.count; event++) {
        event->args = event->args ? args : NULL;
        args += args_size(event->args);
    }
    return head.count;
}

static void close_file(void *file) {
    close(((Input *)file)->descriptor);
}

static void file_run_close(Source *source) {
    FileRun *run = (FileRun *)source;
    g_rc_box_release_full(run->file, close_file);
    g_byte_array_unref(run->block);
    g_free(run);
}

static void append(Sorter *sorter, const void *bytes, size_t size) {
    for (const char *at = bytes, *end = at + size; at < end && !sorter->error;) {
        ssize_t done = write(sorter->file->descriptor, at, (size_t)(end - at));
        if (done <= 0)
            error_from_errno(&sorter->error, "write a temporary file in", g_get_tmp_dir());
        at += MAX(done, 0);
    }
    sorter->file->size += size;
}

static void write_blocks(Sorter *sorter, const Place *order) {
    g_autoptr(GByteArray) block = g_byte_array_new();
    const Batch *batch = &sorter->batch;
    for (size_t first = 0; first < batch->count;) {
        BlockHead head = {0};
        while (first + head.count < batch->count &&
               head.count * sizeof(Event) + head.args_size < BLOCK_BYTES)
            head.args_size += args_size(batch->events[order[first + head.count++].index].args);
        g_byte_array_set_size(block,
                              (guint)(sizeof head + head.count * sizeof(Event) + head.args_size));
        uint8_t *at = mempcpy(block->data, &head, sizeof head);
        uint8_t *args = at + head.count * sizeof(Event);
        for (size_t end = first + head.count; first < end; first++) {
            const Event *event = &batch->events[order[first].index];
            at = mempcpy(at, event, sizeof *event);
            if (event->args)
                args = mempcpy(args, event->args, args_size(event->args));
        }
        append(sorter, block->data, block->len);
    }
}

static void spill(Sorter *sorter) {
    if (!sorter->file) {
        sorter->file = g_rc_box_new0(Input);
        sorter->file->descriptor = input_temporary_file(&sorter->error);
    }
    g_autofree Place *order = order_of(&sorter->batch);
    uint64_t start = sorter->file->size;
    write_blocks(sorter, order);
    FileRun *run = g_new(FileRun, 1);
    *run = (FileRun){{.next = file_run_next, .close = file_run_close},
                     g_rc_box_acquire(sorter->file),
                     start,
                     start,
                     sorter->file->size,
                     g_byte_array_new()};
    g_ptr_array_add(sorter->runs, run);
    batch_empty(&sorter->batch);
    sorter->args_size = 0;
}

Sorter *sorter_new(size_t likely_most) {
    Sorter *sorter = g_new0(Sorter, 1);
    sorter->runs = g_ptr_array_new();
    /* All at once, so that events stay where they are. Pages that are not used cost nothing. */
    size_t room = CLAMP(likely_most, BATCH_EVENTS, RUN_EVENTS);
    sorter->batch = (Batch){.events = g_new(Event, room), .room = room};
    return sorter;
}

Event *sorter_add(Sorter *sorter, const Event *event) {
    if (sorter->batch.count == sorter->batch.room || sorter->args_size > RUN_ARGS_BYTES)
        spill(sorter);
    sorter->args_size += args_size(event->args);
    return batch_add_copy(&sorter->batch, event);
}

uint32_t sorter_runs(const Sorter *sorter) {
    return sorter->runs->len;
}

Source *sorter_finish(Sorter *sorter, GError **error) {
    MemoryRun *last = g_new(MemoryRun, 1);
    last->source = (Source){.next = memory_run_next, .close = memory_run_close};
    last->batch = sorter->batch;
    last->order = order_of(&sorter->batch);
    last->done = 0;
    g_ptr_array_add(sorter->runs, last);
    Source *source = source_merge((Source **)sorter->runs->pdata, sorter->runs->len);
    if (sorter->error) {
        g_propagate_error(error, sorter->error);
        source->close(source);
        source = NULL;
    }
    if (sorter->file)
        g_rc_box_release_full(sorter->file, close_file);
    g_ptr_array_unref(sorter->runs);
    g_free(sorter);
    return source;
}
