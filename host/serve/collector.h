/* Turns what the state machine tells into the pieces of tracks. */
#ifndef SERVE_COLLECTOR_H
#define SERVE_COLLECTOR_H

#include "base/id_map.h"
#include "machine/machine.h"
#include "serve/block.h"

typedef struct {
    TrackKey key;
    Pieces pieces;  /* since the last collector_empty() */
    bool has_value; /* a value becomes a piece when the next one ends it */
    int64_t since;  /* of the value; for TRACK_ASYNC, when the row became free */
    double value;
} Track;

typedef struct {
    GArray *tracks; /* Track */
    IdMap places;   /* key -> index + 1 */
} Collector;

/* Observes the machine, for the tracks that are replayed. `values` is null, or comes from
 * collector_values() at the moment when the machine was copied. */
Collector *collector_new(Machine *machine, const GArray *values);
void collector_free(Collector *collector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Collector, collector_free)

/* The pointer holds until a track is added. */
Track *collector_track(Collector *collector, TrackKey key);
/* Adds a piece with that duration and one member, for the caller to fill in. */
Piece *collector_add(Collector *collector, TrackKey key, int64_t begin, int64_t end, Id id);
void collector_set_value(Collector *collector, TrackKey key, int64_t time, double value);

GArray *collector_values(const Collector *collector);
/* Ends the values that are open. Call it after machine_finish(). */
void collector_finish(Collector *collector, int64_t time);

/* Copies the tracks whose keys lie in a range, the second excluded. */
Block *collector_pack(const Collector *collector, TrackKey from, TrackKey to, Folding folding);
void collector_empty(Collector *collector);

#endif
