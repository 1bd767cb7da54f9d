/* The timeline's tracks and names, each made when it is first asked for. */
#ifndef WRITE_TRACKS_H
#define WRITE_TRACKS_H

#include "base/id_map.h"
#include "write/timeline.h"

/* All that is needed of a name lies together, since with many names each look is a cache miss. */
typedef struct {
    MarkName name;
    Id group;
    Track *counter;
} NameEntry;

typedef struct {
    const Catalog *catalog;
    Painter painter;
    GPtrArray *tracks; /* by number; null for those of contexts */
    Track *of_contexts;
    NameEntry *labels;
    MarkName *runs;        /* for each context */
    GPtrArray *made_names; /* NameEntry, numbered after the labels; null for runs */
    GStringChunk *texts;
    IdMap track_numbers, name_numbers, processes, open_async, free_async;
    IdMap open_flows, flow_names;
    uint32_t core_count, flow_count;
    int64_t forgotten_flows;
} Tracks;

void tracks_init(Tracks *tracks, const Catalog *catalog, Painter painter);
void tracks_clear(Tracks *tracks);

/* For context 0, the track of the lane's events that have no known owner. */
Track *track_of_context(Tracks *tracks, Id lane, Id context);
Track *track_of_scheduler(Tracks *tracks, Id lane);
/* For a thread's lane, give its processor + 1, or 0 when that is not known. */
Track *track_of_runs(Tracks *tracks, Id lane, int64_t processor);
Track *track_of_gaps(Tracks *tracks, Id lane);
/* Instances that wait for one another overlap, so a job has several. Prefers one that is free. */
Track *track_of_job(Tracks *tracks, Id job, int64_t time);
Track *track_of_counter(Tracks *tracks, const MarkName *name);
/* Spans with one name and key share a track while any of them is open. */
Track *track_of_async(Tracks *tracks, const MarkName *name, int64_t key);
void track_release_async(Tracks *tracks, const MarkName *name, int64_t key);

/* Numbers flows, since viewers need one id and one name for each, and keys are used again. A later
 * step is given the name of the flow's begin. 0 if that was not seen. */
uint32_t follow_flow(Tracks *tracks, MarkName **name, int64_t key, FlowPhase phase);

MarkName *name_of_label(Tracks *tracks, Id label);
MarkName *name_of_group(Tracks *tracks, Id label);
MarkName *name_of_job(Tracks *tracks, Id job);
MarkName *name_of_object(Tracks *tracks, Id object);
/* The event's kind and subject, as in "put queue". */
MarkName *name_of_event(Tracks *tracks, EventKind kind, Id id);
/* As in "task control", which tells it from a span of the same name. */
MarkName *name_of_run(Tracks *tracks, const Slice *slice);

#endif
