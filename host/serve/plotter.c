#include "serve/plotter.h"

enum {
    ROOM_KEPT = 64,
    FLOW_KEYS = 16777213, /* the largest prime that a float holds exactly */
};

static Track *track_at(const Plotter *plotter, size_t index) {
    return &g_array_index(plotter->tracks, Track, index);
}

static G_GNUC_NO_INLINE uint32_t add_track(Plotter *plotter, TrackKey key) {
    if (track_has_values(key))
        g_array_append_val(plotter->valued, plotter->tracks->len);
    g_array_append_vals(plotter->tracks, &(Track){.key = key, .since = INT64_MIN}, 1);
    id_map_set(&plotter->places, key, plotter->tracks->len);
    return plotter->tracks->len;
}

static inline Track *find_track(Plotter *plotter, TrackKey key) {
    uint32_t place = id_map_get(&plotter->places, key);
    return track_at(plotter, (G_LIKELY(place) ? place : add_track(plotter, key)) - 1);
}

Track *plotter_track(Plotter *plotter, TrackKey key) {
    return find_track(plotter, key);
}

static inline Piece *next_piece(Pieces *pieces) {
    if (G_UNLIKELY(pieces->count == pieces->room))
        pieces_reserve(pieces, 4);
    return &pieces->items[pieces->count++];
}

static inline bool passes(const Sieve *sieve, TrackKey key, Id piece_id) {
    Id id = sieve->is_by_piece ? piece_id : track_owner(key);
    return !sieve->has_id ||
           (track_kind(key) == sieve->kind && id < sieve->id_count && sieve->has_id[id]);
}

static inline Piece *add(Plotter *plotter, TrackKey key, int64_t begin, int64_t end, Id id,
                         unsigned flags) {
    if (!passes(&plotter->sieve, key, id))
        return &plotter->sifted_out;
    Piece *piece = next_piece(&find_track(plotter, key)->pieces);
    float duration = (float)(end - begin);
    *piece = (Piece){begin, end, .id = id, duration, duration, PIECE_ONE | flags};
    return piece;
}

Piece *plotter_add(Plotter *plotter, TrackKey key, int64_t begin, int64_t end, Id id) {
    return add(plotter, key, begin, end, id, 0);
}

static void end_value(Track *track, int64_t time) {
    float rough = (float)track->value;
    if (track->has_value)
        *next_piece(&track->pieces) =
            (Piece){track->since, time, .low = rough, .high = rough, .last = track->value};
    track->has_value = false;
}

void plotter_set_value(Plotter *plotter, TrackKey key, const Event *event, double value) {
    if (!passes(&plotter->sieve, key, 0))
        return;
    Track *track = plotter_track(plotter, key);
    end_value(track, event->time);
    track->has_value = __builtin_isfinite(value);
    track->lane = event->lane;
    track->since = event->time;
    track->value = value;
}

static Track *valued_at(const Plotter *plotter, guint index) {
    return track_at(plotter, g_array_index(plotter->valued, guint, index));
}

static void lose_values(const Plotter *plotter, const Event *loss) {
    for (guint i = 0; i < plotter->valued->len; i++)
        if (valued_at(plotter, i)->lane == loss->lane)
            end_value(valued_at(plotter, i), loss->time);
}

static unsigned cut_unless_complete(Outcome outcome) {
    return outcome == OUTCOME_COMPLETE ? 0 : PIECE_IS_CUT;
}

static Id actor_of(Id context, Id lane) {
    return context ? context : STAND_IN + lane;
}

static void on_span(void *data, G_GNUC_UNUSED const Machine *machine, const Span *span) {
    add(data, track_key(TRACK_SPAN, actor_of(span->context, span->lane), span->depth), span->begin,
        span->end, span->label, cut_unless_complete(span->outcome));
}

static void on_interrupt(void *data, G_GNUC_UNUSED const Machine *machine,
                         const Interrupt *interrupt) {
    add(data, track_key(TRACK_INTERRUPT, interrupt->context, 0), interrupt->begin, interrupt->end,
        interrupt->lane, cut_unless_complete(interrupt->outcome));
}

static void on_slice(void *data, const Machine *machine, const Slice *slice) {
    ContextKind kind = machine->catalog->contexts[slice->context].kind;
    const LaneState *lane = &machine->lanes[slice->lane];
    if (!slice->context || slice->begin == slice->end)
        return;
    unsigned style = slice->activity == ACTIVITY_SPINNING ? STYLE_SPINNING : STYLE_RUNNING;
    if (lane->is_core && kind != CONTEXT_IDLE)
        add(data, track_key(TRACK_CORE, slice->lane, 0), slice->begin, slice->end, slice->context,
            style);
    if (lane->interrupt_depth && style == STYLE_RUNNING)
        style = STYLE_INTERRUPTED;
    if (kind != CONTEXT_ISR)
        add(data, track_key(TRACK_STATE, slice->context, 0), slice->begin, slice->end, slice->lane,
            style);
}

static void on_state(void *data, const Machine *machine, Id context, const Status *before,
                     const Status *after) {
    bool is_ready = before->state == STATE_READY;
    if ((!is_ready && before->state != STATE_BLOCKED) ||
        machine->catalog->contexts[context].kind == CONTEXT_IDLE)
        return;
    unsigned ready_style = before->is_woken ? STYLE_WOKEN : STYLE_PREEMPTED;
    unsigned flags = (is_ready ? ready_style : STYLE_BLOCKED + (unsigned)before->cause) |
                     (before->is_timed && after->is_timed ? 0 : PIECE_IS_CUT);
    Piece *piece = add(data, track_key(TRACK_STATE, context, 0), before->since, after->since,
                       is_ready ? before->waker : before->object, flags);
    piece->busy = 0;
    if (!is_ready)
        piece->longest = 0;
}

static void on_gap(void *data, G_GNUC_UNUSED const Machine *machine, const Gap *gap) {
    add(data, track_key(TRACK_GAP, gap->lane, 0), gap->begin, gap->end, gap->cause, 0)->busy =
        (float)gap->events;
}

static Piece *add_mark(Plotter *plotter, const Machine *machine, const Event *event,
                       unsigned style) {
    TrackKey key = track_key(TRACK_MARK, actor_of(machine_actor(machine, event), event->lane), 0);
    Piece *piece = add(plotter, key, event->time, event->time, event->id, style);
    piece->longest = (float)style;
    return piece;
}

static void add_flow(Plotter *plotter, const Machine *machine, const Event *event) {
    Piece *piece = add_mark(plotter, machine, event, STYLE_FLOW);
    piece->busy = (float)((uint64_t)event->value % FLOW_KEYS);
    piece->tally |= event->detail == FLOW_BEGIN ? 0 : PIECE_IS_SEQUEL;
}

/* An object that never holds anything, such as a condition, gets no track. */
static void add_level(Plotter *plotter, const Catalog *catalog, const Event *event) {
    TrackKey key = track_key(TRACK_LEVEL, event->id, 0);
    if (event->value != LEVEL_UNKNOWN && catalog->objects[event->id].kind != OBJECT_MUTEX &&
        (event->value || id_map_get(&plotter->places, key)))
        plotter_set_value(plotter, key, event, (double)event->value);
}

static void on_event(void *data, const Machine *machine, const Event *event) {
    const Catalog *catalog = machine->catalog;
    switch (event->kind) {
    case EVENT_INSTANT:
        add_mark(data, machine, event, STYLE_INSTANT);
        break;
    case EVENT_LOG:
        add_mark(data, machine, event, STYLE_LOG + MIN(event->detail, LOG_LEVEL_ERROR));
        break;
    case EVENT_FLOW:
        add_flow(data, machine, event);
        break;
    case EVENT_COUNTER:
    case EVENT_GAUGE:
        plotter_set_value(data, track_key(TRACK_COUNTER, catalog->labels[event->id].group, 0),
                          event, event->kind == EVENT_GAUGE ? event->real : (double)event->value);
        break;
    case EVENT_LOST:
        lose_values(data, event);
        break;
    default:
        add_level(data, catalog, event);
    }
}

static bool may_pass(const Sieve *sieve, TrackKind kind) {
    return !sieve->has_id || sieve->kind == kind;
}

static Observer observer_for(Plotter *plotter) {
    const Sieve *sieve = &plotter->sieve;
    bool has_states = may_pass(sieve, TRACK_STATE);
    uint64_t marks = KIND_BIT(EVENT_INSTANT) | KIND_BIT(EVENT_LOG) | KIND_BIT(EVENT_FLOW);
    uint64_t counters = KIND_BIT(EVENT_COUNTER) | KIND_BIT(EVENT_GAUGE);
    uint64_t levels = KIND_BIT(EVENT_PUT) | KIND_BIT(EVENT_GET);
    return (Observer){.data = plotter,
                      .kinds = KIND_BIT(EVENT_LOST) | (may_pass(sieve, TRACK_MARK) ? marks : 0) |
                               (may_pass(sieve, TRACK_COUNTER) ? counters : 0) |
                               (may_pass(sieve, TRACK_LEVEL) ? levels : 0),
                      .on_event = on_event,
                      .on_slice = has_states || may_pass(sieve, TRACK_CORE) ? on_slice : NULL,
                      .on_state = has_states ? on_state : NULL,
                      .on_span = may_pass(sieve, TRACK_SPAN) ? on_span : NULL,
                      .on_interrupt = may_pass(sieve, TRACK_INTERRUPT) ? on_interrupt : NULL,
                      .on_gap = on_gap};
}

Plotter *plotter_new(Machine *machine, const GArray *values, Sieve sieve) {
    Plotter *plotter = g_new0(Plotter, 1);
    plotter->sieve = sieve;
    plotter->tracks = g_array_new(false, false, sizeof(Track));
    plotter->valued = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; values && i < values->len; i++) {
        Track track = g_array_index(values, Track, i);
        track.pieces = (Pieces){0};
        if (passes(&sieve, track.key, 0))
            *find_track(plotter, track.key) = track;
    }
    machine_observe(machine, observer_for(plotter));
    return plotter;
}

void plotter_free(Plotter *plotter) {
    if (!plotter)
        return;
    for (guint i = 0; i < plotter->tracks->len; i++)
        g_free(track_at(plotter, i)->pieces.items);
    g_array_unref(plotter->tracks);
    g_array_unref(plotter->valued);
    id_map_clear(&plotter->places);
    g_free(plotter);
}

GArray *plotter_values(const Plotter *plotter) {
    GArray *values = g_array_sized_new(false, false, sizeof(Track), plotter->valued->len);
    for (guint i = 0; i < plotter->valued->len; i++)
        g_array_append_vals(values, valued_at(plotter, i), 1);
    return values;
}

void plotter_finish(Plotter *plotter, int64_t time) {
    for (guint i = 0; i < plotter->valued->len; i++)
        end_value(valued_at(plotter, i), time);
}

Block *plotter_pack(const Plotter *plotter, TrackKey from, TrackKey to, Folding folding) {
    g_autoptr(GArray) used = g_array_new(false, false, sizeof(Track));
    size_t piece_count = 0;
    for (guint i = 0; i < plotter->tracks->len; i++) {
        const Track *track = track_at(plotter, i);
        if (track->pieces.count && track->key >= from && track->key < to) {
            g_array_append_vals(used, track, 1);
            piece_count += track->pieces.count;
        }
    }
    g_array_sort(used, track_key_compare);
    Block *block = block_new();
    pieces_reserve(&block->pieces, piece_count);
    for (guint i = 0; i < used->len; i++) {
        const Track *track = &g_array_index(used, Track, i);
        block_add(block, track->key, track->pieces.items, track->pieces.count, folding);
    }
    return block;
}

void plotter_empty(Plotter *plotter) {
    for (guint i = 0; i < plotter->tracks->len; i++) {
        Track *track = track_at(plotter, i);
        /* Else every track would keep the room of its busiest moment. */
        if (track->pieces.room > ROOM_KEPT + track->pieces.count * 8) {
            g_free(track->pieces.items);
            track->pieces = (Pieces){0};
        }
        track->pieces.count = 0;
    }
}
