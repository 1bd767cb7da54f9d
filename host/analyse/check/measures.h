/* What a budgets file can limit, and where the report keeps each figure. */
#ifndef ANALYSE_CHECK_MEASURES_H
#define ANALYSE_CHECK_MEASURES_H

#include "table/document.h"

typedef struct {
    const char *key;
    CellType type;
    const char *column;
    const char *table; /* null for the subject's own */
    enum {
        LIMIT_PEAK,    /* the figure can only grow with more events, so a breach is certain */
        LIMIT_TYPICAL, /* events that were lost could move it either way */
        LIMIT_FLOOR,   /* as above, and it must be at least the limit */
    } sense;
    bool is_suggested; /* in a first budgets file */
} Measure;

/* A kind of section. */
typedef struct {
    const char *name, *alias;
    const char *table;
    const Measure *measures;   /* {0} ends them */
    bool times_the_unfinished; /* its table has longest_seen_ns */
} Subject;

enum {
    SUBJECT_JOB,
    SUBJECT_FRAMES,
    SUBJECT_SPAN,
    SUBJECT_INTERRUPT,
    SUBJECT_TASK,
    SUBJECT_CORE,
    SUBJECT_HEAP,
    SUBJECT_FLOW,
    SUBJECT_SIGNAL,
    SUBJECTS
};

extern const Subject subjects[SUBJECTS];

static inline const char *measure_table(const Subject *subject, const Measure *measure) {
    return measure->table ? measure->table : subject->table;
}

/* Tasks and interrupts share a table. */
bool subject_owns_row(const Subject *subject, const Table *table, size_t row);

static inline double cell_number(const Cell *cell) {
    return cell->content == HOLDS_REAL ? cell->real : (double)cell->value;
}

/* Whether the figure is a longest time, for which the column longest_seen_ns stands in. */
bool measure_includes_unfinished(const Subject *subject, const Measure *measure);

#endif
