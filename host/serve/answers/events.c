/* "events": at most `limit` events from `from` up to `to` whose line has every word of `search`, in
 * any letter case; with `logs`, only logs. A long search answers in instalments: `next` holds the
 * parameters `leaf` and `seen` that go on from there, and the time `reached`, or is null at the
 * end. */
#include "analyse/event_view.h"
#include "base/json.h"
#include "base/per_id.h"
#include "serve/answers/answers.h"

#include <inttypes.h>

enum {
    ROW_LIMIT = 5000,
    WORD_LIMIT = 16,
    INSTALMENT_MICROSECONDS = 100 * 1000,
    KNOWN = 1 << WORD_LIMIT,
};

typedef struct {
    const Request *request;
    int64_t from, to;
    size_t count, limit;
    size_t leaf, seen; /* how far it has looked: so many events into the leaf */
    size_t replayed;   /* likewise, how far the machine is */
    GPtrArray *words;
    GArray *words_in_names[LISTS]; /* for each id, a bit for each word, and KNOWN */
    uint32_t words_in_kinds[EVENT_KINDS];
    GString *details;
} Search;

static uint32_t words_in(const Search *search, const char *text) {
    g_autofree char *folded = g_str_is_ascii(text) ? NULL : g_utf8_casefold(text, -1);
    uint32_t found = KNOWN;
    for (guint i = 0; i < search->words->len; i++)
        found |= (uint32_t)(strcasestr(folded ? folded : text, search->words->pdata[i]) != NULL)
                 << i;
    return found;
}

static uint32_t words_in_name(Search *search, List list, Id id) {
    uint32_t *found = per_id(search->words_in_names[list], uint32_t, id);
    if (!*found)
        *found = words_in(search, catalog_name(search->request->catalog, list, id));
    return *found;
}

static const char *details_of(Search *search, const Event *event) {
    event_append_details(g_string_truncate(search->details, 0), search->request->catalog, event);
    return g_strchomp(search->details->str);
}

static bool matches(Search *search, const Event *event, const EventView *view) {
    uint32_t all = KNOWN | ((1U << search->words->len) - 1);
    uint32_t found = search->words_in_kinds[event->kind] |
                     words_in_name(search, view->list, view->subject) |
                     words_in_name(search, LIST_CONTEXTS, view->actor) |
                     words_in_name(search, LIST_LANES, event->lane);
    const EventShape *shape = &event_shapes[event->kind];
    if (found != all && (event->args || shape->details || shape->value_name || shape->other_name))
        found |= words_in(search, details_of(search, event));
    return found == all;
}

/* [time, lane, actor, kind, name, details, duration or -1, level of a log or -1] */
static void put_row(Search *search, const Event *event, const EventView *view) {
    const Request *request = search->request;
    Output *output = request->output;
    bool is_log = event->kind == EVENT_LOG;
    put_comma(output, search->count++);
    output_char(output, '[');
    output_int(output, event->time - request->start);
    output_printf(output, ",%u,%u,\"%s\",", event->lane, view->actor,
                  event_shapes[event->kind].name);
    json_string(output, is_log ? "" : catalog_name(request->catalog, view->list, view->subject));
    output_char(output, ',');
    json_string(output, details_of(search, event));
    output_char(output, ',');
    output_int(output, view->duration);
    output_printf(output, ",%d]", is_log ? event->detail : -1);
}

static void on_event(void *data, const Machine *machine, const Event *event) {
    Search *search = data;
    if (++search->replayed <= search->seen || search->count == search->limit)
        return;
    search->seen++;
    if (event->time < search->from || event->time > search->to)
        return;
    EventView view = event_view(machine, event);
    if (!search->words->len || matches(search, event, &view))
        put_row(search, event, &view);
}

/* Returns whether there is more to look at. */
static bool run(Search *search) {
    const Request *request = search->request;
    const Index *index = request->index;
    size_t count = index_leaf_count(index);
    size_t asked = (size_t)CLAMP(request_number(request, "leaf", 0), 0, (double)count - 1);
    search->leaf = MAX(index_leaf_at(index, search->from), asked);
    g_autoptr(Machine) machine = index_resume(index, request->cursor, search->leaf);
    uint64_t kinds = request_text(request, "logs") ? KIND_BIT(EVENT_LOG) : ALL_KINDS;
    machine_observe(machine, (Observer){.data = search, .kinds = kinds, .on_event = on_event});
    gint64 deadline = g_get_monotonic_time() + INSTALMENT_MICROSECONDS;
    do {
        index_replay(index, request->cursor, search->leaf, machine);
        if (search->seen < search->replayed)
            return true;
        search->seen = search->replayed = 0;
        if (++search->leaf == count || index_node(index, 0, search->leaf)->begin > search->to)
            return false;
    } while (g_get_monotonic_time() < deadline);
    return true;
}

bool answer_events(const Request *request, G_GNUC_UNUSED GError **error) {
    const char *typed = request_text(request, "search");
    g_autofree char *folded = g_utf8_casefold(typed ? typed : "", -1);
    g_auto(GStrv) parts = g_strsplit_set(folded, " \t", -1);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (char **part = parts; *part && words->len < WORD_LIMIT; part++)
        if (**part)
            g_ptr_array_add(words, *part);
    g_autoptr(GString) details = g_string_new(NULL);
    Search search = {.request = request,
                     .from = request_time(request, "from", request->start),
                     .to = request_time(request, "to", request->end),
                     .limit = (size_t)CLAMP(request_number(request, "limit", 200), 1, ROW_LIMIT),
                     .seen = (size_t)MAX(request_number(request, "seen", 0), 0),
                     .words = words,
                     .details = details};
    for (List list = LIST_NONE; list < LISTS; list++)
        search.words_in_names[list] = per_id_new(uint32_t);
    for (int kind = 0; kind < EVENT_KINDS; kind++)
        search.words_in_kinds[kind] = words_in(&search, event_shapes[kind].name);

    output_text(request->output, "{\"rows\":[");
    if (index_leaf_count(request->index) && run(&search))
        output_printf(request->output,
                      "],\"next\":{\"leaf\":%zu,\"seen\":%zu,\"reached\":%" PRId64 "}}",
                      search.leaf, search.seen,
                      index_node(request->index, 0, search.leaf)->begin - request->start);
    else
        output_text(request->output, "],\"next\":null}");
    for (List list = LIST_NONE; list < LISTS; list++)
        g_array_unref(search.words_in_names[list]);
    return true;
}
