#include "serve/store.h"

#include "read/tks/layout.h"
#include "read/tks/tks.h"
#include "write/tks.h"

#include <glib/gstdio.h>

static Input *open_if_tks(const char *path) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || g_str_equal(path, "-"))
        return NULL;
    g_autoptr(Input) input = input_open(path, NULL);
    uint8_t head[sizeof(FileHeader)];
    bool is_tks = input && !input->damage &&
                  tks_format.recognise(head, input_read(input, 0, head, sizeof head));
    return is_tks ? g_steal_pointer(&input) : NULL;
}

static bool write_copy(Trace *trace, const char *path, GError **error) {
    g_autoptr(Output) output = output_open(path, error);
    if (!output)
        return false;
    g_autoptr(TksWriter) writer = tks_writer_new(output, trace->catalog);
    const Event *events = NULL;
    for (size_t count; !output->error && (count = trace_next(trace, &events));)
        tks_writer_write(writer, events, count);
    tks_writer_finish(writer);
    return output_commit(output, error);
}

static Input *open_copy(Trace *trace, GError **error) {
    g_autofree char *folder = g_dir_make_tmp("tickscope-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *path = g_build_filename(folder, "copy.tks", NULL);
    Input *input = write_copy(trace, path, error) ? input_open(path, error) : NULL;
    g_unlink(path);
    g_rmdir(folder);
    return input;
}

Store *store_new(Trace *trace, char *const *paths, bool is_whole, GError **error) {
    Input *input = is_whole && !paths[1] ? open_if_tks(paths[0]) : NULL;
    if (!input && !(input = open_copy(trace, error)))
        return NULL;
    g_autofree char *name = g_filename_display_basename(paths[0]);
    guint others = g_strv_length((char **)paths) - 1;
    Store store = {input,
                   others ? g_strdup_printf("%s and %u more", name, others)
                          : g_strdup(g_str_equal(name, "-") ? "standard input" : name),
                   g_strdup(catalog_fact(trace->catalog, "format"))};
    return g_memdup2(&store, sizeof store);
}

void store_free(Store *store) {
    if (!store)
        return;
    input_free(store->input);
    g_free(store->title);
    g_free(store->format);
    g_free(store);
}

typedef struct {
    Input so_far;
    const char *format;
} Opening;

static Source *open_source(void *data, Catalog *catalog, GError **error) {
    Opening *opening = data;
    catalog_set_fact(catalog, "format", opening->format);
    return tks_format.open(&opening->so_far, catalog, &(ReadOptions){0}, error);
}

Trace *store_open(const Store *store, GError **error) {
    Opening opening = {*store->input, store->format};
    return trace_new((TraceOrigin){open_source, g_free, g_memdup2(&opening, sizeof opening)},
                     error);
}

bool store_grow(const Store *store) {
    struct stat status;
    if (fstat(store->input->descriptor, &status) != 0 ||
        (uint64_t)status.st_size <= store->input->size)
        return false;
    store->input->size = (uint64_t)status.st_size;
    return true;
}

bool store_has_events(const Store *store) {
    g_autoptr(Trace) trace = store_open(store, NULL);
    const Event *events = NULL;
    return trace && trace_next(trace, &events);
}
