/* Why one instance of a job, frame, span or interrupt took as long as it did. */
#ifndef ANALYSE_EXPLAIN_EXPLAIN_H
#define ANALYSE_EXPLAIN_EXPLAIN_H

#include "analyse/explain/account.h"
#include "analyse/jobs/whole_runs.h"
#include "table/document.h"

typedef enum {
    TOPIC_ANY,
    TOPIC_JOB,
    TOPIC_FRAME,
    TOPIC_SPAN,
    TOPIC_ASYNC_SPAN,
    TOPIC_FLOW,
    TOPIC_INTERRUPT,
    TOPIC_WAIT, /* a task's wait for a core, where the trace has nothing better */
    TOPIC_KINDS
} TopicKind;

extern const char *const topic_kind_names[TOPIC_KINDS];

/* What an account is of. */
typedef struct {
    TopicKind kind;
    const char *name;
    Id label;              /* optional: for the source line */
    int64_t count, misses; /* optional: among all the instances in the trace */
    WholeRun whole_run;
} Topic;

/* The words, tables and timeline for an account, which account_take() makes. */
Document *explain_account(const Catalog *catalog, const Topic *topic, const Account *account);

/* Zeroed, it asks for the worst miss, or else the worst instance. */
typedef struct {
    TopicKind kind;
    const char *name;
    bool has_number, has_time;
    int64_t number, time; /* the instance with that number, or the one under way at that time */
    bool wants_only_a_miss;
    const Budgets *budgets;
    JobTracker *tracker; /* optional: one with those budgets, to share */
} Question;

typedef struct {
    Topic topic;
    /* Compared with a typical instance, if there is one. Null for a miss that the target counted
     * and the trace has no marks of. */
    Account *account;
} Answer;

/* Runs a new machine, which others may observe, over the whole trace, and goes back for the
 * instance. The machine must not be fed again. The caller frees the account. */
bool explain_trace(Trace *trace, Machine *machine, const Question *question, Answer *answer,
                   GError **error);

/* The words and tables for an answer. One with no account takes another reading of the trace. */
Document *explain_answer(Trace *trace, const Answer *answer, GError **error);

/* What was running and waiting at the last event, or at the last one before a reset. */
Document *explain_ending(Trace *trace, GError **error);

#endif
