/* A trace with fewer spans and samples. The time of a span that is left out goes to its parent. */
#ifndef ANALYSE_SPAN_FILTER_H
#define ANALYSE_SPAN_FILTER_H

#include "trace/trace.h"

/* Zeroed, it keeps everything. Names may hold * and ?, and null ends a list of them. */
typedef struct {
    char **within; /* keeps only spans of these names, and the spans and samples inside them */
    char **skip;   /* leaves out spans of these names, but not those inside them */
    int max_depth; /* among the spans that the names let through; the outermost is 1 */
    int64_t min_ns;
} SpanFilter;

/* Reads all of `whole` to decide, and takes it over. It needs a bit for each event. */
Trace *span_filter_apply(Trace *whole, SpanFilter filter);

#endif
