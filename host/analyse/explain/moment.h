/* Who runs and who waits for what at one moment of a trace. */
#ifndef ANALYSE_EXPLAIN_MOMENT_H
#define ANALYSE_EXPLAIN_MOMENT_H

#include "analyse/explain/explain.h"

typedef struct {
    int64_t events; /* from the start of the trace */
    int64_t time;
    bool is_reset;
} Ending;

/* The topic is zeroed, or is of a job whose miss the target told of then. */
Document *explain_moment(Trace *trace, const Topic *topic, Ending ending, GError **error);
/* Likewise, finding that moment. */
Document *explain_unseen_miss(Trace *trace, const Topic *topic, GError **error);

#endif
