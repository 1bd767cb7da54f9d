/* An image is decoded twice. A scouting pass finds the sync points, and the names that handles had
 * at the start, so that the real pass is right from its first event. */
#include "read/native/image.h"

#include "base/error.h"
#include "read/native/cores.h"
#include "read/native/elf_sites.h"
#include "read/native/image_layout.h"

#include <inttypes.h>

typedef struct {
    Share share;
    GArray *blocks;  /* FilledBlock */
    guint next;      /* of them */
    uint32_t lost;   /* the target's count, as far as it has been reported */
    uint32_t *words; /* the present block's, aligned */
    Stream *stream;
    tks_block present;  /* the trailer of the last block begun */
    uint32_t fed_words; /* of that block; 0 before the first */
} Core;

typedef struct {
    Source source;
    Decoder *decoder;
    Core cores[MOST_CORES];
    size_t count;
    uint32_t forced_hz;
    History own_history, *history;
    bool is_following; /* later copies may add to this one */
    Batch batch;
} ImageSource;

static void report_drops(Core *core, uint32_t lost, Batch *batch) {
    if (lost != core->lost)
        stream_lose(core->stream, lost - core->lost, LOSS_DROPPED, batch);
    core->lost = lost;
}

static bool is_same_block(const tks_block *a, const tks_block *b) {
    return a->sequence == b->sequence && a->time_low == b->time_low && a->time_high == b->time_high;
}

static void begin_block(ImageSource *image, Core *core, const FilledBlock *block) {
    Batch *batch = &image->batch;
    const tks_block *trailer = &block->trailer;
    bool is_first = core->fed_words == 0;
    bool follows = trailer->sequence == (is_first ? 0 : core->present.sequence + 1);
    stream_watch(core->stream, core->share.header.turn, core->share.header.is_watched);
    stream_begin_block(
        core->stream, &(BlockStart){.ticks = (uint64_t)trailer->time_high << 32 | trailer->time_low,
                                    .hz = image->forced_hz ? image->forced_hz : trailer->hz,
                                    .task = trailer->task,
                                    .position = core->share.position + block->offset});
    if (!follows)
        stream_lose(core->stream, 0, LOSS_NOT_KEPT, batch);
    if (is_first && !follows)
        core->lost = trailer->lost;
    report_drops(core, trailer->lost, batch);
    core->present = *trailer;
    core->fed_words = 0;
}

/* Reports what is missing after the block just decoded, and feeds the next. */
static void next_block(ImageSource *image, Core *core) {
    Batch *batch = &image->batch;
    if (core->next == core->blocks->len) {
        report_drops(core, core->share.header.lost + core->share.header.unsafe_lost, batch);
        if (core->share.size < core->share.header.size)
            stream_lose(core->stream, 0, LOSS_DAMAGED, batch);
        if (!image->is_following)
            stream_finish(core->stream, batch);
        core->next++;
        return;
    }
    const FilledBlock *block = &g_array_index(core->blocks, FilledBlock, core->next++);
    if (!core->fed_words || !is_same_block(&block->trailer, &core->present))
        begin_block(image, core, block);
    if (block->words <= core->fed_words)
        return;
    memcpy(core->words, core->share.bytes + block->offset, 4 * (size_t)block->words);
    stream_feed(core->stream, core->words + core->fed_words, block->words - core->fed_words);
    core->fed_words = block->words;
}

/* Runs the core that is furthest behind until another is. False at the end. */
static bool run_earliest_core(ImageSource *image) {
    Core *earliest = NULL;
    int64_t first = INT64_MAX, second = INT64_MAX;
    for (Core *core = image->cores; core < image->cores + image->count; core++) {
        while (stream_is_empty(core->stream) && core->next <= core->blocks->len)
            next_block(image, core);
        int64_t time = stream_next_time(core->stream);
        second = MIN(second, MAX(first, time));
        if (time < first) {
            first = time;
            earliest = core;
        }
    }
    if (earliest)
        stream_run(earliest->stream, second, &image->batch);
    return earliest != NULL;
}

static size_t image_next(Source *source, Event **events) {
    ImageSource *image = (ImageSource *)source;
    Batch *batch = &image->batch;
    batch_empty(batch);
    while (batch->count < BATCH_EVENTS && run_earliest_core(image)) {
    }
    history_place(image->history, batch);
    source->progress = (double)image->cores[0].next / (image->cores[0].blocks->len + 1);
    *events = batch->events;
    return batch->count;
}

static void image_close(Source *source) {
    ImageSource *image = (ImageSource *)source;
    for (size_t i = 0; i < image->count; i++) {
        g_array_unref(image->cores[i].blocks);
        g_free(image->cores[i].words);
    }
    decoder_free(image->decoder);
    batch_clear(&image->batch);
    g_free(image);
}

static void add_core(ImageSource *image, const Share *share, Catalog *catalog) {
    Id lane = history_lane(image->history, catalog, share->header.core);
    image->cores[image->count++] = (Core){.share = *share,
                                          .blocks = share_blocks(share, catalog),
                                          .words = g_malloc(share->header.block_bytes),
                                          .stream = decoder_add_stream(image->decoder, lane)};
    if (share->header.names_lost)
        catalog_warn(
            catalog,
            "byte %" PRIu64 ": %" PRIu32
            " names did not fit the target's table; raise TKS_NAME_BYTES or the buffer's size",
            share->position, share->header.names_lost);
    if (share->header.unsafe_lost)
        catalog_warn(catalog,
                     "byte %" PRIu64 ": %" PRIu32
                     " events were dropped because they came from unprivileged code, or from an "
                     "NMI while interrupts were masked, or because the clock counts the wrong way: "
                     "see TKS_CLOCK_DOWN",
                     share->position, share->header.unsafe_lost);
}

/* `rest` is the number of bytes from the first share to the end of the file. */
static ImageSource *image_new(const Share *first, size_t rest, Catalog *catalog,
                              const ReadOptions *options, History *history) {
    ImageSource *image = g_new0(ImageSource, 1);
    image->source = (Source){.next = image_next, .close = image_close};
    image->decoder = decoder_new(catalog, first->header.id_bits);
    decoder_use_descriptions(image->decoder, options->names);
    image->forced_hz = (uint32_t)CLAMP(options->clock_hz, 0, UINT32_MAX);
    image->history = history ? history : &image->own_history;
    image->is_following = history != NULL;
    add_core(image, first, catalog);
    for (unsigned number = first->header.core + 1U; number < first->header.cores; number++) {
        size_t offset = image->count * (size_t)first->header.size;
        Share share;
        if (!share_find(first->bytes, rest, offset, &share) || share.position != offset ||
            share.header.core != number || share.header.id_bits != first->header.id_bits) {
            catalog_damage(catalog, "byte %" PRIu64 ": core %u's share of the buffer is missing",
                           first->position + offset, number);
            break;
        }
        share.position += first->position;
        add_core(image, &share, catalog);
    }
    return image;
}

static void scout_ahead(ImageSource *image, size_t rest, Catalog *catalog,
                        const ReadOptions *options) {
    g_autoptr(Catalog) scratch = catalog_new();
    ImageSource *scout = image_new(&image->cores[0].share, rest, scratch, options, NULL);
    for (size_t i = 0; i < scout->count; i++)
        share_offer_names(&scout->cores[i].share, scout->decoder);
    for (Event *events; image_next(&scout->source, &events);) {
    }
    decoder_learn_names(image->decoder, scout->decoder);
    cores_align(decoder_streams(image->decoder), decoder_streams(scout->decoder), image->count,
                image->cores[0].share.header.core, catalog);
    if (catalog_fact(scratch, FACT_UNWATCHED)) /* a reader that follows never finishes */
        catalog_set_fact(catalog, FACT_UNWATCHED, catalog_fact(scratch, FACT_UNWATCHED));
    image_close(&scout->source);
}

static void state_facts(const ImageSource *image, Catalog *catalog) {
    const Core *core = &image->cores[0];
    cores_state_mode(catalog, core->share.header.mode);
    if (core->blocks->len > 0 && !image->forced_hz)
        catalog_set_fact(catalog, "clock",
                         catalog_printf(catalog, "%" PRIu32 " Hz",
                                        g_array_index(core->blocks, FilledBlock, 0).trailer.hz));
}

Source *image_follow(const uint8_t *bytes, size_t size, Catalog *catalog,
                     const ReadOptions *options, History *history, GError **error) {
    Share first;
    if (!share_find(bytes, size, 0, &first)) {
        error_set(error, "no recorder's buffer in these %zu bytes; was tks_start called?", size);
        return NULL;
    }
    if (first.header.version > TKS_FORMAT_VERSION) {
        error_set(error, "byte %" PRIu64 ": format version %u needs a newer tickscope",
                  first.position, first.header.version);
        return NULL;
    }
    size_t rest = size - first.position;
    ImageSource *image = image_new(&first, rest, catalog, options, history);
    if (options->elf && !elf_add_sites(image->decoder, options->elf, first.header.build, error)) {
        image_close(&image->source);
        return NULL;
    }
    state_facts(image, catalog);
    scout_ahead(image, rest, catalog, options);
    return &image->source;
}

/* Goes on from the block last begun, or from the oldest after it. False if neither can be there. */
static bool renew_core(ImageSource *image, Core *core, const Share *share, Catalog *catalog) {
    if (memcmp(&share->header, &core->share.header, offsetof(tks_image, lost)) != 0)
        return false;
    g_array_unref(core->blocks);
    core->blocks = share_blocks(share, catalog);
    core->share = *share;
    share_offer_names(share, image->decoder);
    core->next = 0;
    for (; core->fed_words && core->next < core->blocks->len; core->next++) {
        const FilledBlock *block = &g_array_index(core->blocks, FilledBlock, core->next);
        if (block->trailer.sequence == core->present.sequence)
            return is_same_block(&block->trailer, &core->present) &&
                   block->words >= core->fed_words;
        if ((int32_t)(block->trailer.sequence - core->present.sequence) > 0)
            return ((uint64_t)block->trailer.time_high << 32 | block->trailer.time_low) >=
                   ((uint64_t)core->present.time_high << 32 | core->present.time_low);
    }
    return core->fed_words == 0;
}

bool image_renew(Source *source, const uint8_t *bytes, size_t size, Catalog *catalog) {
    ImageSource *image = (ImageSource *)source;
    Share share = {0};
    for (Core *core = image->cores; core < image->cores + image->count; core++)
        if (!share_find(bytes, size, share.position + share.size, &share) ||
            !renew_core(image, core, &share, catalog))
            return false;
    return true;
}

static Source *image_open(Input *input, Catalog *catalog, const ReadOptions *options,
                          GError **error) {
    const uint8_t *bytes = input_map(input, error);
    return bytes ? image_follow(bytes, input->size, catalog, options, NULL, error) : NULL;
}

static bool image_recognise(const uint8_t *head, size_t size) {
    Share share;
    return share_find(head, size, 0, &share);
}

const ReadFormat ram_image_format = {.name = "ram",
                                     .title = "a copy of the recorder's buffer",
                                     .recognise = image_recognise,
                                     .open = image_open};
