/* What a file format supplies to be readable. formats.c lists them. */
#ifndef READ_FORMAT_H
#define READ_FORMAT_H

#include "base/input.h"
#include "trace/catalog.h"
#include "trace/source.h"

/* What the user can add to a file that does not say everything. All may be null or 0. */
typedef struct {
    char *format;     /* --from */
    char *elf;        /* --elf */
    char **names;     /* --names: an OS description file or a header with names; null ends it */
    int64_t clock_hz; /* --clock */
    char **offsets;   /* --offset: FILE=TIME; null ends it */
    char *sync;       /* --sync */
} ReadOptions;

#define FORMAT_HEAD_SIZE 65536

typedef struct {
    const char *name; /* for --from */
    const char *title;
    /* Whether a file that starts with these bytes, at most FORMAT_HEAD_SIZE, is of this format.
     * Null for a format with no signature. */
    bool (*recognise)(const uint8_t *head, size_t size);
    /* Fails only when nothing can be read. Later faults go to catalog_damage(). The catalog may
     * hold another file's entries, and the input is not empty. */
    Source *(*open)(Input *input, Catalog *catalog, const ReadOptions *options, GError **error);
    /* Optional, both or neither: for files that each hold one core of the same recording. */
    bool (*belong_together)(Input *a, Input *b);
    Source *(*open_together)(Input *const *inputs, size_t count, Catalog *catalog,
                             const ReadOptions *options, GError **error);
} ReadFormat;

/* In the order in which they are tried; null ends it. */
extern const ReadFormat *const read_formats[];

#endif
