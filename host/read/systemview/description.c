/* Published description files hold typos, repeated ids and unknown keywords, so whatever is not
 * understood is passed over. */
#include "read/systemview/description.h"

#include "base/error.h"
#include "read/systemview/protocol.h"
#include "read/text_input.h"

#include <string.h>

static void clear_parameter(void *data) {
    Parameter *parameter = data;
    g_free(parameter->key);
    if (parameter->values)
        g_hash_table_unref(parameter->values);
}

static void free_parameter(void *parameter) {
    clear_parameter(parameter);
    g_free(parameter);
}

static void free_call(void *data) {
    CallType *call = data;
    if (!call)
        return;
    g_free(call->name);
    g_array_unref(call->parameters);
    g_array_unref(call->results);
    g_free(call);
}

static GHashTable *new_value_names(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

Description *description_new(void) {
    Description *description = g_new(Description, 1);
    *description = (Description){
        .calls = g_ptr_array_new_with_free_func(free_call),
        .types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_parameter),
        .states = new_value_names()};
    return description;
}

void description_free(Description *description) {
    g_ptr_array_unref(description->calls);
    g_hash_table_unref(description->types);
    g_hash_table_unref(description->states);
    g_free(description);
}

static bool is_word(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

/* The word before "=%", or else a made-up one. */
static char *key_before(const char *start, const char *percent, guint position) {
    const char *end = percent > start && percent[-1] == '=' ? percent - 1 : start;
    const char *at = end;
    while (at > start && is_word(at[-1]))
        at--;
    return at < end ? g_strndup(at, (size_t)(end - at)) : g_strdup_printf("arg%u", position);
}

static GArray *parse_parameters(const Description *description, const char *text) {
    GArray *parameters = g_array_new(false, false, sizeof(Parameter));
    g_array_set_clear_func(parameters, clear_parameter);
    for (const char *at = text; (at = strchr(at, '%'));) {
        const char *percent = at++;
        while (is_word(*at))
            at++;
        if (at == percent + 1) {
            at += *at == '%';
            continue;
        }
        g_autofree char *word = g_strndup(percent + 1, (size_t)(at - percent - 1));
        const Parameter *type = g_hash_table_lookup(description->types, word);
        Parameter parameter = {key_before(text, percent, parameters->len),
                               type ? type->letter : word[strspn(word, "0123456789l")],
                               type ? g_hash_table_ref(type->values) : NULL};
        g_array_append_val(parameters, parameter);
    }
    return parameters;
}

void description_add_call(Description *description, uint32_t id, const char *name,
                          const char *parameters) {
    if (id < SYSVIEW_FIRST_CALL || id >= SYSVIEW_ID_LIMIT || description_call(description, id))
        return;
    g_auto(GStrv) halves = g_strsplit(parameters, "|", 2);
    CallType *call = g_new(CallType, 1);
    *call = (CallType){.name = g_strdup(name),
                       .parameters = parse_parameters(description, halves[0] ? halves[0] : ""),
                       .results =
                           parse_parameters(description, halves[0] && halves[1] ? halves[1] : "")};
    description_find_role(call, false);
    if (id >= description->calls->len)
        g_ptr_array_set_size(description->calls, (gint)id + 1);
    description->calls->pdata[id] = call;
}

/* Ends the first word, and returns what follows it. */
static char *split_word(char *text) {
    char *rest = text + strcspn(text, " \t");
    if (*rest)
        *rest++ = 0;
    return rest + strspn(rest, " \t");
}

/* "NUMBER name parameters" */
static bool parse_call(Description *description, char *line, uint32_t first_id) {
    char *name = split_word(line);
    guint64 id = 0;
    if (!*name || !g_ascii_string_to_unsigned(line, 10, 0, SYSVIEW_ID_LIMIT, &id, NULL))
        return false;
    const char *parameters = split_word(name);
    description_add_call(description, first_id + (uint32_t)id, name, parameters);
    return true;
}

/* Items such as "-1=EPERM" between separators. */
static void parse_value_names(GHashTable *names, const char *text, const char *separators) {
    g_auto(GStrv) items = g_strsplit_set(text, separators, -1);
    for (char **item = items; *item; item++) {
        char *end = NULL;
        uint32_t number = (uint32_t)g_ascii_strtoll(g_strstrip(*item), &end, 0);
        if (end > *item && *end == '=')
            g_hash_table_insert(names, GUINT_TO_POINTER(number), g_strdup(end + 1));
    }
}

static void parse_type(Description *description, char *name) {
    const char *values = split_word(name);
    const char *fallback = strchr(values, '%');
    Parameter *type = g_new(Parameter, 1);
    *type = (Parameter){.letter = fallback ? fallback[1] : 'u', .values = new_value_names()};
    parse_value_names(type->values, values, " \t");
    g_hash_table_insert(description->types, g_strdup(name), type);
}

static bool parse_line(Description *description, char *line) {
    if (g_ascii_isdigit(*line))
        return parse_call(description, line, 0);
    char *rest = split_word(line);
    if (g_ascii_strcasecmp(line, "NamedType") == 0) {
        parse_type(description, rest);
    } else if (g_ascii_strcasecmp(line, "TaskState") == 0) {
        parse_value_names(description->states, split_word(rest), ",");
        description->state_mask = (uint32_t)g_ascii_strtoull(rest, NULL, 16);
    } else if (g_ascii_strcasecmp(line, "Option") == 0) {
        description->low_priority_first |= g_ascii_strcasecmp(rest, "ReversePriority") == 0;
    } else {
        return false;
    }
    return true;
}

bool description_load(Description *description, const char *path, GError **error) {
    g_autofree char *text = text_of_file(path, error);
    if (!text)
        return false;
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    bool is_understood = false;
    for (char **line = lines; *line; line++)
        is_understood |= parse_line(description, g_strstrip(*line));
    return is_understood ||
           error_set(
               error,
               "%s is not a SystemView description: it has no line like '35 vTaskDelay ticks=%%u'",
               path);
}

void description_add_module(Description *description, uint32_t first_id, const char *text) {
    if (strstr(text, "SystemView Heap Tracing Module")) {
        description_add_call(description, first_id, "esp_sysview_heap_trace_alloc", "");
        description_add_call(description, first_id + 1, "esp_sysview_heap_trace_free", "");
    } else if (g_str_has_prefix(text, "M=ESP_FunctionTrace")) {
        description_add_call(description, first_id, "esp_function_enter", "");
        description_add_call(description, first_id + 1, "esp_function_exit", "");
    }
    /* Parameters hold commas too, so an event starts only at a comma that a number follows. */
    g_auto(GStrv) items = g_regex_split_simple(",\\s*(?=\\d+\\s)", text, 0, 0);
    for (char **item = items; item && *item; item++)
        parse_call(description, g_strstrip(*item), first_id);
}
