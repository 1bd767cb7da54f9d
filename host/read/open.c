#include "read/open.h"

#include "base/error.h"
#include "base/units.h"
#include "read/native/image.h"
#include "read/part.h"

#include <elf.h>
#include <string.h>

typedef struct {
    GPtrArray *inputs;
    GArray *parts;
    const ReadOptions *options;
} Files;

static const ReadFormat *find_format(const Input *input, const ReadOptions *options,
                                     GError **error) {
    const char *name = options->format;
    if (!input->size) {
        error_set(error, "%s", input->damage ? input->damage : "byte 0: the file is empty");
        return NULL;
    }
    g_autofree uint8_t *head = g_malloc(FORMAT_HEAD_SIZE);
    size_t size = input_read(input, 0, head, FORMAT_HEAD_SIZE);
    g_autoptr(GString) names = g_string_new(NULL);
    for (const ReadFormat *const *format = read_formats; *format; format++) {
        if (name ? g_ascii_strcasecmp(name, (*format)->name) == 0
                 : (*format)->recognise && (*format)->recognise(head, size))
            return *format;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*format)->name);
    }
    if (!name && size >= SELFMAG && !memcmp(head, ELFMAG, SELFMAG)) {
        error_set(error, "byte 0: this is an ELF file; give it after --elf, beside the trace");
        return NULL;
    }
    if (!name && options->elf) /* a dump of all RAM can hold the buffer far beyond its head */
        return &ram_image_format;
    if (name)
        error_set(error, "unknown format '%s'; --from takes %s", name, names->str);
    else
        error_set(error,
                  "byte 0: not a trace in any known format; if it is one, name its format "
                  "with --from (%s). Of the exports, Perfetto, CSV, SQLite and folded stacks "
                  "cannot be read back",
                  names->str);
    return NULL;
}

static Part *part_at(const Files *files, guint index) {
    return &g_array_index(files->parts, Part, index);
}

static bool add_file(Files *files, const char *path, GError **error) {
    Input *input = input_open(path, error);
    if (!input)
        return false;
    g_ptr_array_add(files->inputs, input);
    const ReadFormat *format = find_format(input, files->options, error);
    if (!format) {
        g_prefix_error(error, "%s: ", input->name);
        return false;
    }
    for (guint i = 0; i < files->parts->len && format->belong_together; i++) {
        Part *part = part_at(files, i);
        if (part->format == format && format->belong_together(part->inputs->pdata[0], input)) {
            g_ptr_array_add(part->inputs, input);
            return true;
        }
    }
    Part part = {.format = format, .inputs = g_ptr_array_new(), .index = files->parts->len};
    g_ptr_array_add(part.inputs, input);
    g_array_append_val(files->parts, part);
    return true;
}

/* By the path as it was given, or else by its last part. */
static Part *part_named(const Files *files, const char *name) {
    Part *found = NULL;
    guint matches = 0;
    for (guint i = 0; i < files->parts->len; i++) {
        g_autofree char *base = g_path_get_basename(part_file(part_at(files, i)));
        if (strcmp(name, part_file(part_at(files, i))) == 0)
            return part_at(files, i);
        if (strcmp(name, base) == 0 && !matches++)
            found = part_at(files, i);
    }
    return matches == 1 ? found : NULL;
}

static bool take_offset(Files *files, const char *text, GError **error) {
    const char *equals = strrchr(text, '=');
    g_autofree char *name = equals ? g_strndup(text, (size_t)(equals - text)) : NULL;
    Part *part = name ? part_named(files, name) : NULL;
    if (!part)
        return error_set(error, "--offset %s: expected FILE=TIME, where FILE is one of the traces",
                         text);
    const char *time = equals + 1 + (equals[1] == '-' || equals[1] == '+');
    if (!units_parse_time(time, &part->alignment.offset, error)) {
        g_prefix_error(error, "--offset: ");
        return false;
    }
    part->alignment.offset = MIN(part->alignment.offset, TIME_LIMIT) * (equals[1] == '-' ? -1 : 1);
    return true;
}

static void clear_marks(void *marks) {
    g_array_unref(((SyncMarks *)marks)->points);
}

static bool fit_clocks(Files *files, GError **error) {
    guint count = files->parts->len;
    if (count < 2 || files->options->offsets)
        return error_set(error, "--sync needs two traces or more, and no --offset");
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(SyncMarks));
    g_array_set_clear_func(all, clear_marks);
    for (guint i = 0; i < count; i++) {
        g_autoptr(Catalog) catalog = catalog_new();
        Source *source = part_open(part_at(files, i), false, catalog, files->options, error);
        if (!source)
            return false;
        SyncMarks marks =
            sync_marks_find(part_file(part_at(files, i)), source, catalog, files->options->sync);
        g_array_append_val(all, marks);
        source->close(source);
    }
    g_autofree Alignment *alignments = g_new0(Alignment, count);
    if (!alignments_fit(&g_array_index(all, SyncMarks, 0), count, files->options->sync, alignments,
                        error))
        return false;
    for (guint i = 1; i < count; i++) {
        part_at(files, i)->alignment = alignments[i];
        part_at(files, i)->is_fitted = true;
    }
    return true;
}

static Source *open_files(void *data, Catalog *catalog, GError **error) {
    const Files *files = data;
    guint count = files->parts->len;
    g_autofree Source **sources = g_new(Source *, count);
    for (guint i = 0; i < count; i++) {
        sources[i] = part_open(part_at(files, i), count > 1, catalog, files->options, error);
        if (!sources[i]) {
            while (i--)
                sources[i]->close(sources[i]);
            return NULL;
        }
    }
    return source_merge(sources, count);
}

static void free_files(void *data) {
    Files *files = data;
    for (guint i = 0; i < files->parts->len; i++)
        g_ptr_array_unref(part_at(files, i)->inputs);
    g_array_unref(files->parts);
    g_ptr_array_unref(files->inputs);
    g_free(files);
}

Trace *trace_open(const char *const *paths, const ReadOptions *options, GError **error) {
    static const ReadOptions no_options;
    Files *files = g_new(Files, 1);
    *files = (Files){g_ptr_array_new_with_free_func((GDestroyNotify)input_free),
                     g_array_new(false, false, sizeof(Part)), options ? options : &no_options};
    bool is_ready = true;
    for (; is_ready && *paths; paths++)
        is_ready = add_file(files, *paths, error);
    for (char **offset = files->options->offsets; is_ready && offset && *offset; offset++)
        is_ready = take_offset(files, *offset, error);
    if (is_ready && (!files->options->sync || fit_clocks(files, error)))
        return trace_new((TraceOrigin){open_files, free_files, files}, error);
    free_files(files);
    return NULL;
}
