#include "serve/snapshot.h"

#include "base/json.h"
#include "base/units.h"
#include "serve/answers/answers.h"
#include "serve/squeeze.h"
#include "serve/typed_json.h"
#include "serve/worst.h"

#include <inttypes.h>

enum {
    WHOLE_PIECES = 100000, /* a small trace is thus there in full */
    WINDOW_PIECES = 20000, /* around each of the worst instances */
    WINDOW_LENGTHS = 2,    /* of the instance, on either side of it */
    WINDOW_TRACKS = 300,
    WINDOW_CORES = 16,
    GRAPH_PIECES = 5000,
    CORE_PIECES = 100,
    PICTURE_STEP_BITS = 12,
    PICTURE_REPLAY = 1000 * 1000,
    /* A plot of spans takes a pass through the trace, so a long one gets fewer. */
    EVENTS_FOR_PLOTS = 30 * 1000 * 1000,
    MOST_THREADS = 4, /* each opens the trace for itself */
};

typedef struct {
    Request request; /* its output is the list of answers */
    GString *numbers;
    Output *pictures; /* the list of them */
    size_t answer_count, picture_count;
    const GArray *keys;
} Snapshot;

/* Portions are made and compressed each by itself, on several threads. */
typedef struct Portion Portion;
struct Portion {
    bool (*keep)(Snapshot *snapshot, const Portion *portion, GError **error);
    const Worst *worst;
    const Document *verdict;
    GString *text;
    GError *error;
};

/* The parameters are names and values in turn; null ends them. The caller adds the answer and
 * the closing bracket. */
static void open_answer(Snapshot *snapshot, const char *question, const char *const *parameters) {
    Request *request = &snapshot->request;
    g_hash_table_remove_all(request->parameters);
    put_comma(request->output, snapshot->answer_count++);
    output_printf(request->output, "[\"%s\",{", question);
    for (size_t i = 0; parameters[i]; i += 2) {
        g_hash_table_insert(request->parameters, (char *)parameters[i], (char *)parameters[i + 1]);
        output_printf(request->output, "%s\"%s\":", i ? "," : "", parameters[i]);
        json_string(request->output, parameters[i + 1]);
    }
    output_text(request->output, "},");
}

static bool keep(Snapshot *snapshot, const char *question, const char *const *parameters,
                 GError **error) {
    open_answer(snapshot, question, parameters);
    bool is_answered = responder_for(question)(&snapshot->request, error);
    output_char(snapshot->request.output, ']');
    return is_answered;
}
#define KEEP(snapshot, error, question, ...) \
    keep(snapshot, question, (const char *const[]){__VA_ARGS__, NULL}, error)

static Quantity offset_text(const Snapshot *snapshot, int64_t time) {
    Quantity offset;
    g_snprintf(offset.text, sizeof offset.text, "%" PRId64, time - snapshot->request.start);
    return offset;
}

static Block *fitting_picture(const Snapshot *snapshot, PictureQuery *query, size_t piece_limit) {
    const Request *request = &snapshot->request;
    int length_bits = (int)g_bit_storage((gulong)(query->to - query->from));
    bool is_small =
        index_leaf_at(request->index, query->to) - index_leaf_at(request->index, query->from) <
        WHOLE_PIECES * 2 / LEAF_EVENTS;
    int coarse = MAX(length_bits - PICTURE_STEP_BITS, 0);
    for (query->shift = is_small ? SHIFT_EXACT : coarse;;) {
        int reached = 0;
        Block *picture = picture_take(request->index, request->cursor, *query, &reached);
        size_t excess = picture->pieces.count / piece_limit;
        if (!excess || query->shift >= length_bits)
            return picture;
        block_release(picture);
        query->shift = MAX(query->shift + (int)g_bit_storage(excess), coarse);
    }
}

static void keep_picture(Snapshot *snapshot, const GArray *keys, int64_t from, int64_t to,
                         size_t piece_limit) {
    Request request = snapshot->request;
    PictureQuery query = {.from = MAX(from, request.start),
                          .to = MIN(to, request.end),
                          .keys = (const void *)keys->data,
                          .key_count = keys->len,
                          .replay_limit = PICTURE_REPLAY};
    g_autoptr(Block) picture = fitting_picture(snapshot, &query, piece_limit);
    Output *list = snapshot->pictures;
    put_comma(list, snapshot->picture_count++);
    output_printf(list, "{\"from\":%s,\"to\":%s,\"offset\":%zu,\"keys\":[",
                  offset_text(snapshot, query.from).text, offset_text(snapshot, query.to).text,
                  snapshot->numbers->len / sizeof(double));
    for (guint i = 0; i < keys->len; i++) {
        put_comma(list, i);
        output_uint(list, query.keys[i]);
    }
    output_text(list, "]}");
    g_autoptr(Output) numbers = output_to_string(snapshot->numbers);
    request.output = numbers;
    put_picture(&request, picture, query.shift);
    output_flush(numbers);
}

static Id context_of(const Index *index, TrackKey key) {
    TrackKind kind = track_kind(key);
    if (kind == TRACK_JOB)
        return kept_job_with_key(index->kept, key)->context;
    return kind >= TRACK_STATE && kind <= TRACK_MARK && track_owner(key) < STAND_IN
               ? track_owner(key)
               : 0;
}

/* All tracks or, if there are too many to keep in detail, those that the item's account needs. */
static GArray *keys_around(const Snapshot *snapshot, const Item *item) {
    GArray *keys = g_array_new(false, false, sizeof(TrackKey));
    g_array_append_vals(keys, &(TrackKey){track_key(TRACK_LOAD, 0, 0)}, 1);
    if (snapshot->keys->len <= WINDOW_TRACKS)
        return g_array_append_vals(keys, snapshot->keys->data, snapshot->keys->len);
    const Index *index = snapshot->request.index;
    g_autoptr(GArray) contexts = explain_contexts(&snapshot->request, *item);
    g_autoptr(GHashTable) involved = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < contexts->len; i++)
        g_hash_table_add(involved, GUINT_TO_POINTER(g_array_index(contexts, Id, i)));
    g_hash_table_remove(involved, NULL);
    for (guint i = 0, cores = 0; i < snapshot->keys->len; i++) {
        TrackKey key = g_array_index(snapshot->keys, TrackKey, i);
        if (key == item->key || track_kind(key) == TRACK_GAP ||
            (track_kind(key) == TRACK_CORE && cores++ < WINDOW_CORES) ||
            g_hash_table_contains(involved, GUINT_TO_POINTER(context_of(index, key))))
            g_array_append_val(keys, key);
    }
    return keys;
}

static bool keep_instance(Snapshot *snapshot, const Portion *portion, GError **error) {
    const Worst *worst = portion->worst;
    const Request *request = &snapshot->request;
    const char *kind = worst->misses ? "miss" : worst->family;
    g_autoptr(Family) family = family_new(request->catalog, kind, worst->name);
    Item item;
    if (!family_locate(family, request->index, request->cursor, worst->at, &item))
        return true;
    int64_t margin = MIN(item.piece.end - item.piece.begin, TIME_LIMIT / 2) * WINDOW_LENGTHS;
    g_autoptr(GArray) keys = keys_around(snapshot, &item);
    keep_picture(snapshot, keys, item.piece.begin - margin, item.piece.end + margin, WINDOW_PIECES);
    g_autofree char *key = g_strdup_printf("%" PRIu64, item.key);
    return KEEP(snapshot, error, "locate", "family", kind, "name", worst->name, "at",
                offset_text(snapshot, worst->at).text) &&
           KEEP(snapshot, error, "explain", "key", key, "begin",
                offset_text(snapshot, item.piece.begin).text, "end",
                offset_text(snapshot, item.piece.end).text);
}

/* The strip and the overview have pictures of their own, which many tracks cannot make coarse. */
static bool keep_graphs(Snapshot *snapshot, G_GNUC_UNUSED const Portion *portion,
                        G_GNUC_UNUSED GError **error) {
    const Request *request = &snapshot->request;
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(TrackKey));
    TrackKey of_strip[] = {track_key(TRACK_LOAD, 0, 0), track_key(TRACK_MISSES, 0, 0)};
    g_array_append_vals(keys, of_strip, G_N_ELEMENTS(of_strip));
    keep_picture(snapshot, keys, request->start, request->end, GRAPH_PIECES);
    g_array_set_size(keys, 0);
    for (Id lane = 1; lane < request->catalog->counts[LIST_LANES]; lane++)
        if (!request->catalog->lanes[lane].context)
            g_array_append_vals(keys, &(TrackKey){track_key(TRACK_LOAD, lane, 0)}, 1);
    keep_picture(snapshot, keys, request->start, request->end,
                 GRAPH_PIECES + keys->len * CORE_PIECES);
    return true;
}

static bool keep_whole(Snapshot *snapshot, G_GNUC_UNUSED const Portion *portion,
                       G_GNUC_UNUSED GError **error) {
    keep_picture(snapshot, snapshot->keys, snapshot->request.start, snapshot->request.end,
                 WHOLE_PIECES);
    return true;
}

static bool keep_plot(Snapshot *snapshot, const Portion *portion, GError **error) {
    return KEEP(snapshot, error, "series", "family", portion->worst->family, "name",
                portion->worst->name);
}

static bool keep_flame(Snapshot *snapshot, G_GNUC_UNUSED const Portion *portion, GError **error) {
    return KEEP(snapshot, error, "flame", NULL);
}

static bool keep_tables(Snapshot *snapshot, const Portion *portion, GError **error) {
    const Request *request = &snapshot->request;
    open_answer(snapshot, "verdict", (const char *const[]){NULL});
    render_typed_json(portion->verdict, request->start, request->output);
    output_char(request->output, ']');
    return KEEP(snapshot, error, "status", NULL) && KEEP(snapshot, error, "layout", NULL) &&
           KEEP(snapshot, error, "report", NULL);
}

static void add_portion(GArray *portions, Portion portion) {
    portion.text = g_string_new(NULL);
    g_array_append_val(portions, portion);
}

static void clear_portion(void *data) {
    Portion *portion = data;
    g_string_free(portion->text, true);
    g_clear_error(&portion->error);
}

/* The long ones come first, so that the threads end together. Pictures go from coarse to fine. */
static GArray *list_portions(const Index *index, const GArray *worst, const Document *verdict) {
    GArray *portions = g_array_new(false, false, sizeof(Portion));
    g_array_set_clear_func(portions, clear_portion);
    add_portion(portions, (Portion){keep_tables, .verdict = verdict});
    add_portion(portions, (Portion){.keep = keep_flame});
    if (index_leaf_count(index)) {
        add_portion(portions, (Portion){.keep = keep_whole});
        add_portion(portions, (Portion){.keep = keep_graphs});
    }
    int64_t passes = MAX(EVENTS_FOR_PLOTS / MAX(index->machine->events, 1), 1);
    for (guint i = 0; i < worst->len; i++)
        if (g_str_equal(g_array_index(worst, Worst, i).family, "job") || passes-- > 0)
            add_portion(portions, (Portion){keep_plot, .worst = &g_array_index(worst, Worst, i)});
    for (guint i = worst->len; i--;)
        add_portion(portions, (Portion){keep_instance, .worst = &g_array_index(worst, Worst, i)});
    return portions;
}

typedef struct {
    Session *session;
    const GArray *keys;
} Shared;

static void make_portion(void *item, void *data) {
    Portion *portion = item;
    const Shared *shared = data;
    g_autoptr(Visit) visit = session_visit(shared->session, &portion->error);
    if (!visit)
        return;
    g_autoptr(GHashTable) parameters = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) answers = g_string_new("{\"answers\":[");
    g_autoptr(GString) pictures = g_string_new("],\"pictures\":[");
    g_autoptr(GString) numbers = g_string_new(NULL);
    g_autoptr(Output) answers_output = output_to_string(answers);
    g_autoptr(Output) pictures_output = output_to_string(pictures);
    Snapshot snapshot = {.request = request_for(visit, parameters, answers_output),
                         .numbers = numbers,
                         .pictures = pictures_output,
                         .keys = shared->keys};
    if (!portion->keep(&snapshot, portion, &portion->error))
        return;
    output_flush(pictures_output);
    output_printf(answers_output, "%s]}", pictures->str);
    output_flush(answers_output);
    if (squeeze_text(portion->text, answers, &portion->error))
        squeeze_rows(portion->text, numbers, PIECE_NUMBERS * sizeof(double), &portion->error);
}

bool snapshot_write(Session *session, const Document *verdict, Output *output, GError **error) {
    const Index *index = session->reading->index;
    g_autoptr(GArray) worst = worst_list(session->report, index->kept, index->machine->catalog);
    g_autoptr(GArray) portions = list_portions(index, worst, verdict);
    g_autoptr(GArray) keys = index_shown_keys(index);
    Shared shared = {session, keys};
    GThreadPool *pool = g_thread_pool_new(
        make_portion, &shared, (int)MIN(g_get_num_processors(), MOST_THREADS), true, NULL);
    for (guint i = 0; i < portions->len; i++)
        g_thread_pool_push(pool, &g_array_index(portions, Portion, i), NULL);
    g_thread_pool_free(pool, false, true);
    for (guint i = portions->len; i--;) {
        Portion *portion = &g_array_index(portions, Portion, i);
        if (portion->error) {
            g_propagate_error(error, g_steal_pointer(&portion->error));
            return false;
        }
        output_bytes(output, portion->text->str, portion->text->len);
    }
    return true;
}
