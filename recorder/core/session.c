/* Starting and stopping: lays the buffer out as image.h describes. */
#include "core.h"

#define TKS_SMALLEST_SHARE 512
#define TKS_SMALLEST_BLOCK 128

/* Cores' shares begin on separate cache lines if the buffer begins on one. */
#define TKS_SHARE_ALIGNMENT (TKS_CORES > 1 ? 64U : 4U)

tks_session tks_current;

/* The head of the list of sites: see ports/sites.h. */
#if !TKS_SITES_SECTION
/* clang-format off */
__asm__(".pushsection .text.tks_site_list, \"ax\", %progbits\n.Ltks_site_list:\n"
        ".section .rodata.tks_sites, \"ao\", %progbits, .Ltks_site_list\n.balign 4\n"
        TKS_CPU_ASM_KEEP(".Ltks_site_list") ".long " TKS_STRING_(TKS_SITE_LIST_HEAD) "\n"
        ".weak tks_site_list\ntks_site_list:\n.popsection");
/* clang-format on */
#define TKS_BUILD_ANCHOR_ tks_first_site
#else
static const uint32_t tks_lone_head = TKS_SITE_LIST_HEAD;
#define TKS_BUILD_ANCHOR_ (&tks_lone_head + 1)
#endif

/* Hashes the sites. False if there are too many, on a port whose link cannot tell. */
TKS_INLINE_ bool tks_hash_build(uint32_t *result) {
    uint32_t hash = (uint32_t)(uintptr_t)TKS_BUILD_ANCHOR_;
    for (const tks_site_entry *site = tks_first_site; tks_is_site(site);
         site = tks_next_site(site)) {
#ifndef TKS_CPU_ASM_LIMIT
        if (site->id >> TKS_ID_BITS)
            return false;
#endif
        for (unsigned i = 0; i < TKS_SITE_BYTES_; i++)
            hash = TKS_BUILD_HASH(hash, ((const uint8_t *)site)[i]);
        for (const char *name = tks_site_text(site->name); TKS_NAMES_IN_FLASH && *name; name++)
            hash = TKS_BUILD_HASH(hash, (uint8_t)*name);
    }
    *result = hash;
    return true;
}

/* Links the blocks in a ring, all empty. The last is made current, so that the first comes next. */
TKS_INLINE_ void tks_lay_blocks(tks_stream *stream) {
    tks_image *image = &stream->image;
    const uint32_t bytes = image->block_bytes;
    tks_block *block = (tks_block *)(void *)((char *)stream + image->blocks_at) - 1;
    uint32_t room = image->size - image->blocks_at;
    const tks_block *before_first = block;
    do {
        block = (tks_block *)(void *)((char *)block + bytes);
        block->last = tks_empty_block(image);
#if TKS_CLOCK_IN_BLOCK_
        block->clock = (uintptr_t)(TKS_CLOCK_WORD_);
#endif
        block->next = (int32_t)bytes;
        stream->limit = ++image->blocks;
        room -= bytes;
    } while (room >= bytes);
    block->next += (int32_t)((const char *)before_first - (const char *)block);
    stream->block = block;
}

TKS_INLINE_ void tks_start_stream(unsigned core, uint32_t share, uint32_t block_bytes,
                                  uint32_t build) {
    const tks_config *config = &tks_current.config;
    tks_stream *stream = (tks_stream *)(void *)((char *)config->buffer + core * share);
    tks_image *image = &stream->image;
    /* The magic goes first, and the word that ends the table of names last. */
    for (unsigned i = 0; i <= sizeof *stream / 4; i++)
        ((volatile uint32_t *)(void *)stream)[i] = 0;
    tks_publish();
    image->magic[1] = TKS_IMAGE_MAGIC2;
    image->version = TKS_FORMAT_VERSION;
    image->id_bits = TKS_ID_BITS;
    image->core = (uint8_t)core;
    image->cores = TKS_CORES;
    image->build = build;
    image->size = share;
    image->names_at = sizeof *stream;
    image->blocks_at = (share / 8 + 127) & ~127U;
    image->block_bytes = block_bytes;
    image->mode = config->mode;
    if (tks_clock_turn())
        image->turn = tks_clock_turn();
    if (TKS_CLOCK_IS_LONG_)
        image->is_watched = 1;
    stream->hz = config->clock_hz;
    tks_lay_blocks(stream);
    tks_publish();
    image->magic[0] = TKS_IMAGE_MAGIC;
    TKS_CACHE_CLEAN(image, share);
    if (TKS_CORES > 1) /* cores that share a clock must agree on how often it has wrapped */
        tks_advance(stream, tks_latest_reading());
    tks_publish();
    tks_cores[core].stream = stream;
}

/* An eighth of the share, within bounds. Larger blocks spread the cost of changing them,
 * but windows are kept in whole blocks, so with those it is a thirty-second. */
TKS_INLINE_ uint32_t tks_choose_block_bytes(uint32_t share) {
    uint32_t bytes = TKS_SMALLEST_BLOCK;
    if (tks_current.pass_kept_blocks)
        share /= 4;
    TKS_PIN_(bytes); /* or a compiler counts the rounds too, which takes flash */
    for (share /= 16; bytes <= share && bytes < TKS_BLOCK_BYTES;)
        bytes *= 2;
    return bytes;
}

bool tks_start(const tks_config *config) {
    tks_stop();
    uint32_t share = (uint32_t)(config->size / TKS_CORES) & ~(TKS_SHARE_ALIGNMENT - 1);
    uint32_t build;
    if (!tks_hash_build(&build) || !config->buffer || (uintptr_t)config->buffer % 4 ||
        share < TKS_SMALLEST_SHARE || !config->clock_hz)
        return false;
    /* Field by field, or a compiler may call memcpy. */
    tks_current.config.buffer = config->buffer;
    tks_current.config.size = config->size;
    tks_current.config.clock_hz = config->clock_hz;
    tks_current.config.mode = config->mode;
    tks_current.starts++;
    TKS_CACHE_CLEAN(&tks_current, sizeof tks_current); /* a probe finds the buffer from it */
    tks_clock_start();
    tks_look_at_clock();
    for (unsigned core = 0; core < TKS_CORES; core++)
        tks_start_stream(core, share, tks_choose_block_bytes(share), build);
    if (tks_current.restore_names)
        tks_current.restore_names();
    return true;
}

void tks_stop(void) {
    tks_notify(TKS_STOPPING, 0);
    for (tks_core *core = tks_cores; core < tks_cores + TKS_CORES; core++) {
        core->stream = NULL;
        tks_publish();
        core->path[TKS_CPU_FAST_PATH] = TKS_SHUT_(TKS_CPU_FAST_PATH);
    }
    tks_publish();
}

void tks_rearm(void) {
    tks_start(&tks_current.config);
}

bool tks_is_this_build(uint32_t build) {
    uint32_t hash;
    return tks_hash_build(&hash) && hash == build;
}
