#include "write/export.h"

#include "base/error.h"
#include "base/units.h"

const WriteFormat *const write_formats[] = {
    &perfetto_writer, &chrome_writer, &btf_writer,    &systemview_writer,
    &csv_writer,      &folded_writer, &sqlite_writer, NULL};

const char *const activity_names[] = {"unknown", "scheduler", "running", "spinning"};
const char *const outcome_names[] = {NULL, "no begin", "unfinished", "lost"};
const char *const fate_names[] = {NULL,         "crossed a gap", "lost",
                                  "unfinished", "skipped",       "no release"};

static bool has_suffix_of(const WriteFormat *format, const char *path) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    g_autofree char *suffix = g_ascii_strdown(dot ? dot : "", -1);
    g_auto(GStrv) suffixes = g_strsplit(format->suffixes, " ", 0);
    return g_strv_contains((const char *const *)suffixes, suffix);
}

const WriteFormat *export_format(const char *name, const char *path, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (const WriteFormat *const *format = write_formats; *format; format++) {
        if (name ? !g_ascii_strcasecmp(name, (*format)->name) : has_suffix_of(*format, path))
            return *format;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*format)->name);
    }
    if (name)
        error_set(error, "unknown format '%s'; --format takes %s", name, names->str);
    else
        error_set(error, "say which format to write; --format takes %s", names->str);
    return NULL;
}

typedef struct {
    int64_t events[EVENT_KINDS], with_args[EVENT_KINDS];
} Tally;

static void count_event(void *data, G_GNUC_UNUSED const Machine *machine, const Event *event) {
    Tally *tally = data;
    tally->events[event->kind] += !event->flags;
    tally->with_args[event->kind] += event->args && !(event->flags & EVENT_RESTATED);
}

static void note_omissions(Export *export, const WriteFormat *format, const Tally *tally) {
    int64_t with_args = 0;
    for (int kind = 0; kind < EVENT_KINDS; kind++) {
        g_autofree char *what = g_strdup_printf("%s events", event_shapes[kind].name);
        if (format->dropped_kinds & KIND_BIT(kind))
            export_omit(export, tally->events[kind], what);
        else
            with_args += tally->with_args[kind];
    }
    export_omit(export, with_args, "events' arguments");
}

static void count_gap(void *data, G_GNUC_UNUSED const Machine *machine, const Gap *gap) {
    Export *export = data;
    export->gaps++;
    export->lost_events += MIN(gap->events, INT64_MAX - export->lost_events);
}

static void prefetch_machine(Export *export) {
    Machine *machine = export->machine;
    machine_feed(machine, NULL, 0); /* which gives its arrays their full length */
    prefetch_add(export->prefetched, export->catalog,
                 (Prefetched){LIST_LANES, machine->lanes, sizeof(LaneState),
                              offsetof(LaneState, stray), NO_POINTER});
    EXPORT_PREFETCH(export, LIST_CONTEXTS, machine->contexts, spans);
}

bool export_prepare(Export *export, GError **error) {
    export->catalog = export->trace->catalog;
    export->machine = machine_new(export->catalog);
    export->omissions = g_ptr_array_new_with_free_func(g_free);
    machine_observe(export->machine, (Observer){.data = export, .on_gap = count_gap});
    export->prefetched = g_array_new(false, false, sizeof(Prefetched));
    if (!trace_seek(export->trace, TRACE_START, error))
        return false;
    prefetch_machine(export);
    return true;
}

bool export_write(Export *export, const WriteFormat *format, GError **error) {
    if (export->table && format != &csv_writer)
        return error_set(error, "--table is only for CSV");
    if (!export_prepare(export, error))
        return false;
    Tally tally = {0};
    machine_observe(export->machine,
                    (Observer){.data = &tally,
                               .kinds = format->dropped_kinds | format->kinds_without_args,
                               .on_event = count_event});
    if (!format->write(export, error))
        return false;
    note_omissions(export, format, &tally);
    return true;
}

void export_clear(Export *export) {
    machine_free(g_steal_pointer(&export->machine));
    g_clear_pointer(&export->omissions, g_ptr_array_unref);
    g_clear_pointer(&export->prefetched, g_array_unref);
}

size_t export_next(Export *export, const Event **events) {
    if (export->output && export->output->error)
        return 0;
    if (!export->prefetched->len)
        return trace_next(export->trace, events);
    if (!export->unfed_count)
        export->unfed_count = trace_next(export->trace, &export->unfed);
    size_t count = MIN(export->unfed_count, PREFETCH_EVENTS);
    if (!count)
        return 0;
    prefetch_for(export->prefetched, export->catalog, export->unfed, count);
    *events = export->unfed;
    export->unfed += count;
    export->unfed_count -= count;
    return count;
}

void export_run(Export *export) {
    const Event *events = NULL;
    for (size_t count; (count = export_next(export, &events));)
        machine_feed(export->machine, events, count);
    machine_finish(export->machine);
}

void export_omit(Export *export, int64_t count, const char *what) {
    if (count)
        g_ptr_array_add(export->omissions, g_strdup_printf("%s %s", units_count(count).text, what));
}
