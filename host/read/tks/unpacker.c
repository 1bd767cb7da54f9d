#include "read/tks/unpacker.h"

enum {
    CHUNKS_BEFORE_STARTING = 4,
    /* With fewer, analysis is the slower part, and more threads only get in its way. */
    LEAST_BYTES_PER_EVENT = 7
};

static bool unpack_place(const TksFile *file, const Place *place, UnpackExtent extent,
                         GByteArray *bytes) {
    ChunkHeader header;
    return !place->is_missing && chunk_read_header(file, place->offset, &header) &&
           chunk_unpack(file, place->offset, &header, extent, bytes);
}

static void work(void *data, void *file) {
    Unpacking *unpacking = data;
    unpacking->is_sound = unpack_place(file, unpacking->place, unpacking->extent, unpacking->bytes);
    g_async_queue_push(unpacking->done, unpacking);
}

static void start(Unpacking *unpacking, TksFile *file, const Place *place, UnpackExtent extent) {
    if (!file->unpackers)
        file->unpackers = g_thread_pool_new(work, file, CHUNKS_AHEAD, true, NULL);
    if (!unpacking->done)
        *unpacking = (Unpacking){.bytes = g_byte_array_new(), .done = g_async_queue_new()};
    unpacking->place = place;
    unpacking->extent = extent;
    g_thread_pool_push(file->unpackers, unpacking, NULL);
}

/* Returns the place that it was given, if any. */
static const Place *finish(Unpacking *unpacking) {
    if (unpacking->place)
        g_async_queue_pop(unpacking->done);
    return g_steal_pointer(&unpacking->place);
}

bool unpacker_take(Unpacker *unpacker, TksFile *file, const Place *place, const Place *end,
                   UnpackExtent extent, GByteArray **bytes) {
    unpacker->in_a_row = place == unpacker->expected ? unpacker->in_a_row + 1 : 0;
    unpacker->expected = place + 1;
    Unpacking *unpacking = &unpacker->ahead[(end - place) % CHUNKS_AHEAD];
    bool is_sound = false;
    if (finish(unpacking) == place && unpacking->extent <= extent) {
        GByteArray *used = *bytes;
        *bytes = unpacking->bytes;
        unpacking->bytes = used;
        is_sound = unpacking->is_sound;
    } else {
        is_sound = unpack_place(file, place, extent, *bytes);
    }
    bool is_worthwhile = file->has_few_tracks && unpacker->in_a_row >= CHUNKS_BEFORE_STARTING &&
                         (*bytes)->len / LEAST_BYTES_PER_EVENT >= place->count;
    for (int i = 1; is_worthwhile && i <= CHUNKS_AHEAD && i < end - place; i++) {
        unpacking = &unpacker->ahead[(end - place - i) % CHUNKS_AHEAD];
        if (!unpacking->place)
            start(unpacking, file, place + i, extent);
    }
    return is_sound;
}

void unpacker_clear(Unpacker *unpacker) {
    for (int i = 0; i < CHUNKS_AHEAD; i++) {
        finish(&unpacker->ahead[i]);
        g_clear_pointer(&unpacker->ahead[i].bytes, g_byte_array_unref);
        g_clear_pointer(&unpacker->ahead[i].done, g_async_queue_unref);
    }
}
