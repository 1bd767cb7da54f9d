#include "read/open.h"

#include "base/error.h"

#include <string.h>

enum {
    BATCHES_PER_TRIM = 64
};

typedef struct {
    GPtrArray *inputs;
    const ReadOptions *options;
} Files;

/* Keeps the memory that a mapped file takes from growing with its size. */
typedef struct {
    Source source;
    Source *reader;
    const Input *input;
    uint64_t batches;
} FileSource;

static size_t file_next(Source *source, Event **events) {
    FileSource *file = (FileSource *)source;
    if (++file->batches % BATCHES_PER_TRIM == 0)
        input_trim(file->input);
    size_t count = file->reader->next(file->reader, events);
    source->progress = file->reader->progress;
    return count;
}

static void file_seek(Source *source, int64_t time) {
    Source *reader = ((FileSource *)source)->reader;
    reader->seek(reader, time);
}

static void file_close(Source *source) {
    Source *reader = ((FileSource *)source)->reader;
    reader->close(reader);
    g_free(source);
}

static const ReadFormat *find_format(const Input *input, const char *name, GError **error) {
    g_autofree uint8_t *head = g_malloc(FORMAT_HEAD_SIZE);
    size_t size = input_read(input, 0, head, FORMAT_HEAD_SIZE);
    g_autoptr(GString) names = g_string_new(NULL);
    for (const ReadFormat *const *format = read_formats; *format; format++) {
        if (name ? g_ascii_strcasecmp(name, (*format)->name) == 0
                 : (*format)->recognise && (*format)->recognise(head, size))
            return *format;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*format)->name);
    }
    if (name)
        error_set(error, "unknown format '%s'; --from takes %s", name, names->str);
    else
        error_set(error,
                  "byte 0: not a trace in any known format; if it is one, name its format "
                  "with --from (%s)",
                  names->str);
    return NULL;
}

static Source *open_file(Input *input, Catalog *catalog, const ReadOptions *options,
                         GError **error) {
    if (!input->size) {
        error_set(error, "%s", input->damage ? input->damage : "byte 0: the file is empty");
        return NULL;
    }
    const ReadFormat *format = find_format(input, options->format, error);
    if (!format)
        return NULL;
    catalog_set_fact(catalog, "format", format->title);
    if (input->damage)
        catalog_damage(catalog, "%s", input->damage);
    Source *reader = format->open(input, catalog, options, error);
    if (!reader)
        return NULL;
    FileSource *file = g_new(FileSource, 1);
    *file = (FileSource){
        .source = {.next = file_next, .seek = reader->seek ? file_seek : NULL, .close = file_close},
        .reader = reader,
        .input = input};
    return &file->source;
}

static Source *open_files(void *data, Catalog *catalog, GError **error) {
    const Files *files = data;
    g_autofree Source **sources = g_new(Source *, files->inputs->len);
    for (guint i = 0; i < files->inputs->len; i++) {
        Input *input = files->inputs->pdata[i];
        sources[i] = open_file(input, catalog, files->options, error);
        if (!sources[i]) {
            g_prefix_error(error, "%s: ", input->name);
            while (i--)
                sources[i]->close(sources[i]);
            return NULL;
        }
    }
    return source_merge(sources, files->inputs->len);
}

static void free_files(void *data) {
    g_ptr_array_unref(((Files *)data)->inputs);
    g_free(data);
}

Trace *trace_open(const char *const *paths, const ReadOptions *options, GError **error) {
    static const ReadOptions no_options;
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    for (; *paths; paths++) {
        Input *input = input_open(*paths, error);
        if (!input)
            return NULL;
        g_ptr_array_add(inputs, input);
    }
    Files files = {g_steal_pointer(&inputs), options ? options : &no_options};
    return trace_new((TraceOrigin){open_files, free_files, g_memdup2(&files, sizeof files)}, error);
}
