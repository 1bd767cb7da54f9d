/* "explain": the account of the job, frame, span or interrupt on the track `key` from `begin` to
 * `end`, beside that of a typical one; null if there is none such. */
#include "analyse/explain/explain.h"
#include "base/json.h"
#include "serve/answers/answers.h"
#include "serve/kept.h"
#include "serve/typed_json.h"

#include <inttypes.h>

/* A typical instance is the median of those in some leaves, spread over the trace. */
enum {
    LEAVES_SAMPLED = 8,
    MOST_LEAVES_SAMPLED = 128,
    SAMPLE_WANTED = 30,
    CULPRITS_SENT = 5000,
};

/* A job can be told some time after its end. */
static bool find_piece(const Request *request, Item *item, Piece *start) {
    Index *index = request->index;
    bool is_job = track_kind(item->key) == TRACK_JOB;
    size_t count = index_leaf_count(index);
    size_t first = count ? index_leaf_at(index, item->piece.end) : 0;
    for (size_t leaf = first; leaf < count; leaf++) {
        const Block *summary = index_node(index, 0, leaf)->summary;
        if (summary && summary->earliest > item->piece.begin)
            continue;
        g_autoptr(Block) detail = index_detail(index, request->cursor, leaf, is_job);
        size_t piece_count = 0;
        const Piece *pieces = block_find(detail, item->key, &piece_count);
        for (size_t i = 0; i < piece_count; i++) {
            if (!request_is_same_time(request, pieces[i].begin, item->piece.begin) ||
                !request_is_same_time(request, pieces[i].end, item->piece.end))
                continue;
            item->piece = pieces[i];
            if (is_job)
                *start = block_find(detail, track_key(TRACK_JOB_START, track_owner(item->key), 0),
                                    &piece_count)[i];
            return true;
        }
    }
    return false;
}

static bool find_instance(const Request *request, Item *item, Instance *instance) {
    Piece start = {0};
    if (!find_piece(request, item, &start))
        return false;
    if (track_kind(item->key) == TRACK_JOB) {
        const JobTrack *track = kept_job_with_key(request->index->kept, item->key);
        if (track)
            *instance = kept_instance(track, &item->piece, &start);
        return track != NULL;
    }
    Id owner = track_owner(item->key);
    const Machine *machine = request->index->machine;
    if (owner < STAND_IN && owner >= machine->context_count)
        return false;
    *instance =
        (Instance){.context = owner < STAND_IN ? owner : 0,
                   .lane = owner < STAND_IN ? machine->contexts[owner].lane : owner - STAND_IN,
                   .count = 1,
                   .release = item->piece.begin,
                   .begin = item->piece.begin,
                   .end = item->piece.end};
    return !(item->piece.tally & PIECE_IS_CUT);
}

static Topic topic_of(const Catalog *catalog, const Item *item, const Instance *instance) {
    if (track_kind(item->key) == TRACK_SPAN)
        return (Topic){.kind = TOPIC_SPAN,
                       .name = catalog_name(catalog, LIST_LABELS, item->piece.id),
                       .label = item->piece.id};
    if (track_kind(item->key) == TRACK_INTERRUPT)
        return (Topic){.kind = TOPIC_INTERRUPT,
                       .name = catalog_name(catalog, LIST_CONTEXTS, instance->context)};
    const Job *job = &catalog->jobs[instance->job];
    return (Topic){.kind = job->is_frame ? TOPIC_FRAME : TOPIC_JOB,
                   .name = instance_name(catalog, instance),
                   .label = job->label};
}

static int by_duration(const void *left, const void *right) {
    const Piece *a = &((const Item *)left)->piece;
    const Piece *b = &((const Item *)right)->piece;
    return (a->end - a->begin > b->end - b->begin) - (a->end - a->begin < b->end - b->begin);
}

static bool find_typical(const Request *request, const Topic *topic, const Item *other_than,
                         Item *typical) {
    const char *kind = topic_kind_names[topic->kind == TOPIC_FRAME ? TOPIC_JOB : topic->kind];
    g_autoptr(Family) family = family_new(request->catalog, kind, topic->name);
    g_autoptr(GArray) sample = g_array_new(false, false, sizeof(Item));
    size_t count = index_leaf_count(request->index);
    for (size_t leaves = LEAVES_SAMPLED; leaves <= MOST_LEAVES_SAMPLED; leaves *= 4) {
        g_array_set_size(sample, 0);
        for (size_t i = 0; i < MIN(leaves, count); i++) {
            g_autoptr(GArray) items = family_items(family, request->index, request->cursor,
                                                   i * count / MIN(leaves, count));
            for (guint at = 0; at < items->len; at++) {
                const Item *item = &g_array_index(items, Item, at);
                if (item->key != other_than->key || item->piece.begin != other_than->piece.begin)
                    g_array_append_vals(sample, item, 1);
            }
        }
        if (sample->len >= SAMPLE_WANTED || leaves >= count)
            break;
    }
    g_array_sort(sample, by_duration);
    if (sample->len)
        *typical = g_array_index(sample, Item, (sample->len - 1) / 2);
    return sample->len > 0;
}

static Account *take_account(const Request *request, const Instance *instance) {
    int64_t since = account_first_time(instance);
    g_autoptr(Machine) machine = index_resume_at(request->index, request->cursor, since);
    Trace *trace = cursor_lend(request->cursor);
    trace_seek(trace, since, NULL);
    return account_take(trace, machine, instance);
}

static bool is_explained(TrackKey key) {
    TrackKind kind = track_kind(key);
    return kind == TRACK_JOB || kind == TRACK_SPAN || kind == TRACK_INTERRUPT;
}

GArray *explain_contexts(const Request *request, Item item) {
    GArray *contexts = g_array_new(false, false, sizeof(Id));
    Instance instance;
    if (!is_explained(item.key) || !find_instance(request, &item, &instance))
        return contexts;
    g_autoptr(Account) account = take_account(request, &instance);
    g_array_append_val(contexts, instance.context);
    for (guint i = 0; i < MIN(account->culprits->len, CULPRITS_SENT); i++)
        g_array_append_val(contexts, g_array_index(account->culprits, Culprit, i).context);
    return contexts;
}

/* A part is [kind, by, ns, typical ns], and a culprit [begin, end, kind, context]. */
static void put_account(const Request *request, const Account *account) {
    Output *output = request->output;
    output_printf(output, ",\"context\":%u,\"parts\":[", account->instance.context);
    size_t written = 0;
    for (uint32_t i = 1; i < account->parts->len; i++) {
        const Part *part = account_part(account, i);
        if (part->key.parent)
            continue;
        put_comma(output, written++);
        output_printf(output, "[\"%s\",", part_kind_names[part->key.kind]);
        json_string(output, part_by_name(request->catalog, part));
        output_printf(output, ",%" PRId64 ",%" PRId64 "]", part->ns, part->typical_ns);
    }
    output_text(output, "],\"culprits\":[");
    for (guint i = 0; i < MIN(account->culprits->len, CULPRITS_SENT); i++) {
        const Culprit *culprit = &g_array_index(account->culprits, Culprit, i);
        put_comma(output, i);
        output_printf(output, "[%" PRId64 ",%" PRId64 ",\"%s\",%u]",
                      culprit->begin - request->start, culprit->end - request->start,
                      part_kind_names[culprit->kind], culprit->context);
    }
    output_char(output, ']');
}

bool answer_explain(const Request *request, G_GNUC_UNUSED GError **error) {
    Output *output = request->output;
    Item item = {.key = request_key(request),
                 .piece = {.begin = request_time(request, "begin", request->start),
                           .end = request_time(request, "end", request->start)}};
    Instance instance;
    if (!is_explained(item.key) || !find_instance(request, &item, &instance)) {
        output_text(output, "null");
        return true;
    }
    Topic topic = topic_of(request->catalog, &item, &instance);
    g_autoptr(Account) account = take_account(request, &instance);
    output_text(output, "{\"item\":");
    put_item(request, &item);
    output_text(output, ",\"typical\":");
    Item typical;
    if (find_typical(request, &topic, &item, &typical) &&
        find_instance(request, &typical, &instance)) {
        g_autoptr(Account) usual = take_account(request, &instance);
        account_compare(account, usual);
        put_item(request, &typical);
    } else {
        output_text(output, "null");
    }
    put_account(request, account);
    g_autoptr(Document) document = explain_account(request->catalog, &topic, account);
    output_text(output, ",\"sections\":");
    render_typed_json(document, request->start, output);
    output_char(output, '}');
    return true;
}
