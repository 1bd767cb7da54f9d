#include "serve/family.h"

#define STYLES(first, last) ((2U << (last)) - (1U << (first)))
#define ALL_STYLES STYLES(0, PIECE_STYLE)

typedef struct {
    const char *name;
    TrackKind track;
    List list;        /* of the name */
    bool names_piece; /* as against the owner of the track */
    unsigned styles, flags;
} FamilyKind;

static const FamilyKind kinds[] = {
    {"span", TRACK_SPAN, LIST_LABELS, true, ALL_STYLES, 0},
    {"async", TRACK_ASYNC, LIST_LABELS, false, ALL_STYLES, 0},
    {"mark", TRACK_MARK, LIST_LABELS, true, ALL_STYLES, 0},
    {"interrupt", TRACK_INTERRUPT, LIST_CONTEXTS, false, ALL_STYLES, 0},
    {"job", TRACK_JOB, LIST_JOBS, false, ALL_STYLES, 0},
    {"miss", TRACK_JOB, LIST_JOBS, false, ALL_STYLES, PIECE_HAS_MISS},
    {"core", TRACK_CORE, LIST_LANES, false, ALL_STYLES, 0},
    {"gap", TRACK_GAP, LIST_LANES, false, ALL_STYLES, 0},
    {"run", TRACK_STATE, LIST_CONTEXTS, false, STYLES(STYLE_RUNNING, STYLE_SPINNING), 0},
    {"preemption", TRACK_STATE, LIST_CONTEXTS, false, STYLES(STYLE_PREEMPTED, STYLE_PREEMPTED), 0},
    {"latency", TRACK_STATE, LIST_CONTEXTS, false, STYLES(STYLE_WOKEN, STYLE_WOKEN), 0},
    {"blocked", TRACK_STATE, LIST_CONTEXTS, false, STYLES(STYLE_BLOCKED, PIECE_STYLE), 0},
    {"wait", TRACK_STATE, LIST_OBJECTS, true, STYLES(STYLE_BLOCKED, PIECE_STYLE), 0},
    {"counter", TRACK_COUNTER, LIST_LABELS, false, 0, 0},
    {"level", TRACK_LEVEL, LIST_OBJECTS, false, 0, 0},
    {"heap", TRACK_HEAP, LIST_OBJECTS, false, 0, 0},
};

struct Family {
    const FamilyKind *kind;
    Id id_count, task_count; /* has_name has the ids of its list, then of tasks that may be jobs */
    bool has_name[];
};

Family *family_new(const Catalog *catalog, const char *kind_name, const char *name) {
    for (const FamilyKind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        if (g_strcmp0(kind->name, kind_name) != 0)
            continue;
        Id count = catalog->counts[kind->list];
        Id task_count = kind->track == TRACK_JOB ? catalog->counts[LIST_CONTEXTS] : 0;
        Family *family = g_malloc0(sizeof *family + (count + task_count) * sizeof(bool));
        family->task_count = task_count;
        family->kind = kind;
        family->id_count = count;
        for (Id id = 1; id < count; id++)
            family->has_name[id] =
                !name || g_str_equal(name, catalog_name(catalog, kind->list, id));
        bool is_marked = name && memchr(family->has_name, true, count);
        for (Id id = 1; id < task_count && !is_marked; id++)
            family->has_name[count + id] = !name || g_str_equal(name, catalog->contexts[id].name);
        return family;
    }
    return NULL;
}

void family_free(Family *family) {
    g_free(family);
}

static bool is_named(const Family *family, Id id) {
    if (id >= STAND_IN)
        return id - STAND_IN < family->task_count &&
               family->has_name[family->id_count + id - STAND_IN];
    return id < family->id_count && family->has_name[id];
}

static bool is_its_track(const Family *family, TrackKey key) {
    return track_kind(key) == family->kind->track &&
           (family->kind->names_piece || is_named(family, track_owner(key)));
}

static bool has_its_flags(const Family *family, const Piece *piece) {
    return (piece->tally & family->kind->flags) == family->kind->flags;
}

static bool is_its_piece(const Family *family, const Piece *piece) {
    const FamilyKind *kind = family->kind;
    return !kind->styles ||
           ((kind->styles >> (piece->tally & PIECE_STYLE) & 1) &&
            (kind->flags || !(piece->tally & PIECE_IS_CUT)) && has_its_flags(family, piece) &&
            (!kind->names_piece || is_named(family, piece->id)));
}

static bool may_be_in(const Family *family, const Block *summary) {
    for (guint i = 0; summary && i < summary->tracks->len; i++) {
        const BlockTrack *track = block_track(summary, i);
        for (uint32_t at = 0; at < track->count && is_its_track(family, track->key); at++)
            if (has_its_flags(family, &summary->pieces.items[track->first + at]))
                return true;
    }
    return !summary;
}

static int by_end(const void *left, const void *right) {
    const Item *a = left;
    const Item *b = right;
    if (a->piece.end != b->piece.end)
        return a->piece.end < b->piece.end ? -1 : 1;
    return track_key_compare(&a->key, &b->key);
}

GArray *family_items(const Family *family, Index *index, Cursor *cursor, size_t leaf) {
    GArray *items = g_array_new(false, false, sizeof(Item));
    if (!may_be_in(family, index_node(index, 0, leaf)->summary) || cursor_is_abandoned(cursor))
        return items;
    Sieve sieve = {family->kind->track, family->kind->names_piece, family->has_name,
                   family->id_count};
    g_autoptr(Block) detail = index_sift(index, cursor, leaf, sieve);
    size_t tracks_used = 0;
    for (guint i = 0; i < detail->tracks->len; i++) {
        const BlockTrack *track = block_track(detail, i);
        if (!is_its_track(family, track->key))
            continue;
        guint before = items->len;
        const Piece *pieces = detail->pieces.items + track->first;
        for (uint32_t at = 0; at < track->count; at++)
            if (is_its_piece(family, &pieces[at]))
                g_array_append_vals(items, &(Item){track->key, pieces[at]}, 1);
        tracks_used += items->len > before;
    }
    if (tracks_used > 1)
        g_array_sort(items, by_end);
    return items;
}

/* Going back, leaves that share a time are searched together and forward, since a trace cannot be
 * sought within a time. */
bool family_step(const Family *family, Index *index, Cursor *cursor, Item from, bool is_forward,
                 Item *found) {
    size_t count = index_leaf_count(index);
    int way = is_forward ? 1 : -1;
    bool is_found = false;
    size_t leaf = count ? index_leaf_at(index, from.piece.end + !is_forward) : 0;
    while (leaf < count && !is_found) {
        size_t first = is_forward ? leaf : index_leaf_at(index, index_node(index, 0, leaf)->begin);
        for (size_t at = first; at <= leaf; at++) {
            g_autoptr(GArray) items = family_items(family, index, cursor, at);
            for (guint i = 0; i < items->len; i++) {
                const Item *item = &g_array_index(items, Item, i);
                if (by_end(item, &from) == way && (!is_found || by_end(found, item) == way)) {
                    *found = *item;
                    is_found = true;
                }
            }
        }
        leaf = is_forward ? leaf + 1 : first - 1;
    }
    return is_found;
}

bool family_locate(const Family *family, Index *index, Cursor *cursor, int64_t time, Item *found) {
    size_t count = index_leaf_count(index);
    size_t first = count ? index_leaf_at(index, time) : 0;
    bool is_found = false;
    for (size_t leaf = first; leaf < count; leaf++) {
        const Block *summary = index_node(index, 0, leaf)->summary;
        if (is_found && summary && summary->earliest > time)
            continue;
        g_autoptr(GArray) items = family_items(family, index, cursor, leaf);
        for (guint i = 0; i < items->len; i++) {
            const Item *item = &g_array_index(items, Item, i);
            if (item->piece.begin >= time &&
                (!is_found || item->piece.begin <= found->piece.begin)) {
                *found = *item;
                is_found = true;
            }
        }
        if (is_found && found->piece.begin == time)
            break;
    }
    return is_found;
}
