#include "analyse/explain/ledger.h"

#include "base/per_id.h"

enum {
    ROW_LIMIT = 256
};

const char *const part_kind_names[PART_KINDS] = {"own",   "interrupt", "preemption", "blocking",
                                                 "sleep", "scheduler", "unknown"};

static void clear_note(void *note) {
    g_free(((Note *)note)->text);
}

Ledger ledger_open(const Instance *instance) {
    Account *account = g_new(Account, 1);
    *account = (Account){.instance = *instance,
                         .parts = per_id_new(Part),
                         .culprits = per_id_new(Culprit),
                         .rows = per_id_new(TimelineRow),
                         .notes = per_id_new(Note),
                         .samples = per_id_new(int64_t),
                         .engine_ns = per_id_new(int64_t)};
    g_array_set_clear_func(account->notes, clear_note);
    per_id(account->parts, Part, 0)->depth = -1;
    per_id(account->rows, TimelineRow, 0)->context = instance->context;
    Ledger ledger = {.account = account, .begin = instance->release, .end = instance->release};
    id_map_set(&ledger.rows, instance->context, 1);
    return ledger;
}

Account *ledger_close(Ledger *ledger) {
    id_map_clear(&ledger->parts);
    id_map_clear(&ledger->rows);
    return ledger->account;
}

void account_free(Account *account) {
    if (!account)
        return;
    g_array_unref(account->parts);
    g_array_unref(account->culprits);
    g_array_unref(account->rows);
    g_array_unref(account->notes);
    g_array_unref(account->samples);
    g_array_unref(account->engine_ns);
    g_free(account);
}

/* Field by field, as they have just been stored: a wider load would wait for them. */
static inline bool is_same(const PartKey *a, const PartKey *b) {
    return !((a->parent ^ b->parent) | (a->kind ^ b->kind) | (a->nuance ^ b->nuance) |
             (a->by ^ b->by) | (a->holder ^ b->holder) | (a->within ^ b->within));
}

/* Returns the part's index, or 0 and a free place. Keys that collide move on to the next number. */
static inline uint32_t look_up(const Account *account, const IdMap *parts, const PartKey *key,
                               uint64_t *place) {
    *place = ((uint64_t)key->parent << 48 | (uint64_t)key->holder << 24 | key->by | key->within) +
             ((uint64_t)(key->kind * 16 + key->nuance) << 56);
    uint32_t index = 0;
    while ((index = id_map_get(parts, *place)) && !is_same(&account_part(account, index)->key, key))
        ++*place;
    return index;
}

static inline uint32_t find_part(Account *account, IdMap *parts, const PartKey *key, Id context) {
    uint64_t place = 0;
    uint32_t index = look_up(account, parts, key, &place);
    if (G_LIKELY(index))
        return index;
    Part part = {.key = *key,
                 .context = context,
                 .depth = account_part(account, key->parent)->depth + 1,
                 .priority = PRIORITY_UNKNOWN,
                 .other_priority = PRIORITY_UNKNOWN,
                 .last_stamp = INT64_MIN};
    id_map_set(parts, place, account->parts->len);
    g_array_append_val(account->parts, part);
    return account->parts->len - 1;
}

uint32_t ledger_add(Ledger *ledger, const PartKey *key, Id context) {
    uint32_t index = find_part(ledger->account, &ledger->parts, key, context);
    Part *part = account_part(ledger->account, index);
    part->first_at = part->ns ? part->first_at : ledger->begin;
    part->ns += ledger->end - ledger->begin;
    return index;
}

void ledger_blame(Ledger *ledger, PartKind kind, Id context, Id lane) {
    GArray *culprits = ledger->account->culprits;
    Culprit *last = culprits->len ? &g_array_index(culprits, Culprit, culprits->len - 1) : NULL;
    Culprit next = {ledger->begin, ledger->end, context, lane, kind};
    if (last && last->end == next.begin && last->context == context && last->lane == lane)
        last->end = next.end;
    else if (culprits->len < CULPRIT_LIMIT)
        g_array_append_val(culprits, next);
}

void ledger_shade(Ledger *ledger, Id context, Shade shade) {
    Account *account = ledger->account;
    uint32_t number = id_map_get(&ledger->rows, context);
    if (!number && account->rows->len == ROW_LIMIT)
        return;
    if (!number) {
        number = account->rows->len + 1;
        id_map_set(&ledger->rows, context, number);
    }
    TimelineRow *row = per_id(account->rows, TimelineRow, number - 1);
    row->context = context;
    row->running_ns += shade == SHADE_RUNNING ? ledger->end - ledger->begin : 0;
    int64_t width = timeline_column_ns(&account->instance);
    int64_t end = ledger->end - account->instance.release;
    for (int64_t at = ledger->begin - account->instance.release; at < end;) {
        int64_t next = MIN(end, (at / width + 1) * width);
        row->ns[at / width][shade] += next - at;
        at = next;
    }
}

static void compare_engines(Account *account, const Account *typical) {
    Part *most = &account->engine_growth;
    for (Id label = 1; label < account->engine_ns->len; label++) {
        Part part = {.site = label,
                     .ns = *per_id(account->engine_ns, int64_t, label),
                     .typical_ns = *per_id(typical->engine_ns, int64_t, label)};
        if (part.ns - part.typical_ns > most->ns - most->typical_ns)
            *most = part;
    }
}

void account_compare(Account *account, const Account *typical) {
    IdMap parts = {0};
    for (uint32_t i = 1; i < account->parts->len; i++) {
        uint64_t place = 0;
        look_up(account, &parts, &account_part(account, i)->key, &place);
        id_map_set(&parts, place, i);
    }
    g_autofree uint32_t *twins = g_new0(uint32_t, typical->parts->len);
    for (uint32_t i = 1; i < typical->parts->len; i++) {
        const Part *other = account_part(typical, i);
        PartKey key = other->key;
        key.parent = twins[key.parent];
        twins[i] = find_part(account, &parts, &key, other->context);
        Part *part = account_part(account, twins[i]);
        part->typical_ns = other->ns;
        part->typical_count = other->count;
        part->site = part->ns ? part->site : other->site;
    }
    compare_engines(account, typical);
    account->has_typical = true;
    account->typical = typical->instance;
    id_map_clear(&parts);
}

const char *part_by_name(const Catalog *catalog, const Part *part) {
    static const List lists[PART_KINDS] = {[PART_OWN] = LIST_LABELS,
                                           [PART_INTERRUPT] = LIST_CONTEXTS,
                                           [PART_PREEMPTION] = LIST_CONTEXTS,
                                           [PART_BLOCKING] = LIST_OBJECTS};
    return catalog_name(catalog, lists[part->key.kind], part->key.by);
}
