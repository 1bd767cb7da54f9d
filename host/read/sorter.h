/* Puts any number of events in time order, in bounded memory: sorted runs go to a temporary file
 * and are merged. Events at one time keep their order. */
#ifndef READ_SORTER_H
#define READ_SORTER_H

#include "trace/batch.h"
#include "trace/source.h"

typedef struct Sorter Sorter;

/* More events than `likely_most` only take longer. */
Sorter *sorter_new(size_t likely_most);
/* Copies the event and its arguments. The copy may be changed while sorter_runs() is the same. */
Event *sorter_add(Sorter *sorter, const Event *event);
uint32_t sorter_runs(const Sorter *sorter);
/* Frees the sorter. Null and an error if the temporary file could not be written. */
Source *sorter_finish(Sorter *sorter, GError **error);

#endif
