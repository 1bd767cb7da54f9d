/* Lists a trace's events, one to a line. */
#ifndef WRITE_DUMP_H
#define WRITE_DUMP_H

#include "base/output.h"
#include "trace/trace.h"

typedef struct {
    int64_t since, until; /* both included */
    /* Patterns with * and ?, ended by null. An event must match one of each list that is given. */
    char **contexts, **names, **kinds;
    bool is_json;
} DumpOptions;

/* The catalog must be complete: call trace_seek() first. Gaps are listed whatever the patterns,
 * since what was lost might have matched. Returns whether the trace had any event. */
bool dump_trace(Trace *trace, const DumpOptions *options, Output *output);

#endif
