/* Writes a trace in another tool's format. */
#ifndef WRITE_EXPORT_H
#define WRITE_EXPORT_H

#include "base/output.h"
#include "machine/machine.h"
#include "write/prefetch.h"

#define JOB_MARK_KINDS \
    (KIND_BIT(EVENT_JOB_RELEASE) | KIND_BIT(EVENT_JOB_BEGIN) | KIND_BIT(EVENT_JOB_END))
#define SCHEDULING_KINDS                                                             \
    (KIND_BIT(EVENT_ISR_ENTER) | KIND_BIT(EVENT_ISR_EXIT) | KIND_BIT(EVENT_SWITCH) | \
     KIND_BIT(EVENT_READY) | KIND_BIT(EVENT_BLOCK) | KIND_BIT(EVENT_LOST))

/* One export. The caller sets the first three members. */
typedef struct {
    Trace *trace;
    Output *output;    /* which the caller commits */
    const char *table; /* for CSV, the one table that is wanted, or null */

    const Catalog *catalog; /* complete before a writer starts */
    Machine *machine;       /* not yet fed when a writer starts */
    int64_t gaps, lost_events;
    GPtrArray *omissions; /* phrases such as "12 log events": what the format could not carry */
    GArray *prefetched;
    const Event *unfed; /* of the trace's last batch */
    size_t unfed_count;
} Export;

typedef struct {
    const char *name;     /* for --format */
    const char *suffixes; /* of its files, in lower case with spaces between */
    bool is_text;
    uint64_t dropped_kinds; /* the events that it cannot carry, as KIND_BITs */
    uint64_t kinds_without_args;
    /* Observes the machine and feeds it, most simply with export_run(). */
    bool (*write)(Export *export, GError **error);
} WriteFormat;

extern const WriteFormat perfetto_writer, chrome_writer, btf_writer, systemview_writer, csv_writer,
    folded_writer, sqlite_writer;
/* Null ends it. */
extern const WriteFormat *const write_formats[];

/* By its name, or if that is null by the suffix of the path. */
const WriteFormat *export_format(const char *name, const char *path, GError **error);

bool export_write(Export *export, const WriteFormat *format, GError **error);
/* The first step of export_write(), for a caller that does the writing itself. */
bool export_prepare(Export *export, GError **error);
void export_clear(Export *export);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Export, export_clear)

extern const char *const activity_names[], *const outcome_names[], *const fate_names[];

/* For writers. The next events to feed; 0 at the end, or if the output has failed. */
size_t export_next(Export *export, const Event **events);
/* Feeds them all and finishes. */
void export_run(Export *export);
/* Names an array that events index, and a pointer in its entries. It must not move. */
#define EXPORT_PREFETCH(export, list, array, pointer)                        \
    prefetch_add((export)->prefetched, (export)->catalog,                    \
                 (Prefetched){list, array, sizeof *(array), sizeof *(array), \
                              offsetof(__typeof__(*(array)), pointer)})
/* Notes "COUNT WHAT" as left out, unless the count is 0. */
void export_omit(Export *export, int64_t count, const char *what);
/* A time for formats that have none below zero. */
static inline int64_t export_time(const Machine *machine, int64_t time) {
    return time - MIN(machine->start, 0);
}

#endif
