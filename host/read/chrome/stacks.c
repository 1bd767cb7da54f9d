#include "read/chrome/stacks.h"

#include "base/per_id.h"

typedef struct {
    Id label, call; /* 0 until it is described, and until it is sampled */
    uint32_t parent;
    bool is_visited;
} Frame;

typedef struct {
    int64_t time;
    ChromeThread *thread;
    const char *thread_id;
    uint32_t frame;
    Id label;
} Sample;

struct Stacks {
    Catalog *catalog;
    NameMap numbers; /* the key of a frame -> its index, from 1 */
    GArray *frames, *samples, *path;
};

Stacks *stacks_new(Catalog *catalog) {
    Stacks stacks = {catalog, .frames = per_id_new(Frame), .samples = per_id_new(Sample),
                     .path = per_id_new(uint32_t)};
    return g_memdup2(&stacks, sizeof stacks);
}

static uint32_t frame_named(Stacks *stacks, Text key) {
    if (key.size && !name_map_get(&stacks->numbers, key))
        name_map_set(&stacks->numbers, key, (uint32_t)stacks->numbers.count + 1);
    return key.size ? name_map_get(&stacks->numbers, key) : 0;
}

void stacks_add_frame(Stacks *stacks, const Element *element, Id label) {
    uint32_t index = frame_named(stacks, element->members[MEMBER_FRAME]);
    Frame frame = {label, .parent = frame_named(stacks, element->members[MEMBER_PARENT])};
    if (index)
        *per_id(stacks->frames, Frame, index) = frame;
}

void stacks_add_sample(Stacks *stacks, const Element *element, int64_t time, Id label,
                       ChromeThread *thread) {
    Text id = element->members[MEMBER_THREAD];
    Sample sample = {time, thread,
                     thread ? NULL : catalog_text(stacks->catalog, id.text, (gssize)id.size),
                     frame_named(stacks, element->members[MEMBER_FRAME]), label};
    g_array_append_val(stacks->samples, sample);
}

/* 0 for a frame that is not described. A loop of parents is cut where it closes. */
static Id call_of(Stacks *stacks, uint32_t index) {
    Frame *frame = per_id(stacks->frames, Frame, index);
    for (; frame->label && !frame->is_visited; frame = per_id(stacks->frames, Frame, index)) {
        frame->is_visited = true;
        g_array_append_val(stacks->path, index);
        index = frame->parent;
    }
    Id call = frame->call;
    for (; stacks->path->len; stacks->path->len--) {
        frame = per_id(stacks->frames, Frame,
                       g_array_index(stacks->path, uint32_t, stacks->path->len - 1));
        frame->call = call = catalog_call(stacks->catalog, frame->label, call);
    }
    return call;
}

void stacks_finish(Stacks *stacks, Threads *threads, Sorter *sorter) {
    for (guint i = 0; i < stacks->samples->len; i++) {
        const Sample *sample = &g_array_index(stacks->samples, Sample, i);
        Id call = call_of(stacks, sample->frame);
        if (!call && sample->frame)
            catalog_warn(stacks->catalog,
                         "the sample at %" G_GINT64_FORMAT
                         " us names a stack that \"stackFrames\" lacks",
                         sample->time / 1000);
        ChromeThread *thread = sample->thread
                                   ? sample->thread
                                   : threads_find_anywhere(threads, text_from(sample->thread_id));
        sorter_add(sorter,
                   &(Event){sample->time,
                            .id = call ? call : catalog_call(stacks->catalog, sample->label, 0),
                            .lane = threads_lane(threads, thread), .kind = EVENT_SAMPLE});
    }
    name_map_clear(&stacks->numbers);
    g_array_unref(stacks->frames);
    g_array_unref(stacks->samples);
    g_array_unref(stacks->path);
    g_free(stacks);
}
