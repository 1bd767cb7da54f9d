/* The kernel's records about a process and all that it starts, in time order, with no privilege. */
#ifndef LINK_RECORD_PERF_H
#define LINK_RECORD_PERF_H

#include <glib.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Perf Perf;

/* The kernel tells of a loss only with its next record, if one ever comes. These two are made up:
 * they say when a ring filled and when it had room again. No switch is given between them. */
enum {
    PERF_RING_FULL = 1 << 16,
    PERF_RING_EMPTIED
};

typedef struct {
    uint32_t type; /* PERF_RECORD_..., or one of those */
    uint16_t misc;
    uint32_t pid, tid, processor;
    uint64_t monotonic_ns;
    /* What is particular to its type: for a sample, the fields after the processor. */
    const uint64_t *body;
    size_t body_size;
} PerfRecord;

Perf *perf_new(void);
void perf_free(Perf *perf);

/* Opens an event, which starts at the process's next exec. The caller says what it counts and which
 * records it wants, and may add sample fields that follow PERF_SAMPLE_CPU, such as the call chain.
 */
bool perf_add(Perf *perf, int pid, struct perf_event_attr event, GError **error);

/* The PerfRecords of all events up to that time. They hold until the next call. */
const GArray *perf_take(Perf *perf, uint64_t monotonic_ns);

#endif
