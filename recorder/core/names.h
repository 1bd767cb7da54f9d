/* Reading a table of task and object names, as the drain does to repeat them. */
#ifndef TICKSCOPE_NAMES_H
#define TICKSCOPE_NAMES_H

#include "core.h"

#define TKS_NAME_HEADER_WORDS (sizeof(tks_name_entry) / 4)

typedef struct {
    uint32_t *words;
    uint32_t size;
} tks_name_table;

TKS_INLINE_ tks_name_table tks_names_in(tks_image *image) {
    return (tks_name_table){(uint32_t *)image + image->names_at / 4,
                            (image->blocks_at - image->names_at) / 4};
}

/* The entry `offset` words in, or null at the end. The next is at offset + words. Entries never
 * move, but one that is not TKS_NAME_LIVE, before and after it is read, holds no name. */
TKS_INLINE_ volatile tks_name_entry *tks_name_at(tks_name_table table, uint32_t offset) {
    volatile tks_name_entry *entry = (tks_name_entry *)(table.words + offset);
    return offset < table.size && entry->words ? entry : NULL;
}

TKS_INLINE_ const char *tks_name_text(const volatile tks_name_entry *entry) {
    return (const char *)(uintptr_t)(entry + 1);
}

#endif
