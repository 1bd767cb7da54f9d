/* The layout of firmware's buffer, shared with the host. docs/format.md is the specification.
 *
 * Each core has an equal share: a header, the recorder's own state, a table of names, then blocks.
 * The share is valid after every store, so a copy taken at any moment decodes. Words are
 * little-endian. */
#ifndef TICKSCOPE_IMAGE_H
#define TICKSCOPE_IMAGE_H

#include "format.h"

#define TKS_IMAGE_MAGIC 0x6B63B174U
#define TKS_IMAGE_MAGIC2 0x9D706373U

typedef struct {
    uint32_t magic[2];
    uint8_t version, id_bits, core, cores;
    uint32_t build;       /* TKS_BUILD_HASH over the program's sites */
    uint32_t size;        /* bytes from this header to the next core's */
    uint32_t names_at;    /* offset of the table of names */
    uint32_t blocks_at;   /* offset of the first block, where that table ends */
    uint32_t block_bytes; /* with the trailer */
    uint32_t blocks;
    uint32_t mode;        /* a tks_mode */
    uint32_t lost;        /* events dropped so far, modulo 2^32 */
    uint32_t unsafe_lost; /* and those dropped where masking does nothing, such as in an NMI */
    uint32_t names_lost;  /* names that did not fit the table */
    uint32_t turn;        /* ticks after which the clock repeats, modulo 2^32 */
    uint32_t is_watched;  /* 1 if the recorder sees the clock in every turn, even when silent */
} tks_image;

/* Ends every block. Records fill the block from its start. */
typedef struct {
    int32_t last;   /* byte offset from here of the last word written; before the block if none */
    uint32_t ticks; /* the clock at the last record */
    uint32_t clock; /* the clock's address or its turns, for the recorder alone */
    int32_t next;   /* byte offset from here of the trailer of the block to fill next */
    uint32_t sequence; /* one more than that of the block filled before; the first is 0 */
    uint32_t time_low, time_high; /* ticks, from which the first record's delta counts */
    uint32_t lost;                /* the header's two counts together, at that time */
    uint32_t task;                /* running at that time, or TKS_IDLE or TKS_NO_TASK */
    uint32_t hz;                  /* the clock's rate at that time */
} tks_block;

/* An entry of the names table. From `identity` on it is the payload of a TKS_KIND_NAME record. */
typedef struct {
    uint16_t words; /* of the entry, with its text and any spare room; 0 ends the table */
    uint16_t state;
    uint32_t identity;
    uint32_t handle;
    int32_t detail;
} tks_name_entry;
enum {
    TKS_NAME_FREE,
    TKS_NAME_BUSY,
    TKS_NAME_LIVE
};

/* The program's sites are listed in its read-only data, after this word. The build's hash starts
 * from the address that follows it, which moves with the size of the code. */
#define TKS_SITE_LIST_HEAD 0xB51D7E57

/* A site in that list, where texts are addresses. A category is listed as a site of
 * TKS_KIND_CATEGORY with id 0, whose `file` is its switch. */
typedef struct {
    uint16_t id, mark;
    uint32_t name, file;
    uint32_t kind_and_line; /* line << 8 | kind */
    uint32_t types;
    uint32_t category;
    uint32_t limit; /* a relocation that overflows, and fails the link, past the last id */
} tks_site_entry;
#define TKS_SITE_MARK 0x7B5A

/* With names out of flash, the list has short entries: id and mark, a check word, and the limit.
 * The full ones are in the section .tks_sites, and their texts are offsets in .tks_texts. */
#define TKS_SHORT_SITE_MARK 0x7B5B
#define TKS_SHORT_SITE_BYTES 12

/* One step of the hash that ties a recording to its build. */
#define TKS_BUILD_HASH(hash, value) (((hash) << 7 | (hash) >> 25) + (value))

#endif
