/* Building one frame of the link (tickscope/link_format.h). The drain decides which comes next. */
#ifndef TICKSCOPE_FRAME_H
#define TICKSCOPE_FRAME_H

#include "core.h"

#include <tickscope/link_format.h>

/* Enough for a typical block, and for the longest site. */
#define TKS_FRAME_BYTES (TKS_BLOCK_BYTES < 1024 ? 640 : 800)

typedef union __attribute__((may_alias)) {
    tks_frame_header header;
    uint32_t words[TKS_FRAME_BYTES / 4];
    uint8_t bytes[TKS_FRAME_BYTES];
} tks_link_frame;

/* For stores at any address: one instruction where the processor allows, else bytes. */
typedef struct __attribute__((packed, may_alias)) {
    uint16_t value;
} tks_any_half;

typedef struct __attribute__((packed, may_alias)) {
    uint32_t value;
} tks_any_word;

typedef uint64_t tks_word_pair __attribute__((may_alias));

TKS_INLINE_ uint8_t *tks_frame_body(tks_link_frame *frame) {
    return frame->bytes + sizeof frame->header;
}

/* Where a body must end, to leave room for the check word. */
TKS_INLINE_ uint8_t *tks_frame_limit(tks_link_frame *frame) {
    return frame->bytes + TKS_FRAME_BYTES - 4;
}

/* These return the place after what they wrote. */
TKS_UNTRACED_ uint8_t *tks_frame_number(uint8_t *out, uint32_t value);
/* Packs words from `*from` while they fit, and moves that on. */
TKS_UNTRACED_ uint8_t *tks_frame_words(tks_link_frame *frame, uint8_t *out, const uint32_t **from,
                                       const uint32_t *end);

/* Where the two lists that describe the target go on. Zeroed, they start again. */
typedef struct {
    uint32_t site;
    uint32_t name_core, name_offset;
} tks_lists;

/* Each writes a whole body, and sets the frame's kind and flags. */
TKS_UNTRACED_ uint8_t *tks_frame_names(tks_link_frame *frame, tks_lists *lists);
TKS_UNTRACED_ uint8_t *tks_frame_sites(tks_link_frame *frame, tks_lists *lists);

/* Completes a frame whose body ends at `end`, and returns its size in bytes. */
TKS_UNTRACED_ uint32_t tks_frame_seal(tks_link_frame *frame, uint8_t *end);

#endif
