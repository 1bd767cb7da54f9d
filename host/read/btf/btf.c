/* The header, the words of the format, and the loop over lines. */
#include "read/btf/btf.h"

#include "base/error.h"
#include "read/btf/model.h"

#include <inttypes.h>

enum {
    LINES_TO_RECOGNISE = 20,
    LINES_TO_FIND_DIALECT = 4096,
    ACTION_BITS = 8
};

typedef enum {
    TABLE_NONE,
    TABLE_TYPES,
    TABLE_ENTITIES
} NumberTable;

typedef struct {
    Source source;
    GBytes *text;
    Lines lines;
    Model model;
    NameMap types;   /* as spelt in the file -> TargetType */
    NameMap actions; /* likewise -> label and Action */
    NumberTable table;
    int64_t multiplier, divisor, time_limit;
    bool has_scale, is_start_lost;
    GError *error;
} Reader;

typedef struct {
    const char *word;
    int meaning;
} Word;

static const Word type_words[] = {{"T", TYPE_TASK},       {"I", TYPE_ISR},
                                  {"ISR", TYPE_ISR},      {"R", TYPE_RUNNABLE},
                                  {"STI", TYPE_STIMULUS}, {"SEM", TYPE_SEMAPHORE},
                                  {"SIG", TYPE_SIGNAL},   {"EVENT", TYPE_EVENT},
                                  {"C", TYPE_CORE},       {"SCHED", TYPE_OTHER},
                                  {"SIM", TYPE_OTHER},    {"SYS", TYPE_OTHER},
                                  {"IB", TYPE_OTHER},     {"ECU", TYPE_OTHER},
                                  {"P", TYPE_OTHER},      {"Processor", TYPE_OTHER},
                                  {"M", TYPE_OTHER},      {"SYSC", TYPE_OTHER},
                                  {"THR", TYPE_OTHER},    {0}};

static const Word action_words[] = {{"activate", ACTION_ACTIVATE},
                                    {"start", ACTION_START},
                                    {"preempt", ACTION_PREEMPT},
                                    {"resume", ACTION_RESUME},
                                    {"run", ACTION_RESUME},
                                    {"terminate", ACTION_TERMINATE},
                                    {"suspend", ACTION_SUSPEND},
                                    {"wait", ACTION_WAIT},
                                    {"release", ACTION_RELEASE},
                                    {"release_parking", ACTION_RELEASE},
                                    {"poll", ACTION_POLL},
                                    {"park", ACTION_PARK},
                                    {"poll_parking", ACTION_POLL_PARKING},
                                    {"mtalimitexceeded", ACTION_REFUSE},
                                    {"mtalimitexceded", ACTION_REFUSE},
                                    {"interrupt_suspended", ACTION_NOTICE},
                                    {"nowait", ACTION_NOTICE},
                                    {"boundedmigration", ACTION_NOTICE},
                                    {"phasemigration", ACTION_NOTICE},
                                    {"fullmigration", ACTION_NOTICE},
                                    {"enforcedmigration", ACTION_NOTICE},
                                    {"read", ACTION_GET},
                                    {"assigned", ACTION_GET},
                                    {"clear_event", ACTION_GET},
                                    {"write", ACTION_PUT},
                                    {"released", ACTION_PUT},
                                    {"set_event", ACTION_PUT},
                                    {"requestsemaphore", ACTION_REQUEST},
                                    {"waiting", ACTION_REQUEST},
                                    {"wait_event", ACTION_REQUEST},
                                    {"used", ACTION_SHARE},
                                    {"lock_used", ACTION_SHARE},
                                    {"unlock_full", ACTION_SHARE},
                                    {"set_frequence", ACTION_SET_FREQUENCY},
                                    {"set_frequency", ACTION_SET_FREQUENCY},
                                    {0}};

/* 0 for a word that is not listed. */
static int meaning_of(const Word *words, Text text) {
    while (words->word && !text_is(text, words->word))
        words++;
    return words->meaning;
}

static void take_scale(Reader *reader, Text unit, uint64_t line) {
    static const Word units[] = {{"ps", 1},      {"ns", 2}, {"us", 3}, {"\u00B5s", 3},
                                 {"\u03BCs", 3}, {"ms", 4}, {"s", 5},  {0}};
    static const int64_t multipliers[] = {0, 1, 1, 1000, 1000000, 1000000000};
    int index = meaning_of(units, unit);
    int64_t multiplier = multipliers[index], divisor = index == 1 ? 1000 : 1;
    if (reader->error || !unit.size)
        return;
    if (!index)
        error_set(&reader->error,
                  "line %" PRIu64 ": the time scale '%.*s' is not ps, ns, us, ms or s", line,
                  (int)MIN(unit.size, 20), unit.text);
    else if (reader->has_scale && (multiplier != reader->multiplier || divisor != reader->divisor))
        error_set(&reader->error, "line %" PRIu64 ": a second, different time scale", line);
    reader->multiplier = multiplier;
    reader->divisor = divisor;
    reader->has_scale = true;
}

/* A number stands for a type or an entity wherever that could appear. */
static void take_mapping(Reader *reader, NumberTable table, Text row) {
    Text number = text_take_word(&row);
    Model *model = &reader->model;
    if (!number.size || !g_ascii_isdigit(number.text[0]) || !row.size)
        return;
    if (table == TABLE_TYPES) {
        name_map_set(&reader->types, number,
                     (uint32_t)MAX(meaning_of(type_words, row), TYPE_OTHER));
    } else if (table == TABLE_ENTITIES) {
        model_entity(model, row);
        name_map_set(&model->names, number, name_map_get(&model->names, row));
    }
}

static void take_header(void *data, Text value, uint64_t line) {
    static const Word headings[] = {{"typeTable", TABLE_TYPES},
                                    {"entityType", TABLE_TYPES},
                                    {"entityTable", TABLE_ENTITIES},
                                    {0}};
    static const Word mappings[] = {
        {"typeMapping", TABLE_TYPES}, {"entityMapping", TABLE_ENTITIES}, {0}};
    Reader *reader = data;
    Catalog *catalog = reader->model.catalog;
    if (!value.size || value.text[0] == ' ')
        return;
    if (value.text[0] == '-') {
        take_mapping(reader, reader->table, text_after(value, 1));
        return;
    }
    Text key = text_take_word(&value);
    reader->table = meaning_of(headings, key);
    take_mapping(reader, meaning_of(mappings, key), value);
    const char *fact = text_is(key, "creator")                                      ? "creator"
                       : text_is(key, "version")                                    ? "BTF version"
                       : text_is(key, "creationDate") || text_is(key, "createDate") ? "recorded"
                                                                                    : NULL;
    if (fact && value.size)
        catalog_set_fact(catalog, fact, catalog_text(catalog, value.text, (gssize)value.size));
    reader->model.is_own |= text_is(key, "creator") && text_starts(value, BTF_OWN_CREATOR);
    reader->is_start_lost |= text_is(key, "ringOverflow") && text_is(value, "true");
    if (text_is(key, "timeScale"))
        take_scale(reader, value, line);
    else if ((text_is(key, "truncated") || text_is(key, "taskTableOverflow")) &&
             text_is(value, "true"))
        catalog_damage(catalog, "line %" PRIu64 ": the recorder left part of the trace out (%.*s)",
                       line, (int)key.size, key.text);
}

static TargetType type_of(Reader *reader, const Line *line) {
    Text word = line->columns[COLUMN_TYPE];
    uint32_t type = name_map_get(&reader->types, word);
    if (G_LIKELY(type))
        return type;
    if (!(type = (uint32_t)meaning_of(type_words, word)))
        catalog_warn(reader->model.catalog,
                     "line %" PRIu64 ": events of type '%.*s' are not understood", line->number,
                     (int)MIN(word.size, 20), word.text);
    name_map_set(&reader->types, word, MAX(type, TYPE_OTHER));
    return MAX(type, TYPE_OTHER);
}

static uint32_t action_of(Reader *reader, Text word) {
    uint32_t action = name_map_get(&reader->actions, word);
    if (G_LIKELY(action))
        return action;
    g_autofree char *name = g_ascii_strdown(word.text, (gssize)word.size);
    action = catalog_label(reader->model.catalog, name, -1) << ACTION_BITS |
             (uint32_t)meaning_of(action_words, word);
    name_map_set(&reader->actions, word, action);
    return action;
}

static void take_line(Reader *reader, const Line *line) {
    Model *model = &reader->model;
    if (G_UNLIKELY(line->time > reader->time_limit || line->time < -reader->time_limit)) {
        catalog_damage(model->catalog, "line %" PRIu64 ": the time is beyond 73 years",
                       line->number);
        return;
    }
    int64_t time = reader->divisor > 1 ? line->time / 1000 : line->time * reader->multiplier;
    if (time > model->now) {
        model_settle(model);
        model->now = time;
    }
    uint32_t action = action_of(reader, line->columns[COLUMN_ACTION]);
    Record record = {.type = type_of(reader, line),
                     .action = action & ((1U << ACTION_BITS) - 1),
                     .action_label = action >> ACTION_BITS,
                     .instance = line->columns[COLUMN_INSTANCE],
                     .note = line->columns[COLUMN_NOTE]};
    if (G_UNLIKELY(!record.action && record.type >= TYPE_TASK && record.type <= TYPE_RUNNABLE))
        catalog_warn(model->catalog, "line %" PRIu64 ": the event '%s' is not understood",
                     line->number, model->catalog->labels[record.action_label].name);
    record.source = model_entity(model, line->columns[COLUMN_SOURCE]);
    record.target = model_entity(model, line->columns[COLUMN_TARGET]);
    if (G_UNLIKELY(reader->is_start_lost))
        model_lose(model, model_core_near(model, &record), LOSS_NOT_KEPT, 0);
    reader->is_start_lost = false;
    model_take(model, &record);
}

static size_t reader_next(Source *source, Event **events) {
    Reader *reader = (Reader *)source;
    Model *model = &reader->model;
    batch_empty(&model->batch);
    Line line;
    while (model->batch.count < BATCH_EVENTS && lines_next(&reader->lines, model->catalog, &line))
        take_line(reader, &line);
    if (!model->batch.count)
        model_settle(model);
    source->progress = lines_progress(&reader->lines);
    *events = model->batch.events;
    return model->batch.count;
}

static void reader_close(Source *source) {
    Reader *reader = (Reader *)source;
    lines_clear(&reader->lines);
    model_clear(&reader->model);
    name_map_clear(&reader->types);
    name_map_clear(&reader->actions);
    g_bytes_unref(reader->text);
    g_free(reader);
}

/* The header says 2.2.0 like any other, but the names give it away. */
static bool is_freertos(Lines lines) {
    g_autoptr(GRegex) pattern = g_regex_new("^(\\[\\d+/\\d+\\]|\\(\\d+\\))", G_REGEX_RAW, 0, NULL);
    Line line;
    for (int i = 0; i < LINES_TO_FIND_DIALECT && lines_next(&lines, NULL, &line); i++) {
        Text target = line.columns[COLUMN_TARGET];
        if (!text_is(line.columns[COLUMN_TYPE], "T"))
            continue;
        if (text_is(line.columns[COLUMN_ACTION], "start"))
            return false;
        if (g_regex_match_full(pattern, target.text, (gssize)target.size, 0, 0, NULL, NULL))
            return true;
    }
    return false;
}

static void refuse_if_empty(Reader *reader) {
    Lines lines = reader->lines;
    Line line;
    if (reader->error || lines_next(&lines, NULL, &line))
        return;
    g_autoptr(Catalog) notes = catalog_new();
    lines = reader->lines;
    lines_next(&lines, notes, &line);
    if (notes->problems->len)
        error_set(&reader->error, "no line is a BTF event of 7 columns; %s",
                  (const char *)notes->problems->pdata[0]);
}

static Source *open_file(Input *input, Catalog *catalog, const ReadOptions *options,
                         GError **error) {
    (void)options;
    GBytes *text = text_of_input(input, error);
    if (!text)
        return NULL;
    Reader *reader = g_new(Reader, 1);
    *reader = (Reader){.source = {.next = reader_next, .close = reader_close},
                       .text = text,
                       .lines = lines_of(text),
                       .multiplier = 1,
                       .divisor = 1};
    model_init(&reader->model, catalog);
    lines_survey(&reader->lines, input, take_header, reader);
    refuse_if_empty(reader);
    if (reader->error) {
        g_propagate_error(error, reader->error);
        reader_close(&reader->source);
        return NULL;
    }
    if (!reader->has_scale)
        catalog_warn(catalog, "line 1: there is no #timeScale, so times are taken as ns");
    reader->time_limit = TIME_LIMIT / reader->multiplier;
    reader->model.is_freertos = !reader->model.is_own && is_freertos(reader->lines);
    return &reader->source;
}

static bool recognise(const uint8_t *head, size_t size) {
    g_autoptr(GBytes) text = text_of_bytes(head, size, NULL);
    if (!text)
        return false;
    Lines lines = lines_of(text);
    Line line;
    if (text_starts(text_trim((Text){lines.at, (size_t)(lines.end - lines.at)}), "#version"))
        return true;
    for (int i = 0; i < LINES_TO_RECOGNISE && lines_next(&lines, NULL, &line); i++)
        if (meaning_of(type_words, line.columns[COLUMN_TYPE]))
            return true;
    return false;
}

const ReadFormat btf_format = {
    .name = "btf", .title = "BTF", .recognise = recognise, .open = open_file};
