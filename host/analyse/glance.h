/* The state of a system at a glance, as `tickscope top` shows it again and again. */
#ifndef ANALYSE_GLANCE_H
#define ANALYSE_GLANCE_H

#include "analyse/analysis.h"

typedef struct Glance Glance;

/* Observes the machine, which the caller feeds. The options outlive it. */
Glance *glance_start(Machine *machine, const ReportOptions *options);
void glance_free(Glance *glance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Glance, glance_free)

/* Adds the tables. Loads are those since an earlier call, about a second of the trace ago. */
void glance_tabulate(Glance *glance, Document *document);

#endif
