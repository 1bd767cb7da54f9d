/* Turns what the state machine tells into the pieces of tracks. */
#ifndef SERVE_PLOTTER_H
#define SERVE_PLOTTER_H

#include "base/id_map.h"
#include "machine/machine.h"
#include "serve/block.h"

typedef struct {
    TrackKey key;
    Pieces pieces;  /* since the last plotter_empty() */
    bool has_value; /* a value becomes a piece when the next one, or a gap, ends it */
    Id lane;        /* on which the value was set */
    int64_t since;  /* of the value; for TRACK_ASYNC, when the row became free */
    double value;
} Track;

/* The intervals of one kind of track with some ids. With few of them, a replay is far quicker. */
typedef struct {
    TrackKind kind;
    bool is_by_piece;   /* the id is that of the piece, as against the owner of its track */
    const bool *has_id; /* null lets all tracks through */
    Id id_count;
} Sieve;

typedef struct {
    Sieve sieve;
    Piece sifted_out;
    GArray *tracks; /* Track */
    GArray *valued; /* guint: the indexes of the tracks of values */
    IdMap places;   /* key -> index + 1 */
} Plotter;

/* Observes the machine, for the tracks that are replayed. `values` is null, or comes from
 * plotter_values() at the moment when the machine was copied. A sieve may let more through. */
Plotter *plotter_new(Machine *machine, const GArray *values, Sieve sieve);
void plotter_free(Plotter *plotter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plotter, plotter_free)

/* The pointer holds until a track is added. */
Track *plotter_track(Plotter *plotter, TrackKey key);
/* Adds a piece with that duration and one member, for the caller to fill in. */
Piece *plotter_add(Plotter *plotter, TrackKey key, int64_t begin, int64_t end, Id id);
void plotter_set_value(Plotter *plotter, TrackKey key, const Event *event, double value);

GArray *plotter_values(const Plotter *plotter);
/* Ends the values that are open. Call it after machine_finish(). */
void plotter_finish(Plotter *plotter, int64_t time);

/* Copies the tracks whose keys lie in a range, the second excluded. */
Block *plotter_pack(const Plotter *plotter, TrackKey from, TrackKey to, Folding folding);
void plotter_empty(Plotter *plotter);

#endif
