#include "serve/request.h"

#include "base/error.h"
#include "base/json.h"

#include <math.h>

Request request_for(Visit *visit, GHashTable *parameters, Output *output) {
    return (Request){.session = visit->session,
                     .index = visit->index,
                     .cursor = &visit->cursor,
                     .catalog = visit->cursor.trace->catalog,
                     .start = visit->index->machine->start,
                     .end = visit->index->machine->now,
                     .parameters = parameters,
                     .output = output};
}

const char *request_text(const Request *request, const char *name) {
    return g_hash_table_lookup(request->parameters, name);
}

double request_number(const Request *request, const char *name, double otherwise) {
    const char *text = request_text(request, name);
    double number = text ? g_ascii_strtod(text, NULL) : NAN;
    return isfinite(number) ? CLAMP(number, -2.0 * TIME_LIMIT, 2.0 * TIME_LIMIT) : otherwise;
}

int64_t request_time(const Request *request, const char *name, int64_t otherwise) {
    double offset = request_number(request, name, NAN);
    if (isnan(offset))
        return otherwise;
    return request->start + CLAMP((int64_t)offset, -1, request->end - request->start + 1);
}

TrackKey request_key(const Request *request) {
    return (TrackKey)MAX(request_number(request, "key", 0), 0);
}

Family *request_family(const Request *request, GError **error) {
    Family *family = family_new(request->catalog, request_text(request, "family"),
                                request_text(request, "name"));
    if (!family)
        error_set(error, "unknown family");
    return family;
}

static void piece_numbers(const Request *request, TrackKey key, const Piece *piece,
                          double numbers[PIECE_NUMBERS]) {
    bool has_values = track_has_values(key);
    numbers[0] = (double)(piece->begin - request->start);
    numbers[1] = (double)(piece->end - request->start);
    numbers[2] = has_values ? (double)piece->low : (double)piece->id;
    numbers[3] = has_values ? piece->high : piece->longest;
    numbers[4] = has_values ? piece->last : piece->busy;
    numbers[5] = has_values ? 0 : piece->tally;
}

void put_item(const Request *request, const Item *item) {
    double numbers[PIECE_NUMBERS];
    piece_numbers(request, item->key, &item->piece, numbers);
    output_char(request->output, '[');
    output_uint(request->output, item->key);
    for (size_t i = 0; i < PIECE_NUMBERS; i++) {
        output_char(request->output, ',');
        json_real(request->output, numbers[i]);
    }
    output_char(request->output, ']');
}

static void put_double(Output *output, double number) {
    output_bytes(output, &number, sizeof number);
}

void put_picture(const Request *request, const Block *picture, int shift) {
    put_double(request->output, shift);
    for (guint i = 0; i < picture->tracks->len; i++)
        put_double(request->output, block_track(picture, i)->count);
    for (guint i = 0; i < picture->tracks->len; i++) {
        const BlockTrack *track = block_track(picture, i);
        for (uint32_t at = 0; at < track->count; at++) {
            double numbers[PIECE_NUMBERS];
            piece_numbers(request, track->key, &picture->pieces.items[track->first + at], numbers);
            output_bytes(request->output, numbers, sizeof numbers);
        }
    }
}
