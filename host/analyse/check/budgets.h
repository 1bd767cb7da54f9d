/* A budgets file: contracts for jobs, and limits on the figures of the report. */
#ifndef ANALYSE_CHECK_BUDGETS_H
#define ANALYSE_CHECK_BUDGETS_H

#include "analyse/check/measures.h"

/* Nanoseconds, 0 when not stated. */
typedef struct {
    int64_t period, deadline, budget;
} Contract;

typedef struct {
    const Measure *measure;
    Cell value;
    int line;
    bool spares_the_unfinished;
} Limit;

/* One section. */
typedef struct {
    const Subject *subject;
    char *name; /* may hold * and ?; "*" when it was left out */
    int line;
    Contract contract;
    GArray *limits; /* Limit; the contract's terms are not among them */
} Budget;

typedef struct {
    char *path;
    GPtrArray *sections; /* Budget */
} Budgets;

/* An error begins with the path and line. */
Budgets *budgets_read(const char *path, GError **error);
void budgets_free(Budgets *budgets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Budgets, budgets_free)

bool budget_covers(const Budget *budget, const char *name);
/* Overwrites the terms that the file states for that job. False if no section covers it. */
bool budgets_amend_contract(const Budgets *budgets, const char *job, bool is_frame,
                            Contract *contract);

#endif
