/* Lays an explanation out as a document. */
#include "analyse/explain/story.h"

#include "analyse/figures.h"
#include "base/per_id.h"

enum {
    /* People are shown a part with at least this share of the response, or of its parent. */
    TOP_DIVISOR = 200,
    NESTED_DIVISOR = 20,
    NOTES_SHOWN = 6
};

static Cell cell_name(const Catalog *catalog, List list, Id id) {
    return cell_if(id, cell_text(catalog_name(catalog, list, id)));
}

static void add_facts(const Story *story, Document *document) {
    /* clang-format off */
    static const Column columns[] = {
        {"job", NULL, CELL_TEXT}, {"kind", NULL, CELL_TEXT}, {"context", NULL, CELL_TEXT},
        {"instance", NULL, CELL_NUMBER}, {"release_ns", NULL, CELL_MOMENT},
        {"begin_ns", NULL, CELL_MOMENT}, {"response_ns", NULL, CELL_TIME},
        {"deadline_ns", NULL, CELL_TIME}, {"missed", NULL, CELL_BOOL}, {"finished", NULL, CELL_BOOL},
        {"typical_release_ns", NULL, CELL_MOMENT}, {"typical_response_ns", NULL, CELL_TIME},
        {"count", NULL, CELL_COUNT}, {"misses", NULL, CELL_COUNT}, SOURCE_COLUMNS, {0}};
    /* clang-format on */
    const Instance *instance = story->instance;
    const Account *account = story->account;
    const Topic *topic = story->topic;
    TABLE_ROW(document_record(document, "", NULL, columns), cell_text(topic->name),
              cell_text(topic_kind_names[topic->kind]),
              cell_name(story->catalog, LIST_CONTEXTS, instance->context),
              cell_int(instance->number), cell_int(instance->release),
              cell_if(instance->begin != NOT_BEGUN, cell_int(instance->begin)),
              cell_int(instance_response(instance)),
              cell_if(instance->contract.deadline, cell_int(instance->contract.deadline)),
              cell_int(instance_is_miss(instance)),
              cell_int(instance->fate <= FATE_CROSSED || instance->fate == FATE_NO_RELEASE),
              cell_if(account->has_typical, cell_int(account->typical.release)),
              cell_if(account->has_typical, cell_int(instance_response(&account->typical))),
              cell_int(topic->count), cell_int(topic->misses),
              SOURCE_CELLS(&story->catalog->labels[topic->label]));
}

static void append_whole_run(const Story *story, GString *text) {
    const WholeRun *run = &story->topic->whole_run;
    int64_t response = instance_response(story->instance);
    g_string_append_printf(text, " %s the target counted %s miss%s in %s instances",
                           run->gap_follows
                               ? phrase(story, "Up to %s", phrase_moment(story, run->as_of))
                               : "Over the whole run",
                           run->misses ? units_count(run->misses).text : "no",
                           run->misses == 1 ? "" : "es", units_count(run->count).text);
    if (run->max_ns - run->max_ns / UNUSUAL_DIVISOR > response)
        g_string_append_printf(text, ", of which the longest took %s",
                               phrase_time(story, run->max_ns));
    g_string_append(text, run->stops_short
                              ? ". That is too few for its period, so it seems to have stopped: "
                                "'tickscope explain --end' shows what ran instead."
                              : ".");
}

/* The rest of what a reader should know before the figures. */
static void append_remarks(const Story *story, GString *text) {
    const Instance *instance = story->instance;
    const Topic *topic = story->topic;
    int64_t budget = instance->contract.budget;
    if (budget && instance->usage.net_ns > budget)
        g_string_append_printf(text, " It used %s of processor time, over its budget of %s.",
                               phrase_time(story, instance->usage.net_ns),
                               phrase_time(story, budget));
    if (instance->fate == FATE_UNFINISHED && instance->is_implied && instance->begin == NOT_BEGUN)
        g_string_append(text, " If the job had ended on purpose, mark that with TKS_JOB_PAUSE.");
    if (topic->whole_run.is_known)
        append_whole_run(story, text);
    else if (topic->misses)
        g_string_append_printf(text, " In this trace %s missed %s of %s deadline%s.", topic->name,
                               units_count(topic->misses).text, units_count(topic->count).text,
                               topic->count == 1 ? "" : "s");
}

static void add_words(const Story *story, Document *document) {
    static const Column columns[] = {
        {"kind", NULL, CELL_TEXT}, {"text", NULL, CELL_TEXT}, {"advice", NULL, CELL_TEXT}, {0}};
    Cause causes[CAUSE_LIMIT];
    size_t count = story_causes(story, causes);
    document_paragraph(document, "summary",
                       instance_is_miss(story->instance) ? TONE_BAD : TONE_PLAIN, "%s%s%s",
                       story_verdict(story), count ? " " : "", count ? causes[0].text : "");
    g_autoptr(GString) more = g_string_new(NULL);
    Table *table = document_table(document, "causes", NULL, columns);
    for (size_t i = 0; i < count; i++) {
        TABLE_ROW(table, cell_text(causes[i].kind), cell_text(causes[i].text),
                  cell_text(causes[i].advice));
        if (i)
            g_string_append_printf(more, " %s", causes[i].text);
    }
    if (count && causes[0].advice)
        g_string_append_printf(more, " %s", causes[0].advice);
    append_remarks(story, more);
    if (more->len)
        document_paragraph(document, NULL, TONE_PLAIN, "%s", more->str + 1);
}

static void add_parts(const Story *story, Document *document) {
    /* clang-format off */
    static const Column columns[] = {
        {"kind", NULL, CELL_TEXT}, {"by", NULL, CELL_TEXT}, {"ns", NULL, CELL_TIME},
        {"typical_ns", NULL, CELL_TIME}, {"count", NULL, CELL_COUNT}, {"holder", NULL, CELL_TEXT},
        {"context", NULL, CELL_TEXT}, {"text", NULL, CELL_TEXT}, SOURCE_COLUMNS,
        {"id", NULL, CELL_NUMBER}, {"parent", NULL, CELL_NUMBER}, {0}};
    /* clang-format on */
    const Catalog *catalog = story->catalog;
    Table *parts = document_table(document, "parts", NULL, columns);
    Table *details = document_table(document, "breakdown", NULL, columns);
    for (guint i = 0; i < story->order->len; i++) {
        const Part *part = story_part(story, i);
        if (part->ns)
            TABLE_ROW(
                part->key.parent ? details : parts, cell_text(part_kind_names[part->key.kind]),
                cell_text(part_by_name(catalog, part)), cell_int(part->ns),
                cell_if(story->account->has_typical, cell_int(part->typical_ns)),
                cell_int(part->count), cell_name(catalog, LIST_CONTEXTS, part->key.holder),
                cell_name(catalog, LIST_CONTEXTS, part->context),
                cell_text(phrase_part(story, part)), SOURCE_CELLS(&catalog->labels[part->site]),
                cell_int(g_array_index(story->order, uint32_t, i)),
                cell_if(part->key.parent, cell_int(part->key.parent)));
    }
}

static void add_line(const Story *story, Table *table, const char *what, const Part *part,
                     Id site) {
    bool has_typical = story->account->has_typical;
    int64_t excess = part->ns - part->typical_ns;
    bool is_cause = story->is_unusual && part != &story->total &&
                    excess >= story_weight(story, &story->total) / 2;
    Tone tone = is_cause ? TONE_BAD : TONE_PLAIN;
    bool has_count = part->count > 1 && part->key.kind != PART_UNKNOWN;
    TABLE_ROW(table, cell_toned(tone, cell_text(what)), cell_int(part->ns),
              cell_if(has_typical, cell_int(part->typical_ns)),
              cell_if(has_typical, cell_toned(tone, cell_int(excess))),
              cell_text(has_count ? phrase(story, "%s", units_count(part->count).text) : ""),
              cell_text(phrase_source(story, site)));
}

static bool is_worth_a_line(const Story *story, const Part *part) {
    const Part *parent = account_part(story->account, part->key.parent);
    int64_t response = instance_response(story->instance);
    if (!part->key.parent)
        return MAX(part->ns, part->typical_ns) >= response / TOP_DIVISOR;
    if (parent->key.kind != PART_BLOCKING && parent->key.kind != PART_SLEEP &&
        (!part->key.by || part->ns < parent->ns - part->ns))
        return false;
    return part->ns >= MAX(parent->ns / NESTED_DIVISOR, response / NESTED_DIVISOR / 2) && part->ns;
}

/* Small parts at the top are gathered in one line, so the column still sums to the response. */
static void add_account(const Story *story, Document *document) {
    static const Column columns[] = {{NULL, "where the time went", CELL_TEXT},
                                     {NULL, "this one", CELL_TIME},
                                     {NULL, "typical", CELL_TIME},
                                     {NULL, "change", CELL_CHANGE},
                                     {NULL, "times", CELL_COUNT},
                                     {NULL, "source", CELL_TEXT},
                                     {0}};
    Table *table = document_table(document, NULL, "", columns);
    Part rest = {0};
    int small_parts = 0;
    for (guint i = 0; i < story->order->len; i++)
        small_parts +=
            !story_part(story, i)->key.parent && !is_worth_a_line(story, story_part(story, i));
    for (guint i = 0; i < story->order->len; i++) {
        const Part *part = story_part(story, i);
        if (is_worth_a_line(story, part) || (!part->key.parent && small_parts == 1)) {
            bool has_site = part->key.kind == PART_OWN || part->key.kind == PART_BLOCKING ||
                            part->key.kind == PART_SLEEP;
            add_line(story, table,
                     phrase(story, "%*s%s%s", MAX(part->depth - 1, 0) * 2, "",
                            part->depth ? "└ " : "", phrase_part(story, part)),
                     part, has_site && part->key.nuance != NUANCE_EARLIER_JOB ? part->site : 0);
            continue;
        }
        rest.ns += part->key.parent ? 0 : part->ns;
        rest.typical_ns += part->key.parent ? 0 : part->typical_ns;
        while (i + 1 < story->order->len && story_part(story, i + 1)->depth > part->depth)
            i++;
    }
    if (small_parts > 1)
        add_line(story, table, phrase(story, "%d smaller parts", small_parts), &rest, 0);
    add_line(story, table, "total", &story->total, story->topic->label);
}

static void add_samples(const Story *story, Document *document) {
    static const Column columns[] = {{"name", "function", CELL_TEXT},
                                     {"count", "samples", CELL_COUNT},
                                     {"share", "share", CELL_BAR},
                                     {NULL, "source", CELL_TEXT},
                                     SOURCE_COLUMNS,
                                     {0}};
    GArray *samples = story->account->samples;
    Table *table = document_table(document, "samples", "Samples that fell inside", columns);
    int64_t total = 0;
    for (Id id = 0; id < samples->len; id++)
        total += *per_id(samples, int64_t, id);
    for (Id id = 0; id < samples->len; id++) {
        int64_t count = *per_id(samples, int64_t, id);
        const Label *label = &story->catalog->labels[id];
        if (count)
            TABLE_ROW(table, cell_text(label->name), cell_int(count), cell_share(count, total),
                      cell_text(phrase_source(story, id)), SOURCE_CELLS(label));
    }
    table_sort(table, "count");
}

/* Warnings first, then what those in the account said, then what was said meanwhile. Among
 * equals the nearest is shown. */
static int interest_of(const Story *story, const Note *note) {
    const GArray *rows = story->account->rows;
    bool is_involved = false;
    for (guint i = 0; i < rows->len; i++)
        is_involved |= g_array_index(rows, TimelineRow, i).context == note->context;
    if (!is_involved && !note->label)
        return -1;
    bool is_during = note->time >= story->instance->release && note->time <= story->instance->end;
    return (int)note->level * 8 + is_involved * 4 + (note->label != 0) * 2 + is_during;
}

static int64_t distance_of(const Story *story, const Note *note) {
    return MAX(MAX(story->instance->release - note->time, note->time - story->instance->end), 0);
}

static void add_notes(const Story *story, Document *document) {
    static const Column all_columns[] = {{"time_ns", NULL, CELL_MOMENT},
                                         {"context", NULL, CELL_TEXT},
                                         {"text", NULL, CELL_TEXT},
                                         SOURCE_COLUMNS,
                                         {0}};
    static const Column columns[] = {{NULL, "from release", CELL_CHANGE},
                                     {NULL, "who", CELL_TEXT},
                                     {NULL, "what", CELL_TEXT},
                                     {NULL, "source", CELL_TEXT},
                                     {0}};
    const GArray *notes = story->account->notes;
    Table *all = document_table(document, "logs", NULL, all_columns);
    Table *shown = document_table(document, NULL, "Nearby", columns);
    g_autofree int *interests = g_new(int, notes->len);
    for (guint i = 0; i < notes->len; i++)
        interests[i] = interest_of(story, &g_array_index(notes, Note, i));
    for (guint i = 0; i < notes->len; i++) {
        const Note *note = &g_array_index(notes, Note, i);
        Cell who = cell_name(story->catalog, LIST_CONTEXTS, note->context);
        TABLE_ROW(all, cell_int(note->time), who, cell_text(note->text),
                  SOURCE_CELLS(&story->catalog->labels[note->label]));
        int ahead = 0;
        for (guint other = 0; other < notes->len; other++) {
            int64_t nearer =
                distance_of(story, note) - distance_of(story, &g_array_index(notes, Note, other));
            ahead += interests[other] != interests[i] ? interests[other] > interests[i]
                     : nearer                         ? nearer > 0
                                                      : other < i;
        }
        if (interests[i] >= 0 && ahead < NOTES_SHOWN)
            TABLE_ROW(shown, cell_int(note->time - story->instance->release), who,
                      cell_toned(note->level ? TONE_WARNING : TONE_PLAIN, cell_text(note->text)),
                      cell_text(phrase_source(story, note->label)));
    }
}

Document *explain_account(const Catalog *catalog, const Topic *topic, const Account *account) {
    g_auto(Story) story = story_open(catalog, topic, account);
    Document *document = document_new();
    add_facts(&story, document);
    add_words(&story, document);
    add_parts(&story, document);
    add_account(&story, document);
    story_add_timeline(&story, document);
    add_samples(&story, document);
    add_notes(&story, document);
    return document;
}
