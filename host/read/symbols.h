/* The functions and variables of an ELF file, by address. */
#ifndef READ_SYMBOLS_H
#define READ_SYMBOLS_H

#include "trace/catalog.h"

typedef struct Symbols Symbols;

/* A file that cannot be read has no functions. */
Symbols *symbols_open(const char *path);
void symbols_free(Symbols *symbols);

/* Each file is opened once. The table owns what it gives. */
GHashTable *symbol_files_new(void);
Symbols *symbol_files_get(GHashTable *files, const char *path);

/* When the file was written, in nanoseconds of Unix time. */
uint64_t symbols_written_at(const Symbols *symbols);
/* The address of what lies at that offset in the file. */
uint64_t symbols_address_of(const Symbols *symbols, uint64_t offset);
/* The function that holds the address, with its source line if that is known; else 0. */
Id symbols_label(Symbols *symbols, Catalog *catalog, uint64_t address);
/* "NAME", or "NAME+BYTES" for a part of a variable; else null. The caller frees it. */
char *symbols_variable(const Symbols *symbols, uint64_t address);

#endif
