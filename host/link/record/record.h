/* Runs a program, and records it and all that it starts into a .tks file. */
#ifndef LINK_RECORD_RECORD_H
#define LINK_RECORD_RECORD_H

#include "link/record/collector.h"

#define RECORD_BUFFER_SIZE (256 << 20)

typedef struct {
    char **words; /* the program and its arguments */
    const char *path;
    CollectorOptions buffer;
    bool has_switches, has_locks;
    int64_t sample_hz; /* 0 for no samples */
    void (*say)(const char *format, ...) G_GNUC_PRINTF(1, 2);
} RecordOptions;

typedef struct {
    int status;        /* the program's, as a shell gives it; -1 if it was never started */
    const char *crash; /* the signal, if it was one that tells of a fault; else null */
    CollectorCounts counts;
    bool has_kernel_loss; /* of context switches or samples */
} RecordResult;

/* After a write error the program still runs to its end, and what was written opens. */
bool record_program(const RecordOptions *options, RecordResult *result, GError **error);

#endif
