/* The frames that tks_drain yields, shared with the host. docs/format-link.md is the specification.
 *
 * A frame is whole 32-bit words: a header, a body padded with TKS_CODE_END, and a check word. Each
 * decodes alone, so a reader can begin anywhere. */
#ifndef TICKSCOPE_LINK_FORMAT_H
#define TICKSCOPE_LINK_FORMAT_H

#include "format.h"
#include "options.h"

/* Neither byte can begin a character in UTF-8, so console text never looks like a frame. */
#define TKS_FRAME_SYNC_0 0xF5U
#define TKS_FRAME_SYNC_1 0x9CU

typedef struct {
    uint8_t sync[2];
    uint8_t words;      /* of the whole frame */
    uint8_t kind;       /* a tks_frame_kind; a reader skips one it does not know */
    uint16_t recording; /* differs after a new start, or with another build */
    uint8_t core;
    uint8_t flags;
} tks_frame_header;

/* Bodies. Numbers are unsigned LEB128 of up to 32 bits, and texts end with a zero byte. */
typedef enum {
    TKS_FRAME_RECORDS, /* count, lost, hz, time low and high, task + 2, wait, then codes */
    TKS_FRAME_STATUS,  /* count, lost, the part of it that is unsafe_lost */
    TKS_FRAME_NAMES,   /* the target, then for each: 1, identity, handle, detail, text */
    TKS_FRAME_SITES    /* the target, then for each: 1, id, line << 8 | kind, types, three texts */
} tks_frame_kind;

/* Flags of TKS_FRAME_RECORDS and TKS_FRAME_STATUS. */
#define TKS_FRAME_CAUGHT_UP 1U   /* the core had nothing more to send */
#define TKS_FRAME_STOPPED 2U     /* and it never will */
#define TKS_FRAME_OVERWRITTEN 4U /* a ring's records just before these are gone */
#define TKS_FRAME_WATCHED 8U     /* the recorder saw the clock in every turn of their silences */
#define TKS_FRAME_TIMED 16U      /* `wait` is there */
/* Flags of TKS_FRAME_NAMES and TKS_FRAME_SITES, each of which is a list sent round and round. */
#define TKS_FRAME_FIRST 1U
#define TKS_FRAME_LAST 2U
#define TKS_FRAME_OPENING 4U /* the first frame of a recording */
#define TKS_FRAME_CLOSING 8U /* and the last */

/* A frame's `wait` is the ticks from its time until it was sent, without these low bits. */
#define TKS_WAIT_SHIFT 16

/* In place of a tks_mode: what a stream held at a reset, which may have been sent in part. */
#define TKS_MODE_RESENT 3U

/* The numbers that describe the target, after a count of them. Later versions may add more. */
enum {
    TKS_TARGET_VERSION,
    TKS_TARGET_ID_BITS,
    TKS_TARGET_CORES,
    TKS_TARGET_MODE,
    TKS_TARGET_BUILD,
    TKS_TARGET_SITES, /* how many the lists hold: 0 with names out of flash */
    TKS_TARGET_BUFFER_BYTES,
    TKS_TARGET_NAMES_LOST,
    TKS_TARGET_TURN, /* as in tks_image */
    TKS_TARGET_FIELDS
};

/* Each word of a record is sent as its difference from a guess. A code's first byte gives its form.
 */
#define TKS_CODE_TWO 0x00U     /* d0ssssss, then 8 more bits of d: from the usual word of slot s */
#define TKS_CODE_THREE 0x40U   /* 01ssssss, then 16 bits of d: likewise */
#define TKS_CODE_LITERAL 0xC0U /* then the word */
#define TKS_CODE_END 0xC1U
#define TKS_NEAR_CODES 62 /* the bytes after that one: each a difference from the follower */
#define TKS_LONGEST_CODE 5

/* A guess is kept with an offset, so that one subtraction and one comparison test it. */
#define TKS_NEAR_OFFSET 32U /* added to a follower */
#define TKS_TWO_OFFSET 256U /* taken from a usual word */
#define TKS_TWO_RANGE 512U
#define TKS_THREE_RANGE 65536U

/* A word's slot follows from its tag: what would be left of a head without its delta. The factor
 * keeps the commonest tags apart. */
#define TKS_SLOTS 64
#define TKS_SLOT(tag) ((uint32_t)((tag)*0x3C0ACB4DU) >> 26)

/* What both ends guess from, by slot. It is zero at the start of each frame. */
typedef struct {
    uint32_t follower[TKS_SLOTS]; /* the word that is expected after one of this slot */
    uint32_t usual[TKS_SLOTS];
} tks_guesses;

/* The words of the record at `head`, that one included. */
TKS_INLINE_ uint32_t tks_record_words(const uint32_t *head) {
    uint32_t size = *head >> TKS_SIZE_SHIFT;
    return size < TKS_SIZE_LONG ? 1 + size : 2 + TKS_EXTENT_WORDS(head[1]);
}

/* One step of the check over a frame's words: linear like a CRC, with no table or multiplier. */
#define TKS_CHECK_SEED 0x544B5331U
TKS_INLINE_ uint32_t tks_check_word(uint32_t check, uint32_t word) {
    check ^= word;
    check ^= check << 13;
    check ^= check >> 17;
    return check ^ check << 5;
}

#endif
