/* Turns chunks of columns back into events. */
#include "base/per_id.h"
#include "read/tks/arguments.h"
#include "read/tks/file.h"
#include "read/tks/unpacker.h"
#include "trace/batch.h"

#include <inttypes.h>

#define FIELD_UNKNOWN_KIND 0x80

/* A dictionary entry: the end of an Event, with the fields in what is padding there. */
typedef struct {
    Id id, other, lane;
    uint8_t kind, detail, flags, fields;
} Pattern;
G_STATIC_ASSERT(offsetof(Event, id) + sizeof(Pattern) == sizeof(Event));

typedef struct {
    Source source;
    TksFile *file;
    Place *places;
    size_t place_count, next_place;
    Unpacker unpacker;
    size_t batch_size;
    Batch batch;

    /* The open chunk. */
    GByteArray *bytes;
    GArray *patterns, *values; /* by code */
    ArgReader args;
    Bytes columns[COLUMNS];
    size_t done, count;
    uint8_t fields; /* that some pattern has; arguments only if they are wanted */
    int64_t time, last;
} Track;

static size_t column_size(const Track *track, ColumnIndex column) {
    return (size_t)(track->columns[column].end - track->columns[column].at);
}

static FirstLog *first_log(const TksFile *file, Id label, LogLevel level) {
    return per_id(file->first_logs, FirstLog, label * LOG_LEVELS + level);
}

/* Those of a log may go only if one like it has come before this chunk. */
static bool wants_args(const Track *track, const Pattern *pattern) {
    if (pattern->kind >= EVENT_KINDS || !(track->file->omitted_args & KIND_BIT(pattern->kind)))
        return true;
    if (pattern->kind != EVENT_LOG)
        return false;
    const FirstLog *first = first_log(track->file, pattern->id, pattern->detail);
    return !first->is_known || first->time >= track->time;
}

static void note_first_logs(const TksFile *file, const Event *events, const Row *rows,
                            size_t count) {
    for (const Row *row = rows; row < rows + count; row++) {
        const Event *log = &events[row->index];
        if (log->kind == EVENT_LOG && !first_log(file, log->id, log->detail)->is_known)
            *first_log(file, log->id, log->detail) = (FirstLog){true, log->time};
    }
}

static bool read_dictionary(Track *track) {
    TksFile *file = track->file;
    Bytes *bytes = &track->columns[COLUMN_DICTIONARY];
    guint count = 0;
    track->fields = 0;
    while (bytes->at < bytes->end && count < DICTIONARY_LIMIT) {
        uint64_t kind = bytes_varint(bytes);
        uint64_t detail = bytes_varint(bytes);
        Pattern pattern = {.flags = bytes_varint(bytes) & (EVENT_DERIVED | EVENT_RESTATED)};
        pattern.fields = bytes_varint(bytes) & (FIELD_VALUE | FIELD_ARGS);
        if (kind >= EVENT_KINDS)
            pattern.fields |= FIELD_UNKNOWN_KIND;
        const EventShape *shape = kind < EVENT_KINDS ? &event_shapes[kind] : &(EventShape){0};
        pattern.kind = (uint8_t)kind;
        pattern.detail = detail < shape->detail_count ? detail : 0;
        pattern.lane = names_id(file, LIST_LANES, bytes_varint(bytes));
        pattern.id = names_id(file, shape->id, bytes_varint(bytes));
        pattern.id = shape->id ? pattern.id : 0;
        pattern.other = names_id(file, shape->other, bytes_varint(bytes));
        if (!pattern.lane || bytes->has_failed)
            return false;
        bool has_args = pattern.fields & FIELD_ARGS && wants_args(track, &pattern);
        track->fields |= has_args ? pattern.fields : pattern.fields & ~FIELD_ARGS;
        *per_id(track->patterns, Pattern, count++) = pattern;
    }
    g_array_set_size(track->patterns, count);
    g_array_set_size(g_array_set_size(track->values, 0), count);
    arg_reader_start_chunk(&track->args, track->columns, count);
    return true;
}

static uint32_t take_word(Bytes *bytes) {
    uint32_t word = 0;
    Bytes taken = bytes_take(bytes, sizeof word);
    memcpy(&word, taken.at, (size_t)(taken.end - taken.at));
    return word;
}

/* `has_args` is false if the bytes stop short of those columns. */
static bool find_columns(Track *track, bool *has_args) {
    Bytes rest = {.at = track->bytes->data, .end = track->bytes->data + track->bytes->len};
    Bytes sizes = bytes_take(&rest, (uint64_t)take_word(&rest) * sizeof(uint32_t));
    for (size_t i = 0; i < COLUMNS; i++)
        track->columns[i] = bytes_take(&rest, take_word(&sizes));
    *has_args = !rest.has_failed;
    size_t high_codes = column_size(track, COLUMN_CODE_HIGH);
    return !track->columns[COLUMN_ARGS - 1].has_failed &&
           column_size(track, COLUMN_CODE_LOW) == track->count &&
           (high_codes == 0 || high_codes == track->count) &&
           column_size(track, COLUMN_DELTA_LOW) == track->count &&
           column_size(track, COLUMN_DELTA_HIGH) == track->count;
}

static bool unpack(Track *track, const Place *place, UnpackExtent extent) {
    bool has_args = false;
    return unpacker_take(&track->unpacker, track->file, place, track->places + track->place_count,
                         extent, &track->bytes) &&
           find_columns(track, &has_args) && read_dictionary(track) &&
           (has_args || (extent == UNPACK_BUT_ARGS && !(track->fields & FIELD_ARGS)));
}

static bool open_chunk(Track *track, const Place *place) {
    TksFile *file = track->file;
    track->done = 0;
    track->count = place->count;
    track->time = place->first;
    track->last = place->last;
    if (file->held_size > UNPACKED_LIMIT)
        return false;
    file->held_size -= track->bytes->len + track->patterns->len * sizeof(Event);
    /* Only the dictionary tells whether arguments are wanted, so the last one serves as a guess. */
    bool may_omit = file->omitted_args && !(track->fields & FIELD_ARGS);
    bool is_sound =
        (may_omit && unpack(track, place, UNPACK_BUT_ARGS)) || unpack(track, place, UNPACK_ALL);
    file->held_size += track->bytes->len + track->patterns->len * sizeof(Event);
    return is_sound;
}

static inline size_t code_at(const uint8_t *low, const uint8_t *high, size_t row, bool has_high) {
    return low[row] | (has_high ? (size_t)high[row] << 8 : 0);
}

/* The times and patterns of the next `count` rows. */
static inline __attribute__((always_inline)) bool decode(Track *track, Event *event, size_t count,
                                                         int64_t *last_time, bool has_high_codes) {
    const uint8_t *code_low = track->columns[COLUMN_CODE_LOW].at;
    const uint8_t *code_high = track->columns[COLUMN_CODE_HIGH].at;
    const uint8_t *delta_low = track->columns[COLUMN_DELTA_LOW].at;
    const uint8_t *delta_high = track->columns[COLUMN_DELTA_HIGH].at;
    const Pattern *patterns = (const void *)track->patterns->data;
    size_t pattern_count = track->patterns->len;
    int64_t time = track->time;
    for (size_t row = track->done, end = row + count; row < end; row++, event++) {
        size_t code = code_at(code_low, code_high, row, has_high_codes);
        uint64_t delta = delta_low[row] | (uint64_t)delta_high[row] << 8;
        if (G_UNLIKELY(delta == LONG_DELTA)) {
            delta = bytes_varint(&track->columns[COLUMN_LONG_DELTAS]);
            if (time > track->last || delta > (uint64_t)(track->last - time))
                return false;
        }
        if (G_UNLIKELY(code >= pattern_count))
            return false;
        time += (int64_t)delta;
        event->time = time;
        event->value = 0;
        event->args = NULL;
        memcpy((char *)event + offsetof(Event, id), &patterns[code], sizeof(Pattern));
    }
    *last_time = time;
    return time <= track->last && !track->columns[COLUMN_LONG_DELTAS].has_failed;
}

static inline uint8_t fields_of(const Event *event) {
    return ((const uint8_t *)event)[offsetof(Event, id) + offsetof(Pattern, fields)];
}

/* Which events have a field cannot be predicted, so they are picked out with no branch. */
static size_t find_rows(const Track *track, const Event *events, size_t count, uint8_t field,
                        Row *rows) {
    if (!(track->fields & field))
        return 0;
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        rows[found].index = (uint16_t)i;
        found += (fields_of(&events[i]) & field) != 0;
    }
    const Bytes *columns = track->columns;
    bool has_high_codes = column_size(track, COLUMN_CODE_HIGH);
    for (Row *row = rows; row < rows + found; row++)
        row->code = (uint16_t)code_at(columns[COLUMN_CODE_LOW].at, columns[COLUMN_CODE_HIGH].at,
                                      track->done + row->index, has_high_codes);
    return found;
}

static bool add_values(Track *track, Event *events, const Row *rows, size_t count) {
    uint64_t *values = (void *)track->values->data;
    Bytes changes = track->columns[COLUMN_VALUES];
    for (const Row *row = rows; row < rows + count; row++) {
        values[row->code] += unzigzag(bytes_varint(&changes));
        events[row->index].value = (int64_t)values[row->code];
    }
    track->columns[COLUMN_VALUES] = changes;
    return !changes.has_failed;
}

static size_t keep_known_kinds(Event *events, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!(fields_of(&events[i]) & FIELD_UNKNOWN_KIND))
            events[kept++] = events[i];
    return kept;
}

/* False, with none added, if any is unsound. */
static bool decode_batch(Track *track) {
    Batch *batch = &track->batch;
    size_t count = MIN(track->count - track->done, track->batch_size);
    Event *events = batch_room_for(batch, count);
    int64_t time = 0;
    Row rows[BATCH_EVENTS];
    if (!(column_size(track, COLUMN_CODE_HIGH) ? decode(track, events, count, &time, true)
                                               : decode(track, events, count, &time, false)) ||
        !add_values(track, events, rows, find_rows(track, events, count, FIELD_VALUE, rows)))
        return false;
    size_t with_args = find_rows(track, events, count, FIELD_ARGS, rows);
    if (with_args && !arg_reader_fill(&track->args, events, rows, with_args, batch))
        return false;
    if (track->file->omitted_args & KIND_BIT(EVENT_LOG))
        note_first_logs(track->file, events, rows, with_args);
    track->time = time;
    track->done += count;
    batch->count = track->fields & FIELD_UNKNOWN_KIND ? keep_known_kinds(events, count) : count;
    return true;
}

/* Marks a gap on each of the stream's lanes. The first carries the count. */
static void lose_rest(Track *track) {
    TksFile *file = track->file;
    Place *place = &track->places[track->next_place - 1];
    size_t lost = track->count - track->done;
    read_ahead_catch_up(file->ahead);
    if (!place->is_reported)
        catalog_damage(file->catalog, "byte %" PRIu64 ": %zu events %s", place->offset, lost,
                       place->is_missing ? "are missing before this chunk"
                       : file->held_size > UNPACKED_LIMIT
                           ? "are lost, as the chunks open at once exceed 1 GiB"
                           : "are lost in a damaged chunk");
    place->is_reported = true;
    const uint64_t *pairs = (const void *)file->stream_lanes->data;
    size_t at = 0;
    for (size_t high = file->stream_lanes->len; at < high;) {
        size_t middle = (at + high) / 2;
        if (pairs[middle] >> 32 < place->stream)
            at = middle + 1;
        else
            high = middle;
    }
    for (; at < file->stream_lanes->len && pairs[at] >> 32 == place->stream; at++, lost = 0) {
        Id lane = names_id(file, LIST_LANES, (Id)pairs[at]);
        Event *event = batch_add(&track->batch, EVENT_LOST, track->time, lane, 0);
        event->value = (int64_t)lost;
        event->detail = LOSS_DAMAGED;
    }
    track->done = track->count;
}

static size_t track_next(Source *source, Event **events) {
    Track *track = (Track *)source;
    batch_empty(&track->batch);
    while (!track->batch.count) {
        bool is_sound = true;
        if (track->done == track->count) {
            source->progress = (double)track->next_place / (double)track->place_count;
            if (track->next_place == track->place_count)
                return 0;
            is_sound = open_chunk(track, &track->places[track->next_place++]);
        }
        if (!is_sound || !decode_batch(track))
            lose_rest(track);
    }
    *events = track->batch.events;
    return track->batch.count;
}

static void track_seek(Source *source, int64_t time) {
    Track *track = (Track *)source;
    size_t low = 0;
    for (size_t high = track->place_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (track->places[middle].last < time)
            low = middle + 1;
        else
            high = middle;
    }
    track->next_place = low;
    track->done = track->count = 0;
}

static void track_close(Source *source) {
    Track *track = (Track *)source;
    unpacker_clear(&track->unpacker);
    batch_clear(&track->batch);
    g_byte_array_unref(track->bytes);
    g_array_unref(track->patterns);
    g_array_unref(track->values);
    arg_reader_clear(&track->args);
    g_free(track);
}

Source *track_new(TksFile *file, Place *places, size_t count, size_t batch_size) {
    Track track = {.source = {.next = track_next, .seek = track_seek, .close = track_close},
                   .file = file,
                   .places = places,
                   .place_count = count,
                   .batch_size = batch_size,
                   .bytes = g_byte_array_new(),
                   .patterns = g_array_new(false, false, sizeof(Pattern)),
                   .values = g_array_new(false, true, sizeof(uint64_t)),
                   .args = arg_reader_new()};
    return g_memdup2(&track, sizeof track);
}
