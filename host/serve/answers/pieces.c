/* "pieces": the tracks `keys` between `from` and `to`, folded to 2^`shift` ns. Unless `patient` is
 * given, a quick answer may be coarser. It is in the form of put_picture(). */
#include "base/error.h"
#include "serve/answers/answers.h"

enum {
    STEP_LIMIT = 1 << 15,
    KEY_LIMIT = 4096,
};

static GArray *parse_keys(const char *text) {
    GArray *keys = g_array_new(false, false, sizeof(TrackKey));
    g_auto(GStrv) words = g_strsplit(text ? text : "", ",", KEY_LIMIT + 1);
    for (char **word = words; *word; word++)
        g_array_append_vals(keys, &(TrackKey){g_ascii_strtoull(*word, NULL, 10)}, 1);
    return keys;
}

bool answer_pieces(const Request *request, GError **error) {
    g_autoptr(GArray) keys = parse_keys(request_text(request, "keys"));
    PictureQuery query = {
        .from = request_time(request, "from", request->start),
        .to = request_time(request, "to", request->end),
        .shift = (int)CLAMP(request_number(request, "shift", 0), SHIFT_EXACT, SHIFT_LIMIT - 1),
        .keys = (const void *)keys->data,
        .key_count = keys->len,
        .replay_limit = request_text(request, "patient") ? PATIENT_REPLAY : QUICK_REPLAY};
    if (keys->len > KEY_LIMIT || query.to < query.from ||
        (query.to - query.from) >> MAX(query.shift, 0) > STEP_LIMIT)
        return error_set(error, "a picture has at most %d tracks and from 0 to %d steps", KEY_LIMIT,
                         STEP_LIMIT);
    int shift = 0;
    g_autoptr(Block) picture = picture_take(request->index, request->cursor, query, &shift);
    put_picture(request, picture, shift);
    return true;
}
