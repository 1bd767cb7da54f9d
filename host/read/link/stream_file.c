#include "read/link/stream_file.h"

#include "base/error.h"
#include "read/link/reader.h"

#include <inttypes.h>

typedef struct {
    Source source;
    const Input *input;
    Catalog *catalog;
    LinkReader *reader;
    uint64_t offset;
    bool has_ended, is_unread; /* the batch was filled in opening */
    Batch batch;
} StreamFile;

static bool fill_batch(StreamFile *file, GError **error) {
    uint8_t bytes[FORMAT_HEAD_SIZE];
    while (link_reader_next(file->reader, &file->batch, error)) {
        if (file->batch.count || file->has_ended)
            return true;
        size_t size = input_read(file->input, file->offset, bytes, sizeof bytes);
        link_reader_feed(file->reader, bytes, size);
        file->offset += size;
        file->source.progress = (double)file->offset / (double)file->input->size;
        file->has_ended = size < sizeof bytes;
        if (file->has_ended)
            link_reader_end(file->reader);
    }
    return false;
}

static size_t stream_file_next(Source *source, Event **events) {
    StreamFile *file = (StreamFile *)source;
    g_autoptr(GError) error = NULL;
    if (!file->is_unread && file->reader && !fill_batch(file, &error)) {
        catalog_damage(file->catalog, "byte %" PRIu64 ": %s", file->offset, error->message);
        g_clear_pointer(&file->reader, link_reader_free);
    }
    file->is_unread = false;
    *events = file->batch.events;
    return file->reader ? file->batch.count : 0;
}

static void stream_file_close(Source *source) {
    StreamFile *file = (StreamFile *)source;
    link_reader_free(file->reader);
    batch_clear(&file->batch);
    g_free(file);
}

static Source *stream_file_open(Input *input, Catalog *catalog, const ReadOptions *options,
                                GError **error) {
    StreamFile *file = g_new(StreamFile, 1);
    *file = (StreamFile){.source = {.next = stream_file_next, .close = stream_file_close},
                         .input = input,
                         .catalog = catalog,
                         .reader = link_reader_new(catalog, options, false),
                         .is_unread = true};
    bool is_open = fill_batch(file, error);
    if (is_open && link_reader_figures(file->reader).frames == 0)
        is_open =
            error_set(error, "no frame from tks_drain in these %" PRIu64 " bytes", input->size);
    if (is_open)
        return &file->source;
    stream_file_close(&file->source);
    return NULL;
}

const ReadFormat stream_format = {.name = "stream",
                                  .title = "a drained stream",
                                  .recognise = link_recognise,
                                  .open = stream_file_open};
