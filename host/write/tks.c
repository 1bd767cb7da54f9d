#include "write/tks.h"

#include "base/id_map.h"
#include "write/tks_columns.h"
#include "write/tks_names.h"

enum {
    /* A reader holds a chunk of every stream at once, so the more streams, the smaller. */
    SIZE_OF_ALL_STREAMS = 12 << 20,
    LARGEST_CHUNK = 512 << 10, /* a seek decodes half of one */
    SMALLEST_CHUNK = 2 << 10,
    /* Looking for renamed entries is spread over this many events for each. */
    EVENTS_PER_ENTRY = 64,
    ENTRIES_PER_FLUSH = 65536
};

struct TksWriter {
    Output *output;
    const Catalog *catalog;
    ChunkWriter *chunks;
    NameWriter *names;
    GQueue streams;
    TksStream *only_stream;
    uint32_t last_stream;
    int64_t events_until_look;
};

struct TksStream {
    GList link;
    TksWriter *writer;
    uint32_t number, written;
    IdMap lanes; /* the number under which each was declared */
    Columns columns;
};

TksWriter *tks_writer_new(Output *output, const Catalog *catalog) {
    TksWriter writer = {.output = output, .catalog = catalog, .chunks = chunk_writer_new(output)};
    writer.names = name_writer_new(writer.chunks, catalog);
    return g_memdup2(&writer, sizeof writer);
}

static void stream_free(TksStream *stream) {
    g_queue_unlink(&stream->writer->streams, &stream->link);
    id_map_clear(&stream->lanes);
    columns_clear(&stream->columns);
    g_free(stream);
}

void tks_writer_free(TksWriter *writer) {
    if (!writer)
        return;
    while (writer->streams.head)
        stream_free(writer->streams.head->data);
    name_writer_free(writer->names);
    chunk_writer_free(writer->chunks);
    g_free(writer);
}

TksStream *tks_stream_new(TksWriter *writer) {
    TksStream *stream = g_new(TksStream, 1);
    *stream = (TksStream){.link.data = stream,
                          .writer = writer,
                          .number = ++writer->last_stream,
                          .columns = {.names = writer->names, .last = -TIME_LIMIT}};
    g_queue_push_tail_link(&writer->streams, &stream->link);
    return stream;
}

static void declare_lanes(TksStream *stream) {
    const Columns *columns = &stream->columns;
    for (const CodeSlot *slot = columns->slots; slot < columns->slots + columns->slot_count;
         slot++) {
        Id lane = (Id)slot->code.lane_and_kind;
        Id number = name_writer_number(stream->writer->names, LIST_LANES, lane);
        if (id_map_get(&stream->lanes, lane) == number)
            continue;
        id_map_set(&stream->lanes, lane, number);
        name_writer_add_stream_lane(stream->writer->names, stream->number, lane);
    }
}

static void update_names(TksWriter *writer, uint32_t events) {
    writer->events_until_look -= events;
    bool finds_changes = writer->events_until_look <= 0;
    if (finds_changes) {
        writer->events_until_look = writer->catalog->facts->len;
        for (List list = LIST_LABELS; list < LISTS; list++)
            writer->events_until_look += writer->catalog->counts[list];
        writer->events_until_look *= EVENTS_PER_ENTRY;
    }
    name_writer_update(writer->names, finds_changes);
}

static void write_chunk(TksStream *stream) {
    uint32_t count = stream->columns.count;
    if (!count)
        return;
    declare_lanes(stream);
    if (stream->columns.has_left_out_args)
        name_writer_warn(stream->writer->names,
                         "a .tks file leaves out an event's arguments if they exceed 2 MiB");
    update_names(stream->writer, count);
    columns_write(&stream->columns, stream->writer->chunks,
                  (ChunkHeader){.stream = stream->number, .before = stream->written});
    stream->written += count;
}

void tks_stream_write(TksStream *stream, const Event *events, size_t count) {
    size_t share = SIZE_OF_ALL_STREAMS / stream->writer->streams.length;
    size_t size = CLAMP(share, SMALLEST_CHUNK, LARGEST_CHUNK);
    while (count) {
        size_t taken = columns_add(&stream->columns, events, count, size);
        events += taken;
        count -= taken;
        if (count)
            write_chunk(stream);
    }
}

void tks_stream_close(TksStream *stream) {
    write_chunk(stream);
    stream_free(stream);
}

void tks_writer_write(TksWriter *writer, const Event *events, size_t count) {
    if (!writer->only_stream)
        writer->only_stream = tks_stream_new(writer);
    tks_stream_write(writer->only_stream, events, count);
}

void tks_writer_flush(TksWriter *writer) {
    update_names(writer, EVENTS_PER_ENTRY * ENTRIES_PER_FLUSH);
    for (GList *link = writer->streams.head; link; link = link->next) {
        write_chunk(link->data);
        columns_clear(&((TksStream *)link->data)->columns);
    }
    output_flush(writer->output);
}

void tks_writer_renew_lane(TksWriter *writer, Id lane) {
    name_writer_renew_lane(writer->names, lane);
}

void tks_writer_finish(TksWriter *writer) {
    writer->events_until_look = 0;
    tks_writer_flush(writer);
    chunk_writer_finish(writer->chunks);
}

const GPtrArray *tks_writer_warnings(const TksWriter *writer) {
    return name_writer_warnings(writer->names);
}
