/* A check runs only the analyses whose figures it limits. */
#include "analyse/analyses.h"
#include "analyse/check/check.h"

#include <string.h>

static void need(GPtrArray *needs, const char *table) {
    static const struct {
        const char *table;
        const Analysis *analysis;
    } makers[] = {{"spans", &span_analysis},
                  {"interrupts", &interrupt_analysis},
                  {"contexts", &load_analysis},
                  {"cores", &load_analysis},
                  {"ready_latency", &latency_analysis},
                  {"stacks", &stack_analysis},
                  {"heaps", &heap_analysis},
                  {"flows", &flow_analysis},
                  {"data_age", &data_age_analysis}};
    for (size_t i = 0; i < G_N_ELEMENTS(makers); i++)
        if (!strcmp(makers[i].table, table))
            g_ptr_array_add(needs, (Analysis *)makers[i].analysis);
}

GPtrArray *check_needs(const Budgets *budgets) {
    GPtrArray *needs = g_ptr_array_new();
    g_ptr_array_add(needs, (Analysis *)&summary_analysis);
    g_ptr_array_add(needs, (Analysis *)&whole_run_analysis);
    g_ptr_array_add(needs, (Analysis *)&job_analysis);
    for (guint i = 0; budgets && i < budgets->sections->len; i++) {
        const Budget *budget = budgets->sections->pdata[i];
        need(needs, budget->subject->table);
        for (guint at = 0; at < budget->limits->len; at++)
            need(needs,
                 measure_table(budget->subject, g_array_index(budget->limits, Limit, at).measure));
    }
    return needs;
}
