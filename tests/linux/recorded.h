/* Runs the subject, and reads what it left. */
#ifndef LINUX_RECORDED_H
#define LINUX_RECORDED_H

#include "support/test.h"

#define SUBJECT (BUILD_DIR "/tests/linux/linux-subject")

typedef struct {
    Run run;
    int64_t printed; /* the first number on standard output */
    Json *report;
} Recorded;

Recorded recorded_by(const char *trace, int status, const char *const *words);
void recorded_clear(Recorded *recorded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recorded, recorded_clear)

int64_t span_figure(const Recorded *recorded, const char *span, const char *key);
int64_t instant_count(const Recorded *recorded, const char *name);

/* For the scenario `dies`: the counter has no hole, and goes up to what was finished. */
void assert_nothing_finished_is_missing(const char *path, const Recorded *recorded);

#endif
