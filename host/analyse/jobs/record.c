#include "analyse/jobs/record.h"

#include "trace/args.h"

enum {
    ROUNDING_DIVISOR = 1000 /* by which a time may shrink when its clock is measured anew */
};

static int64_t figure(const Event *summary, const char *key) {
    Arg arg;
    return args_find(summary->args, key, &arg) && arg.type == ARG_INT ? MAX(arg.value, 0) : 0;
}

void job_record_take(JobRecord *record, const Catalog *catalog, const Event *summary) {
    JobRecord now = {figure(summary, "count"),
                     figure(summary, "misses"),
                     figure(summary, "min_ns"),
                     figure(summary, "max_ns"),
                     .never_pauses = figure(summary, "never_pauses"),
                     .program = catalog_program_of(catalog, summary->lane),
                     .is_known = true};
    now.is_mixed = record->is_mixed || (record->is_known && now.program != record->program) ||
                   now.count < record->count || now.misses < record->misses ||
                   now.max_ns < record->max_ns - record->max_ns / ROUNDING_DIVISOR;
    if (record->count && (!now.count || record->min_ns < now.min_ns))
        now.min_ns = record->min_ns;
    now.count = MAX(now.count, record->count);
    now.misses = MAX(now.misses, record->misses);
    now.max_ns = now.is_mixed ? MAX(now.max_ns, record->max_ns) : now.max_ns;
    *record = now;
}
