/* The names of things, as they stand in a sentence or a row. */
#include "analyse/explain/story.h"

#include "base/per_id.h"
#include "base/text.h"

#include <string.h>

static int by_parent_and_weight(const void *left, const void *right, void *story) {
    const Account *account = ((const Story *)story)->account;
    const Part *a = account_part(account, *(const uint32_t *)left);
    const Part *b = account_part(account, *(const uint32_t *)right);
    if (a->key.parent != b->key.parent)
        return a->key.parent < b->key.parent ? -1 : 1;
    return (story_weight(story, a) < story_weight(story, b)) -
           (story_weight(story, a) > story_weight(story, b));
}

static void add_subtree(Story *story, const GArray *sorted, const guint *firsts, uint32_t parent) {
    for (guint i = firsts[parent]; i && i < sorted->len; i++) {
        uint32_t index = g_array_index(sorted, uint32_t, i);
        if (account_part(story->account, index)->key.parent != parent)
            break;
        g_array_append_val(story->order, index);
        add_subtree(story, sorted, firsts, index);
    }
}

Story story_open(const Catalog *catalog, const Topic *topic, const Account *account) {
    Part total = {.ns = instance_response(&account->instance),
                  .typical_ns = instance_response(&account->typical)};
    Story story = {.catalog = catalog,
                   .topic = topic,
                   .account = account,
                   .instance = &account->instance,
                   .phrases = g_string_chunk_new(1024),
                   .order = per_id_new(uint32_t),
                   .is_unusual = account->has_typical &&
                                 total.ns - total.typical_ns > total.ns / UNUSUAL_DIVISOR,
                   .total = total};
    guint count = account->parts->len;
    g_autoptr(GArray) sorted = per_id_new(uint32_t);
    for (uint32_t index = 0; index < count; index++)
        g_array_append_val(sorted, index);
    g_qsort_with_data(&g_array_index(sorted, uint32_t, 1), (gint)count - 1, sizeof(uint32_t),
                      by_parent_and_weight, &story);
    g_autofree guint *firsts = g_new0(guint, count);
    for (guint i = count; --i;)
        firsts[account_part(account, g_array_index(sorted, uint32_t, i))->key.parent] = i;
    add_subtree(&story, sorted, firsts, 0);
    return story;
}

void story_close(Story *story) {
    g_string_chunk_free(story->phrases);
    g_array_unref(story->order);
}

const Part *story_largest_child(const Story *story, const Part *part) {
    const Part *largest = NULL;
    for (uint32_t index = 1; index < story->account->parts->len; index++) {
        const Part *child = account_part(story->account, index);
        if (account_part(story->account, child->key.parent) == part &&
            child->ns > (largest ? largest->ns : 0))
            largest = child;
    }
    return largest;
}

bool story_is_lock(const Story *story, const Part *blocking) {
    return blocking->key.nuance == NUANCE_SPIN ||
           story->catalog->objects[blocking->key.by].kind == OBJECT_MUTEX;
}

bool story_is_read_write_lock(const Story *story, const Part *blocking) {
    return object_is_read_write_lock(&story->catalog->objects[blocking->key.by]);
}

static bool is_thread_exit(const Object *object) {
    return object->kind == OBJECT_NOTIFICATION && !strcmp(object->name, THREAD_EXIT_NAME);
}

bool story_is_join(const Story *story, const Part *blocking) {
    return is_thread_exit(&story->catalog->objects[blocking->key.by]);
}

bool story_is_less_urgent(const Story *story, int32_t priority, int32_t than) {
    return priority != PRIORITY_UNKNOWN && than != PRIORITY_UNKNOWN &&
           (story->catalog->low_priority_first ? priority > than : priority < than);
}

const char *phrase(const Story *story, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    return g_string_chunk_insert(story->phrases, text);
}

const char *phrase_time(const Story *story, int64_t ns) {
    return phrase(story, "%s", units_time(ns).text);
}

const char *phrase_moment(const Story *story, int64_t time) {
    char digits[TEXT_NUMBER_SIZE + 1];
    *text_put_fixed(digits, time / 1000, 6) = 0;
    return phrase(story, "%s s", digits);
}

/* Threads have their program's name until they are given their own. */
const char *phrase_name(const Story *story, Id context) {
    const Context *contexts = story->catalog->contexts;
    const GArray *rows = story->account->rows;
    for (guint i = 0; contexts[context].kind == CONTEXT_THREAD && i < rows->len; i++) {
        Id other = g_array_index(rows, TimelineRow, i).context;
        if (other != context && contexts[other].name == contexts[context].name)
            return phrase(story, "%s[%" G_GUINT64_FORMAT "]", contexts[context].name,
                          contexts[context].handle);
    }
    return contexts[context].name;
}

const char *phrase_context(const Story *story, Id context, int32_t priority) {
    const Context *named = &story->catalog->contexts[context];
    if (priority == PRIORITY_UNKNOWN || named->kind == CONTEXT_ISR)
        return phrase_name(story, context);
    return phrase(story, "%s (priority %d)", phrase_name(story, context), priority);
}

const char *phrase_object(const Story *story, Id object) {
    const Object *named = &story->catalog->objects[object];
    const char *kind =
        object_is_read_write_lock(named) ? "read-write lock" : object_kind_names[named->kind];
    if (!object || named->kind == OBJECT_OTHER || is_thread_exit(named) ||
        g_str_has_suffix(named->name, kind) ||
        !g_ascii_strncasecmp(named->name, kind, strlen(kind)))
        return named->name;
    /* One with no name of its own is "object" and its address. */
    return phrase(story, "%s %s", kind,
                  named->name +
                      (g_str_has_prefix(named->name, "object 0x") ? strlen("object ") : 0));
}

const char *phrase_source(const Story *story, Id label) {
    const Label *site = &story->catalog->labels[label];
    const char *name = site->file + strlen(site->file);
    while (name > site->file && name[-1] != '/' && name[-1] != '\\')
        name--;
    return *name && site->line ? phrase(story, "%s:%u", name, site->line) : name;
}

const char *phrase_span(const Story *story, Id label) {
    const char *name = story->catalog->labels[label].name;
    const char *source = phrase_source(story, label);
    return *source ? phrase(story, "%s (%s)", name, source) : name;
}

bool story_has_own_spans(const Story *story) {
    for (guint i = 0; i < story->order->len; i++) {
        const PartKey *key = &story_part(story, i)->key;
        if (!key->parent && key->kind == PART_OWN && key->by)
            return true;
    }
    return false;
}

static const char *phrase_work(const Story *story, const Part *part) {
    const char *span = story->catalog->labels[part->key.by].name;
    PartKind above = account_part(story->account, part->key.parent)->key.kind;
    if (part->key.nuance == NUANCE_EARLIER_JOB)
        return "finishing the job before";
    if (part->key.nuance == NUANCE_BEFORE_BEGIN)
        return part->key.by ? phrase(story, "before it began: %s", span) : "before it began";
    if (!part->key.parent && part->key.by)
        return phrase(story, "own work: %s", span);
    if (!part->key.parent)
        return story_has_own_spans(story) ? "own work, outside spans" : "own work";
    if (above != PART_BLOCKING && part->key.nuance != NUANCE_MEANWHILE)
        return part->key.by ? phrase(story, "in %s", span) : "outside any span";
    const char *name = phrase_name(story, part->context);
    if (part->key.nuance == NUANCE_MEANWHILE)
        name = phrase(story, "meanwhile %s", name);
    return part->key.by ? phrase(story, "%s ran %s", name, span) : phrase(story, "%s ran", name);
}

static const char *phrase_blocking(const Story *story, const Part *part) {
    const char *holder = phrase_name(story, part->key.holder);
    const char *verb = part->key.nuance == NUANCE_SPIN ? "spinning" : "blocked";
    if (part->key.nuance == NUANCE_HOP)
        return *holder ? phrase(story, "waiting for %s", holder) : "under way";
    if (part->key.nuance == NUANCE_PENDING)
        return *holder ? phrase(story, "pending while %s ran", holder) : "pending";
    if (story_is_join(story, part) && part->key.holder)
        return phrase(story, "joining %s", holder);
    if (part->key.nuance == NUANCE_SUSPENDED)
        verb = "suspended";
    if (part->key.by)
        verb = phrase(story, "%s on %s", verb, phrase_object(story, part->key.by));
    if (part->key.within)
        verb = phrase(story, "%s in %s", verb, story->catalog->labels[part->key.within].name);
    if (!part->key.holder)
        return story_is_lock(story, part) ? phrase(story, "%s, with no known holder", verb) : verb;
    if (story_is_read_write_lock(story, part))
        return phrase(story, "%s, released by %s", verb, holder);
    return phrase(story, "%s, %s by %s", verb, story_is_lock(story, part) ? "held" : "woken",
                  holder);
}

static const char *phrase_hindrance(const Story *story, const Part *part) {
    switch (part->key.kind) {
    case PART_INTERRUPT:
        return phrase(story, "interrupted by %s", phrase_name(story, part->key.by));
    case PART_PREEMPTION:
        return phrase(story, "preempted by %s",
                      part->key.by ? phrase_name(story, part->key.by)
                                   : "a thread outside the trace");
    case PART_BLOCKING:
        return phrase_blocking(story, part);
    case PART_SLEEP:
        return part->key.within
                   ? phrase(story, "asleep in %s", story->catalog->labels[part->key.within].name)
                   : "asleep";
    case PART_SCHEDULER:
        if (part->key.nuance == NUANCE_LEFT_IDLE)
            return "switched out, with its core idle";
        if (story->catalog->contexts[part->context].kind == CONTEXT_THREAD)
            return "waiting for a processor";
        return part->key.nuance == NUANCE_IDLE ? "ready on an idle core" : "in the scheduler";
    default:
        return part->key.nuance == NUANCE_GONE     ? "had exited"
               : part->key.nuance == NUANCE_UNTOLD ? "unknown: the trace does not say"
                                                   : "unknown: events are missing";
    }
}

const char *phrase_part(const Story *story, const Part *part) {
    if (part->key.kind == PART_OWN)
        return phrase_work(story, part);
    if (!part->key.parent)
        return phrase_hindrance(story, part);
    return phrase(story, "%s %s", phrase_name(story, part->context), phrase_hindrance(story, part));
}
