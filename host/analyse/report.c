#include "analyse/report.h"

#include "analyse/analyses.h"

/* In the order of their tables. */
static const Analysis *const analyses[] = {
    /* clang-format off */
    &summary_analysis,
    &whole_run_analysis,
    &job_analysis,
    &load_analysis,
    &interrupt_analysis,
    &latency_analysis,
    &span_analysis,
    &span_count_analysis,
    &profile_analysis,
    &flow_analysis,
    &data_age_analysis,
    &instant_analysis,
    &counter_analysis,
    &sampled_count_analysis,
    &queue_analysis,
    &mutex_analysis,
    &wake_analysis,
    &sleep_analysis,
    &heap_analysis,
    &stack_analysis,
    &log_analysis,
    /* clang-format on */
};

struct Report {
    const Machine *machine;
    void *states[G_N_ELEMENTS(analyses)];
};

Report *report_start(Machine *machine, const ReportOptions *options) {
    static const ReportOptions no_options;
    Report *report = g_new0(Report, 1);
    report->machine = machine;
    for (size_t i = 0; i < G_N_ELEMENTS(analyses); i++)
        if (!options || !options->only || g_ptr_array_find(options->only, analyses[i], NULL))
            report->states[i] = analyses[i]->start(machine, options ? options : &no_options);
    return report;
}

Document *report_tabulate(Report *report) {
    Document *document = document_new();
    for (size_t i = 0; i < G_N_ELEMENTS(analyses); i++)
        if (report->states[i])
            analyses[i]->tabulate(report->states[i], report->machine, document);
    return document;
}

void report_free(Report *report) {
    for (size_t i = 0; report && i < G_N_ELEMENTS(analyses); i++)
        if (report->states[i] && analyses[i]->free)
            analyses[i]->free(report->states[i]);
    g_free(report);
}
