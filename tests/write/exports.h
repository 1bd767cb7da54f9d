/* What the tests of writers share. */
#ifndef WRITE_EXPORTS_H
#define WRITE_EXPORTS_H

#include "sim/sim.h"
#include "support/script.h"

/* A schedule whose features follow from the seed. */
SimOptions varied_schedule(uint32_t seed, bool loses);

/* Threads with spans, arguments, async spans, flows, counters, logs and switches between
 * processors. Every name begins with the text that `data` points at. */
Script busy_threads;

/* Each writes a scratch file, and returns its path. */
const char *save_trace(Trace *trace, const char *name);
const char *export_as(Trace *trace, const char *format);

Trace *open_path(const char *path);
char *read_file(const char *path);

/* The rows of a query, as lines with | between the cells. The caller frees it. */
char *rows_of(Trace *trace, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Shows only where they begin to differ. */
void assert_same_lines(const char *expected, const char *found);
/* The query must give some rows, and the same on both. */
void assert_same_rows(Trace *first, Trace *second, const char *sql);

#endif
