/* One recording within a trace: a file, or the files of one system's cores. */
#ifndef READ_PART_H
#define READ_PART_H

#include "read/align.h"
#include "read/format.h"

typedef struct {
    const ReadFormat *format;
    GPtrArray *inputs;
    uint32_t index;
    Alignment alignment;
    bool is_fitted;
} Part;

static inline const char *part_file(const Part *part) {
    return ((const Input *)part->inputs->pdata[0])->name;
}

/* Its events on the trace's clock. Among others, its cores and problems carry the file's name. */
Source *part_open(const Part *part, bool is_among_others, Catalog *catalog,
                  const ReadOptions *options, GError **error);

#endif
