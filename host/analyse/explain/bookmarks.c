#include "analyse/explain/bookmarks.h"

enum {
    MOST_BOOKMARKS = 256,
    BYTES_FOR_BOOKMARKS = 24 << 20,
    BYTES_COPIED_PER_EVENT = 2,
    FIRST_SPACING = 1 << 14 /* events */
};

/* Returns the events until the next, which are enough to make copying a small part of the work. */
static size_t add_bookmark(GPtrArray *bookmarks, const Machine *machine, size_t spacing) {
    size_t size = machine_copy_size(machine);
    g_ptr_array_add(bookmarks, machine_copy(machine));
    if (bookmarks->len <= CLAMP(BYTES_FOR_BOOKMARKS / size, 2, MOST_BOOKMARKS))
        return MAX(spacing, size / BYTES_COPIED_PER_EVENT);
    for (guint i = 1; i < bookmarks->len; i++)
        g_ptr_array_remove_index(bookmarks, i);
    return 2 * spacing;
}

GPtrArray *bookmarks_run(Machine *machine, Trace *trace) {
    GPtrArray *bookmarks = g_ptr_array_new_with_free_func((GDestroyNotify)machine_free);
    g_ptr_array_add(bookmarks, machine_copy(machine));
    trace_omit_args(trace, machine_unread_args(machine));
    size_t spacing = FIRST_SPACING;
    size_t since_last = 0;
    const Event *events = NULL;
    for (size_t count; (count = trace_next(trace, &events)); since_last += count) {
        size_t fed = 0;
        if (since_last >= spacing) { /* a seek cannot land among events of one time */
            while (fed < count && events[fed].time == machine->now)
                fed++;
            machine_feed(machine, events, fed);
        }
        if (since_last >= spacing && fed < count) {
            spacing = add_bookmark(bookmarks, machine, spacing);
            since_last = 0;
        }
        machine_feed(machine, events + fed, count - fed);
    }
    machine_finish(machine);
    return bookmarks;
}

const Machine *bookmarks_resume(const GPtrArray *bookmarks, Trace *trace, int64_t time,
                                GError **error) {
    guint index = bookmarks->len - 1;
    while (index && ((const Machine *)bookmarks->pdata[index])->now >= time)
        index--;
    const Machine *bookmark = bookmarks->pdata[index];
    return trace_seek(trace, index ? bookmark->now + 1 : TRACE_START, error) ? bookmark : NULL;
}

int64_t bookmarks_time_after(const GPtrArray *bookmarks, int64_t time, int64_t events) {
    const Machine *first = NULL;
    for (guint i = 1; i < bookmarks->len; i++) {
        const Machine *bookmark = bookmarks->pdata[i];
        first = first || bookmark->now < time ? first : bookmark;
        if (first && bookmark->events - first->events >= events)
            return bookmark->now;
    }
    return INT64_MAX;
}
