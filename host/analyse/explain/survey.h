/* The first reading: for each thing that could be explained, its worst instance and a fair sample
 * of the others. */
#ifndef ANALYSE_EXPLAIN_SURVEY_H
#define ANALYSE_EXPLAIN_SURVEY_H

#include "analyse/explain/explain.h"

typedef struct {
    TopicKind kind; /* TOPIC_ANY in an entry that is not used */
    Id label;
    int64_t done, others, misses; /* `others` have any other fate */
    int64_t longest_done;
    int64_t worst_ns; /* with its standing, so that `worst` need not be fetched */
    int worst_standing;
    int64_t last_release; /* of the last instance, if that was done */
    uint64_t last_edges;  /* its gap_edges + 1; else 0 */
    int64_t next_sampled; /* the value of `done` */
    GArray *sample;       /* Instance */
    Instance *worst, *asked_for;
} Candidate;

typedef struct Survey Survey;

/* Observes the machine. The question must outlive it. */
Survey *survey_start(Machine *machine, const Question *question);
/* After machine_finish(): Candidate pointers, which the survey keeps. The caller frees the array.
 */
GPtrArray *survey_finish(Survey *survey, const Machine *machine);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* Not known if the question wants only a miss. */
WholeRun survey_whole_run(const Survey *survey, const Machine *machine, Id job);
const char *candidate_name(const Catalog *catalog, const Candidate *candidate);
/* The median of the sample, `other_than` left out. Null if that leaves none. */
const Instance *candidate_typical(const Candidate *candidate, const Instance *other_than);

#endif
