#include "read/systemview/decoder.h"

#include "read/systemview/system.h"

struct SysviewDecoder {
    System *system;
    Framer framer;
    GByteArray *unread;
};

SysviewDecoder *sysview_decoder_new(Catalog *catalog, const ReadOptions *options, GError **error) {
    System *system = system_new(catalog, options, 0, error);
    if (!system)
        return NULL;
    SysviewDecoder *decoder = g_new(SysviewDecoder, 1);
    *decoder = (SysviewDecoder){system, {.catalog = catalog}, g_byte_array_sized_new(1)};
    if (options->clock_hz)
        framer_give_rate(&decoder->framer, (uint64_t)options->clock_hz);
    return decoder;
}

void sysview_decoder_free(SysviewDecoder *decoder) {
    if (!decoder)
        return;
    system_free(decoder->system);
    g_byte_array_unref(decoder->unread);
    g_free(decoder);
}

void sysview_decoder_feed(SysviewDecoder *decoder, const uint8_t *bytes, size_t size,
                          Batch *batch) {
    Framer *framer = &decoder->framer;
    GByteArray *unread = decoder->unread;
    g_byte_array_append(unread, bytes, (guint)size);
    framer->at = unread->data;
    framer->end = unread->data + unread->len;
    framer->end_offset += size;
    decoder->system->batch = batch;
    for (Packet packet; framer_next(framer, &packet);)
        system_take(decoder->system, system_core(decoder->system, 0), &packet);
    g_byte_array_remove_range(unread, 0, (guint)(framer->at - unread->data));
}

void sysview_decoder_finish(SysviewDecoder *decoder, Batch *batch) {
    decoder->framer.is_last = true;
    sysview_decoder_feed(decoder, (const uint8_t *)"", 0, batch);
}

uint32_t sysview_decoder_modules(const SysviewDecoder *decoder) {
    return decoder->system->module_count;
}
