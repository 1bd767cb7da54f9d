/* The records of what code costs: counts, samples, stopwatches and instrumented functions. */
#include "read/native/state.h"
#include "read/symbols.h"
#include "trace/counts.h"

#include <inttypes.h>

void decoder_use_symbols(Decoder *decoder, const char *path) {
    symbols_free(decoder->firmware);
    decoder->firmware = symbols_open(path);
}

static Id label_of_address(Decoder *decoder, uint64_t address) {
    Id label = decoder->firmware ? symbols_label(decoder->firmware, decoder->catalog, address) : 0;
    if (label)
        return label;
    if (!decoder->firmware && !decoder->told_of_addresses)
        catalog_warn(decoder->catalog, "functions are shown by address; for names, add --elf FILE");
    decoder->told_of_addresses = true;
    char name[24];
    g_snprintf(name, sizeof name, "0x%08" PRIx64, address);
    return catalog_label(decoder->catalog, name, -1);
}

/* A file that has been built again since would give wrong names. */
Symbols *decoder_program(Decoder *decoder, const char *path, uint64_t written_at) {
    if (!decoder->programs)
        decoder->programs = symbol_files_new();
    Symbols *symbols = symbol_files_get(decoder->programs, path);
    return symbols_written_at(symbols) == written_at ? symbols : NULL;
}

Id decoder_function_label(Decoder *decoder, const SiteInfo *site) {
    char *rest;
    uint64_t address = g_ascii_strtoull(site->name, &rest, 16);
    uint64_t written_at = *rest ? g_ascii_strtoull(rest + 1, NULL, 16) : 0;
    Symbols *symbols = decoder_program(decoder, site->file, written_at);
    Id label = symbols ? symbols_label(symbols, decoder->catalog, address) : 0;
    if (label)
        return label;
    if (!decoder->told_of_addresses)
        catalog_warn(decoder->catalog, "%s %s, so functions are shown by address", site->file,
                     symbols ? "is stripped" : "has changed or gone since it ran");
    decoder->told_of_addresses = true;
    g_autofree char *base = g_path_get_basename(site->file);
    g_autofree char *name = g_strdup_printf("%s+0x%" PRIx64, base, address);
    return catalog_label(decoder->catalog, name, -1);
}

static void add_lone_count(Stream *stream, Id label, uint32_t flags, uint64_t value, uint64_t per,
                           Batch *batch) {
    if (flags & TKS_COUNT_IS_RATIO) {
        if (per)
            stream_add(stream, EVENT_GAUGE, label, batch)->real = (double)value / (double)per;
        return;
    }
    GByteArray *args = stream->decoder->args;
    Event *event = stream_add(stream, EVENT_COUNTER, label, batch);
    event->value = (int64_t)MIN(value, INT64_MAX);
    if (flags & TKS_COUNT_IS_TIMED) {
        args_reset(args);
        args_add_integer(args, SAMPLED_OVER, ARG_INT, (int64_t)MIN(per, TIME_LIMIT));
        event->args = batch_keep_args(batch, args->data);
    }
}

static void decode_count(Stream *stream, Payload *payload, Batch *batch) {
    static const char *const doubts[] = {NULL, "multiplexed", "wrapped", "missing"};
    Catalog *catalog = stream->decoder->catalog;
    GByteArray *args = stream->decoder->args;
    uint32_t flags = payload_word(payload);
    uint64_t value = payload_long(payload);
    uint64_t per = payload_long(payload);
    const char *name = payload_text(payload);
    const char *doubt = doubts[flags & TKS_COUNT_STATE_MASK];
    if (flags & TKS_COUNT_IS_ALONE && !doubt) {
        add_lone_count(stream, catalog_label(catalog, name, -1), flags, value, per, batch);
        return;
    }
    args_reset(args);
    if (doubt)
        args_add_text(args, COUNT_DOUBT, doubt, -1);
    else
        args_add_integer(args, COUNT_VALUE, ARG_UINT, (int64_t)value);
    if (!doubt && flags & TKS_COUNT_IS_RATIO)
        args_add_integer(args, COUNT_DIVISOR, ARG_UINT, (int64_t)per);
    if (flags & TKS_COUNT_IS_ALONE)
        args_add_integer(args, COUNT_ALONE, ARG_BOOL, true);
    Id label = catalog_site(catalog, (Label){.name = name, .category = COUNT_CATEGORY});
    stream_add(stream, EVENT_META, label, batch)->args = batch_keep_args(batch, args->data);
}

/* If something came between, such as an interrupt, the end will come later and needs its span. */
bool ends_calibration(Stream *stream, uint32_t id, Batch *batch) {
    stream->is_calibrating = false;
    if (id != TKS_KIND_END)
        stream_add(stream, EVENT_SPAN_BEGIN,
                   catalog_label(stream->decoder->catalog, "probe calibration", -1), batch);
    return id == TKS_KIND_END;
}

bool decode_profile_kind(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    if (kind == TKS_KIND_COUNT) {
        decode_count(stream, payload, batch);
    } else if (kind == TKS_KIND_FUNCTION) {
        stream_add(stream, EVENT_SPAN_BEGIN, label_of_address(decoder, payload_handle(payload)),
                   batch);
    } else if (kind == TKS_KIND_SAMPLE) {
        Id label = label_of_address(decoder, payload_handle(payload));
        stream_add(stream, EVENT_SAMPLE, catalog_call(decoder->catalog, label, 0), batch);
    } else if (kind == TKS_KIND_WATCH) {
        EventKind edge = payload_word(payload) ? EVENT_SPAN_BEGIN : EVENT_SPAN_END;
        stream_add(stream, edge, catalog_label(decoder->catalog, payload_text(payload), -1), batch);
    } else {
        return stream->is_calibrating = kind == TKS_KIND_CALIBRATION;
    }
    return true;
}
