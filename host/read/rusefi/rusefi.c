/* A buffer is a bare array of entries from one core. Each names the thread or interrupt that made
 * it, so switches are put where that changes. */
#include "read/rusefi/rusefi.h"

#include "base/error.h"
#include "base/units.h"
#include "trace/batch.h"

enum {
    ENTRY_LIMIT = 1 << 20, /* a real buffer has a thousand or two */
    THREAD_MODE = 0xF0,
    FIRST_IRQ = 16,
    EXCEPTIONS = 256,
    /* An entry can be earlier than the one before it only by the time of the interrupts that came
     * between its stamp and its store. */
    BACKWARD_STEPS_PER_SECOND = 200
};

typedef enum {
    PHASE_BEGIN,
    PHASE_END,
    PHASE_INSTANT,
    PHASE_GLOBAL_INSTANT
} Phase;

typedef struct {
    uint8_t event, phase, third, fourth;
    uint32_t stamp;
} Entry;

/* What the third and fourth bytes and the stamp hold. */
typedef enum {
    LAYOUT_DATA_AND_EXCEPTION,
    LAYOUT_IRQ_AND_THREAD,
    LAYOUT_NANOSECONDS
} Layout;

typedef struct {
    int64_t ticks;
    Entry entry;
} Timed;

typedef struct {
    uint8_t exception;
    bool is_announced;   /* by an ISR entry, so that another will end it */
    uint32_t open_spans; /* an interrupt that is not announced ends with its last span */
} OpenHandler;

typedef struct {
    Source source;
    Catalog *catalog;
    Batch batch;
    GArray *timed;
    guint taken;
    uint64_t hz;
    Layout layout;
    const char *names[RUSEFI_EVENTS];
    Id lane, task, labels[RUSEFI_EVENTS], threads[256], interrupts[EXCEPTIONS];
    OpenHandler open[EXCEPTIONS];
    uint32_t depth;
    int64_t now;
} Reader;

static bool is_entry(Entry entry) {
    return entry.event && entry.phase <= PHASE_GLOBAL_INSTANT;
}

static Layout guess_layout(const Entry *entries, size_t count) {
    bool has_thread_mode = false, all_are_irqs = true;
    for (size_t i = 0; i < count && is_entry(entries[i]); i++) {
        has_thread_mode |= entries[i].third == THREAD_MODE;
        all_are_irqs &= entries[i].third && !entries[i].fourth;
    }
    if (!has_thread_mode && !entries[0].stamp)
        return LAYOUT_NANOSECONDS;
    return has_thread_mode || all_are_irqs ? LAYOUT_IRQ_AND_THREAD : LAYOUT_DATA_AND_EXCEPTION;
}

/* 0 in a thread. */
static uint8_t exception_of(Layout layout, Entry entry) {
    if (layout == LAYOUT_DATA_AND_EXCEPTION)
        return entry.fourth;
    return layout == LAYOUT_NANOSECONDS && entry.fourth ? 0 : (uint8_t)(entry.third + FIRST_IRQ);
}

static int compare_times(const void *left, const void *right) {
    const Timed *a = left, *b = right;
    return (a->ticks > b->ticks) - (a->ticks < b->ticks);
}

/* The buffer is not cleared, so it ends where it stops making sense. */
static GArray *time_entries(Catalog *catalog, const Entry *entries, size_t count, uint64_t hz) {
    GArray *timed = g_array_sized_new(false, false, sizeof(Timed), (guint)count);
    int64_t ticks = 0;
    size_t used = 0;
    for (; used < count && is_entry(entries[used]); used++) {
        uint32_t before = GUINT32_FROM_LE(entries[used ? used - 1 : 0].stamp);
        int32_t step = (int32_t)(GUINT32_FROM_LE(entries[used].stamp) - before);
        if (step < -(int64_t)(hz / BACKWARD_STEPS_PER_SECOND))
            break;
        Timed entry = {ticks += step, entries[used]};
        g_array_append_val(timed, entry);
    }
    if (used < count && entries[used].event)
        catalog_warn(catalog, "byte %zu: the rest is left over from an earlier use of the buffer",
                     used * sizeof(Entry));
    g_array_sort(timed, compare_times);
    return timed;
}

static Event *add(Reader *reader, EventKind kind, Id id, uint8_t flags) {
    Event *event = batch_add(&reader->batch, kind, reader->now, reader->lane, id);
    event->flags = flags;
    return event;
}

static void leave_interrupts(Reader *reader, uint32_t depth) {
    for (; reader->depth > depth; reader->depth--)
        add(reader, EVENT_ISR_EXIT, 0, EVENT_DERIVED);
}

static void enter_interrupt(Reader *reader, uint8_t exception, bool is_announced) {
    static const char *const system_names[FIRST_IRQ] = {
        [2] = "NMI", [3] = "HardFault", [11] = "SVCall", [14] = "PendSV", [15] = "SysTick"};
    Id *context = &reader->interrupts[exception];
    if (!*context)
        *context = catalog_add_context(
            reader->catalog, CONTEXT_ISR,
            exception < FIRST_IRQ && system_names[exception]
                ? system_names[exception]
                : catalog_printf(reader->catalog, "IRQ %d", exception - FIRST_IRQ),
            exception);
    add(reader, EVENT_ISR_ENTER, *context, is_announced ? 0 : EVENT_RESTATED);
    reader->open[reader->depth++] = (OpenHandler){exception, is_announced, 0};
}

static void run_thread(Reader *reader, uint8_t thread) {
    Id *context = &reader->threads[thread];
    if (!*context)
        *context = catalog_add_context(
            reader->catalog, CONTEXT_TASK,
            thread ? catalog_printf(reader->catalog, "thread %u", thread) : "threads", thread);
    if (*context != reader->task)
        add(reader, EVENT_SWITCH, *context, reader->task ? EVENT_DERIVED : EVENT_RESTATED);
    reader->task = *context;
}

static void add_mark(Reader *reader, Entry entry) {
    static const EventKind kinds[] = {EVENT_SPAN_BEGIN, EVENT_SPAN_END, EVENT_INSTANT,
                                      EVENT_INSTANT};
    const char *name = reader->names[entry.event];
    Id *label = &reader->labels[entry.event];
    if (!*label)
        *label = catalog_label(
            reader->catalog, name ? name : catalog_printf(reader->catalog, "event %u", entry.event),
            -1);
    Event *event = add(reader, kinds[entry.phase], *label, 0);
    event->detail = entry.phase == PHASE_GLOBAL_INSTANT ? INSTANT_GLOBAL : 0;
    if (reader->layout == LAYOUT_DATA_AND_EXCEPTION && entry.third) {
        g_autoptr(GByteArray) args = g_byte_array_new();
        args_reset(args);
        args_add_integer(args, "data", ARG_UINT, entry.third);
        event->args = batch_keep_args(&reader->batch, args->data);
    }
}

static void take_entry(Reader *reader, Entry entry, int64_t time) {
    uint8_t exception = exception_of(reader->layout, entry);
    bool is_edge =
        exception && entry.phase <= PHASE_END && g_strcmp0(reader->names[entry.event], "ISR") == 0;
    bool is_entering = is_edge && entry.phase == PHASE_BEGIN;
    uint32_t depth = 0;
    while (exception && depth < reader->depth && reader->open[depth].exception != exception)
        depth++;
    bool is_inside = exception && depth < reader->depth && !is_entering;
    leave_interrupts(reader, depth + is_inside);
    reader->now = time;
    if (!exception)
        run_thread(reader, reader->layout == LAYOUT_DATA_AND_EXCEPTION ? 0 : entry.fourth);
    else if (!is_inside)
        enter_interrupt(reader, exception, is_entering);
    if (is_edge && !is_entering) {
        add(reader, EVENT_ISR_EXIT, 0, 0);
        reader->depth--;
    } else if (!is_edge) {
        add_mark(reader, entry);
    }
    if (exception && !is_edge) {
        OpenHandler *open = &reader->open[depth];
        open->open_spans +=
            (entry.phase == PHASE_BEGIN) - (entry.phase == PHASE_END && open->open_spans);
        if (!open->is_announced && !open->open_spans && reader->task)
            leave_interrupts(reader, depth);
    }
}

static size_t reader_next(Source *source, Event **events) {
    Reader *reader = (Reader *)source;
    const Timed *first = &g_array_index(reader->timed, Timed, 0);
    batch_empty(&reader->batch);
    while (reader->taken < reader->timed->len && reader->batch.count < BATCH_EVENTS) {
        const Timed *at = first + reader->taken++;
        take_entry(reader, at->entry,
                   units_ticks_to_ns((uint64_t)(at->ticks - first->ticks), reader->hz));
    }
    *events = reader->batch.events;
    return reader->batch.count;
}

static void reader_close(Source *source) {
    Reader *reader = (Reader *)source;
    batch_clear(&reader->batch);
    g_clear_pointer(&reader->timed, g_array_unref);
    g_free(reader);
}

static bool read_entries(Reader *reader, Input *input, uint64_t hz, GError **error) {
    size_t count = input->size / sizeof(Entry);
    if (count > ENTRY_LIMIT)
        return error_set(error,
                         "byte 0: too large to be a rusEFI trace buffer: the limit is %d entries",
                         ENTRY_LIMIT);
    const Entry *entries = (const void *)input_map(input, error);
    if (!entries)
        return false;
    if (!count || !is_entry(entries[0]))
        return error_set(error, "byte 0: not a rusEFI trace entry");
    reader->layout = guess_layout(entries, count);
    if (reader->layout == LAYOUT_NANOSECONDS)
        hz = 1000000000;
    else if (!hz)
        return error_set(error, "a rusEFI trace does not state its clock rate: give it, as in "
                                "--clock 168MHz for an STM32F4");
    if (input->size % sizeof(Entry))
        catalog_damage(reader->catalog, "byte %zu: the last entry is cut short",
                       count * sizeof(Entry));
    catalog_set_fact(reader->catalog, "clock", units_rate((double)hz).text);
    reader->lane = catalog_add_lane(reader->catalog, "core 0", 0);
    reader->timed = time_entries(reader->catalog, entries, count, hz);
    reader->hz = hz;
    return true;
}

static Source *open_file(Input *input, Catalog *catalog, const ReadOptions *options,
                         GError **error) {
    Reader *reader = g_new(Reader, 1);
    *reader = (Reader){.source = {.next = reader_next, .close = reader_close},
                       .catalog = catalog,
                       .names = {[1] = "ISR", [2] = "ContextSwitch"}};
    bool is_read = true;
    for (char **path = options->names; is_read && path && *path; path++)
        is_read = rusefi_load_names(*path, catalog, reader->names, error);
    if (is_read && read_entries(reader, input, (uint64_t)options->clock_hz, error))
        return &reader->source;
    reader_close(&reader->source);
    return NULL;
}

const ReadFormat rusefi_format = {
    .name = "rusefi", .title = "rusEFI performance trace", .open = open_file};
