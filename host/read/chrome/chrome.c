/* The file is parsed once, on opening. Its events may be in any order, so they go through the
 * sorter, and nesting.c then gives the slices their ends. */
#include "read/chrome/chrome.h"

#include "read/chrome/microseconds.h"
#include "read/chrome/nesting.h"
#include "read/chrome/own.h"
#include "read/chrome/profile.h"
#include "read/chrome/stacks.h"

enum {
    SMALLEST_EVENT_SIZE = sizeof "{\"ph\":\"E\"}"
};

typedef struct {
    Event *event;
    uint32_t run;
} Begun;

typedef struct {
    Catalog *catalog;
    Sorter *sorter;
    Threads threads;
    Stacks *stacks;
    NameMap names, categories; /* -> plain label */
    IdMap sites;               /* both of those -> label */
    IdMap counter_owners;      /* label -> the first process to use it */
    GHashTable *profiles;      /* key -> Profile */
    GString *scratch;
    int64_t start;
    Id first_lane;
    bool is_own;
} Reader;

static Id plain_label(Reader *reader, NameMap *map, Text text) {
    text = text.size ? text : text_from("");
    Id label = name_map_get(map, text);
    if (G_UNLIKELY(!label)) {
        label = catalog_label(reader->catalog, text.text, (gssize)strnlen(text.text, text.size));
        name_map_set(map, text, label);
    }
    return label;
}

static Id label_of(Reader *reader, const Element *element) {
    Id name = plain_label(reader, &reader->names, element->members[MEMBER_NAME]);
    if (!element->members[MEMBER_CATEGORY].size)
        return name;
    Id category = plain_label(reader, &reader->categories, element->members[MEMBER_CATEGORY]);
    Id label = id_map_get(&reader->sites, (uint64_t)name << 32 | category);
    if (G_UNLIKELY(!label)) {
        const Label *labels = reader->catalog->labels;
        label = catalog_site(reader->catalog,
                             (Label){.name = labels[name].name, .category = labels[category].name});
        id_map_set(&reader->sites, (uint64_t)name << 32 | category, label);
    }
    return label;
}

static uint64_t hash_member(uint64_t hash, const Element *element, Member member) {
    NameSlot key = name_key(element->members[member]);
    return name_mix(hash, name_hash(&key));
}

/* The same in every file, so that flows join across files. */
static int64_t key_of(const Element *element, bool is_by_name) {
    bool is_local = element->members[MEMBER_LOCAL_ID].size;
    uint64_t hash = hash_member(0, element, is_local ? MEMBER_LOCAL_ID : MEMBER_ID);
    hash = hash_member(hash_member(hash, element, MEMBER_CATEGORY), element, MEMBER_ID_SCOPE);
    hash = is_local ? hash_member(hash, element, MEMBER_PROCESS) : hash;
    return (int64_t)((is_by_name ? hash_member(hash, element, MEMBER_NAME) : hash) >> 1);
}

static void add_bound_flow(Reader *reader, const Element *element, Event event) {
    bool is_in = text_is(element->members[MEMBER_FLOW_IN], "true");
    bool is_out = text_is(element->members[MEMBER_FLOW_OUT], "true");
    event.kind = EVENT_FLOW;
    event.value = (int64_t)(hash_member(0, element, MEMBER_BIND_ID) >> 1);
    event.detail = !is_in ? FLOW_BEGIN : is_out ? FLOW_STEP : FLOW_END;
    event.flags = EVENT_DERIVED;
    event.args = NULL;
    if (is_in || is_out)
        sorter_add(reader->sorter, &event);
}

static void add_slice(Reader *reader, const Element *element, ChromeThread *thread, Event event,
                      SliceForm form) {
    int64_t duration = 0;
    event.kind = EVENT_SPAN_BEGIN;
    event.detail = form;
    event.value = INT64_MAX;
    if (form == SLICE_COMPLETE) {
        if (!microseconds_to_ns(element->members[MEMBER_DURATION], &duration) || duration < 0) {
            parser_complain(element, "an X event needs a \"dur\" of 0 or more");
            sorter_add(reader->sorter, &(Event){event.time, .id = event.id, .lane = event.lane});
            return;
        }
        event.value = MIN(event.time + duration, TIME_LIMIT);
    }
    Event *added = sorter_add(reader->sorter, &event);
    if (form == SLICE_BEGUN) {
        if (!thread->begun)
            thread->begun = g_array_new(false, false, sizeof(Begun));
        Begun begun = {added, sorter_runs(reader->sorter)};
        g_array_append_val(thread->begun, begun);
    }
    if (element->members[MEMBER_BIND_ID].size)
        add_bound_flow(reader, element, event);
}

static void note_end(const Reader *reader, ChromeThread *thread, int64_t time) {
    if (!thread->begun || !thread->begun->len)
        return;
    Begun begun = g_array_index(thread->begun, Begun, thread->begun->len - 1);
    thread->begun->len--;
    if (begun.run == sorter_runs(reader->sorter))
        begun.event->value = time;
}

/* Counters belong to processes, so a second process with the same one gets its id added. */
static Id series_label(Reader *reader, const Element *element, const ChromeThread *thread,
                       const char *series) {
    GString *name = g_string_truncate(reader->scratch, 0);
    Text title = element->members[MEMBER_NAME], id = element->members[MEMBER_ID];
    if (title.size)
        g_string_append_len(name, title.text, (gssize)strnlen(title.text, title.size));
    if (id.size)
        g_string_append_printf(name, "[%.*s]", (int)MIN(id.size, 256), id.text);
    if (strcmp(series, "value") != 0 && !text_is(title, series))
        g_string_append(g_string_append_c(name, ' '), series);
    Id label = plain_label(reader, &reader->names, (Text){name->str, name->len});
    uint32_t owner = id_map_get(&reader->counter_owners, label);
    if (!owner)
        id_map_set(&reader->counter_owners, label, owner = thread->process);
    if (owner == thread->process)
        return label;
    g_string_append_printf(name, " (%s)", threads_process_id(&reader->threads, thread));
    return plain_label(reader, &reader->names, (Text){name->str, name->len});
}

static bool unquote_number(Arg *arg) {
    const char *text = arg->text;
    arg->type = g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &arg->value, NULL)
                    ? ARG_INT
                    : ARG_REAL;
    return arg->type == ARG_INT || text_to_real(text_trim(text_from(text)), &arg->real);
}

static void add_counters(Reader *reader, const Element *element, const ChromeThread *thread,
                         Event event) {
    Arg arg;
    event.args = NULL;
    for (ArgCursor at = args_first(element->args); args_next(&at, &arg);) {
        if (arg.type == ARG_TEXT && !unquote_number(&arg))
            continue;
        event.kind = arg.type == ARG_REAL ? EVENT_GAUGE : EVENT_COUNTER;
        event.value = arg.value;
        event.id = series_label(reader, element, thread, arg.key);
        sorter_add(reader->sorter, &event);
        event.flags = EVENT_DERIVED;
    }
    if (!event.flags)
        sorter_add(reader->sorter, &event);
}

static void free_profile(void *profile) {
    id_map_clear(&((Profile *)profile)->calls);
    g_free(profile);
}

static void add_sample(Reader *reader, const Element *element, ChromeThread *thread, Event event) {
    void *key =
        GSIZE_TO_POINTER(hash_member((uint64_t)key_of(element, false), element, MEMBER_PROCESS));
    Profile *profile = g_hash_table_lookup(reader->profiles, key);
    Arg start;
    if (text_is(element->members[MEMBER_NAME], "Profile")) {
        bool has_start = args_find(element->args, "data.startTime", &start) &&
                         start.type == ARG_INT && start.value >= 0 &&
                         start.value < TIME_LIMIT / 1000;
        Profile added = {.lane = event.lane,
                         .start = event.time,
                         .time = has_start ? start.value * 1000 : event.time};
        g_hash_table_insert(reader->profiles, key, g_memdup2(&added, sizeof added));
    } else if (text_is(element->members[MEMBER_NAME], "ProfileChunk")) {
        if (profile)
            profile_add_chunk(profile, element->args, reader->catalog, reader->sorter);
        event.args = NULL;
    } else if (element->members[MEMBER_FRAME].size) {
        stacks_add_sample(reader->stacks, element, event.time, event.id, thread);
        return;
    } else {
        event.kind = EVENT_SAMPLE;
        event.id = catalog_call(reader->catalog, event.id, 0);
    }
    sorter_add(reader->sorter, &event);
}

static void add_timed(Reader *reader, const Element *element, char phase, ChromeThread *thread,
                      Event event) {
    switch (phase) {
    case 'B':
    case 'X':
        add_slice(reader, element, thread, event, phase == 'X' ? SLICE_COMPLETE : SLICE_BEGUN);
        return;
    case 'C':
        add_counters(reader, element, thread, event);
        return;
    case 'P':
        add_sample(reader, element, thread, event);
        return;
    case 'i':
    case 'I':
    case 'R':
    case 'n':
    case 'T':
    case 'p':
        event.kind = EVENT_INSTANT;
        event.detail = text_is(element->members[MEMBER_INSTANT_SCOPE], "g") ||
                               text_is(element->members[MEMBER_INSTANT_SCOPE], "p")
                           ? INSTANT_GLOBAL
                           : INSTANT_CONTEXT;
        break;
    case 'E':
        note_end(reader, thread, event.time);
        event.kind = EVENT_SPAN_END;
        break;
    case 'b':
    case 'S':
    case 'e':
    case 'F':
        event.kind = phase == 'b' || phase == 'S' ? EVENT_ASYNC_BEGIN : EVENT_ASYNC_END;
        event.value = key_of(element, g_ascii_isupper(phase));
        event.id = element->members[MEMBER_NAME].size || phase != 'e' ? event.id : 0;
        break;
    case 's':
    case 't':
    case 'f':
        event.kind = EVENT_FLOW;
        event.value = key_of(element, true);
        event.detail = phase == 's' ? FLOW_BEGIN : phase == 't' ? FLOW_STEP : FLOW_END;
        break;
    default:
        if (!strchr("NODvVc()", phase))
            parser_complain(element, "an event of unknown phase (letter case matters)");
    }
    sorter_add(reader->sorter, &event);
}

static void take_metadata(Reader *reader, const Element *element, ChromeThread *thread) {
    Arg name;
    thread->is_gpu |= reader->is_own && args_find(element->args, CHROME_GPU_KEY, &name);
    if (!args_find(element->args, "name", &name) || name.type != ARG_TEXT)
        return;
    if (text_is(element->members[MEMBER_NAME], "thread_name"))
        thread->name = catalog_text(reader->catalog, name.text, -1);
    else if (text_is(element->members[MEMBER_NAME], "process_name"))
        threads_name_process(&reader->threads, thread, name.text);
    else if (text_is(element->members[MEMBER_NAME], "version"))
        reader->is_own |= g_str_has_prefix(name.text, "tickscope ");
}

#define NO_TIME "an event needs a \"ts\" in microseconds, within 73 years"

static void take_event(Reader *reader, const Element *element) {
    const Text *members = element->members;
    Text letters = text_trim(members[MEMBER_PHASE]);
    char phase = letters.size ? letters.text[0] : '?';
    ChromeThread *thread =
        threads_find(&reader->threads, members[MEMBER_PROCESS], members[MEMBER_THREAD]);
    Event event = {.args = element->args};
    if (phase == 'M' || !microseconds_to_ns(members[MEMBER_TIME], &event.time)) {
        if (phase == 'M')
            take_metadata(reader, element, thread);
        else
            parser_complain(element, NO_TIME);
        event.time = TIME_UNSTATED;
        event.id = label_of(reader, element);
        sorter_add(reader->sorter, &event);
        return;
    }
    event.lane = threads_lane(&reader->threads, thread);
    if (event.time < reader->start || !reader->first_lane) {
        reader->start = MIN(reader->start, event.time);
        reader->first_lane = event.lane;
    }
    if (reader->is_own && own_take(reader->catalog, reader->sorter, element, phase, &event))
        return;
    event.id = label_of(reader, element);
    add_timed(reader, element, phase, thread, event);
}

static void take_element(void *data, const Element *element) {
    Reader *reader = data;
    const Text *members = element->members;
    int64_t time = 0;
    if (G_LIKELY(element->section == SECTION_EVENTS))
        take_event(reader, element);
    else if (element->section == SECTION_FRAMES)
        stacks_add_frame(reader->stacks, element, label_of(reader, element));
    else if (!microseconds_to_ns(members[MEMBER_TIME], &time))
        parser_complain(element, NO_TIME);
    else {
        stacks_add_sample(
            reader->stacks, element, time, label_of(reader, element),
            members[MEMBER_PROCESS].size
                ? threads_find(&reader->threads, members[MEMBER_PROCESS], members[MEMBER_THREAD])
                : NULL);
        reader->start = MIN(reader->start, time);
    }
}

static Source *open_file(Input *input, Catalog *catalog, const ReadOptions *options,
                         GError **error) {
    (void)options;
    g_autoptr(GBytes) text = text_of_input(input, error);
    if (!text)
        return NULL;
    Reader reader = {.catalog = catalog,
                     .sorter = sorter_new(g_bytes_get_size(text) / SMALLEST_EVENT_SIZE),
                     .threads = threads_new(catalog),
                     .stacks = stacks_new(catalog),
                     .profiles = g_hash_table_new_full(NULL, NULL, NULL, free_profile),
                     .scratch = g_string_new(NULL),
                     .start = INT64_MAX};
    bool is_parsed = parser_run(text, input, catalog, take_element, &reader, error);
    Id next_lane = catalog->counts[LIST_LANES];
    stacks_finish(reader.stacks, &reader.threads, reader.sorter);
    if (reader.start == INT64_MAX) {
        reader.start = 0;
        threads_lane(&reader.threads,
                     threads_find(&reader.threads, text_from("0"), text_from("0")));
    }
    if (!reader.first_lane)
        reader.first_lane = MIN(next_lane, catalog->counts[LIST_LANES] - 1);
    threads_finish(&reader.threads);
    name_map_clear(&reader.names);
    name_map_clear(&reader.categories);
    id_map_clear(&reader.sites);
    id_map_clear(&reader.counter_owners);
    g_hash_table_unref(reader.profiles);
    g_string_free(reader.scratch, true);
    Source *sorted = sorter_finish(reader.sorter, is_parsed ? error : NULL);
    if (sorted && !is_parsed)
        sorted->close(sorted);
    return sorted && is_parsed ? nesting_new(sorted, catalog, reader.start, reader.first_lane)
                               : NULL;
}

static bool recognise(const uint8_t *head, size_t size) {
    g_autoptr(GBytes) text = text_of_bytes(head, size, NULL);
    return text && parser_recognise(text);
}

const ReadFormat chrome_format = {
    .name = "chrome", .title = "Chrome JSON", .recognise = recognise, .open = open_file};
