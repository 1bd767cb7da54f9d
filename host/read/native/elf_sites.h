/* A firmware's sites, from its ELF file. */
#ifndef READ_NATIVE_ELF_SITES_H
#define READ_NATIVE_ELF_SITES_H

#include "read/native/decoder.h"

/* Adds every site to the decoder. Fails, adding none, if the file is not from the build whose hash
 * the recording carries (tks_image.build). */
bool elf_add_sites(Decoder *decoder, const char *path, uint32_t build, GError **error);

typedef struct {
    uint64_t address;
    size_t pointer_size;
} ElfSymbol;

bool elf_find_symbol(const char *path, const char *name, ElfSymbol *symbol, GError **error);

#endif
