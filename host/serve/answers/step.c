/* Each gives one item of a family, or null. "step": the next after the one on the track `key`
 * that ends at `end`, or with `back` the one before. "locate": the one that begins `at`. */
#include "serve/answers/answers.h"

static bool put_if_found(const Request *request, bool is_found, const Item *item) {
    if (is_found)
        put_item(request, item);
    else
        output_text(request->output, "null");
    return true;
}

bool answer_step(const Request *request, GError **error) {
    g_autoptr(Family) family = request_family(request, error);
    Item from = {.key = request_key(request),
                 .piece.end = request_time(request, "end", request->start)};
    Item found;
    return family && put_if_found(request,
                                  family_step(family, request->index, request->cursor, from,
                                              !request_text(request, "back"), &found),
                                  &found);
}

bool answer_locate(const Request *request, GError **error) {
    g_autoptr(Family) family = request_family(request, error);
    Item found;
    return family &&
           put_if_found(request,
                        family_locate(family, request->index, request->cursor,
                                      request_time(request, "at", request->start), &found),
                        &found);
}
