/* Events that are recorded after they happened, as a GPU's spans are.
 *
 * A decoder adds each at the time of its record, after a note of how old it is. So the rest of
 * the reader sees only time order, and one of these then moves the event back to its place. */
#ifndef READ_LATE_H
#define READ_LATE_H

#include "trace/batch.h"
#include "trace/catalog.h"
#include "trace/source.h"

/* Adds an event that happened at `time` and was recorded at `now`. Those that follow a span's
 * begin are left out with it, if that comes too late to be placed. Set the catalog's
 * has_late_events before `time` passes. */
Event *late_add(Batch *batch, EventKind kind, int64_t time, int64_t now, Id lane, Id id);

typedef struct Late Late;

Late *late_new(void);
void late_free(Late *late);

/* For a writer that can give them a stream of their own. The first takes them out of a batch, and
 * the second adds those up to a time, in order. */
void late_take(Late *late, Batch *batch);
void late_release(Late *late, int64_t until, Batch *batch);

/* For a reader that must yield one sequence: it holds the other events back, up to a fixed number
 * and for `hold_ns`. The batch lasts until the next call, and is empty if nothing is due. */
void late_hold(Late *late, const Event *events, size_t count);
Batch *late_next(Late *late, int64_t hold_ns);
/* Tells of events that went on without being held, since there were no late ones yet. */
void late_pass(Late *late, const Event *events, size_t count);
#define LATE_HOLD_NOTHING (-1)

/* The same around a source, which it takes over. It costs nothing until there are late events. */
Source *late_source(Source *source, const Catalog *catalog);

#endif
