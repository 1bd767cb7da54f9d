/* Owns the arena that programs record into, and moves its records to a .tks file. */
#ifndef LINK_RECORD_COLLECTOR_H
#define LINK_RECORD_COLLECTOR_H

#include "link/record/roster.h"
#include "link/record/timeline.h"

typedef struct Collector Collector;

typedef struct {
    int64_t size;
    bool waits; /* threads wait for room, and drop nothing */
    bool uses_monotonic_clock;
} CollectorOptions;

typedef struct {
    int64_t events, lost;
    uint32_t threads;                 /* that have recorded, and are still alive */
    uint32_t least_pid, greatest_pid; /* of the processes that have recorded; 0 if none has */
} CollectorCounts;

/* The roster stays the caller's. */
Collector *collector_new(CollectorOptions options, Roster *roster, GError **error);
void collector_free(Collector *collector);

/* The value of TKS_COLLECTOR_VARIABLE that leads a program here. */
const char *collector_address(const Collector *collector);
const CollectorCounts *collector_counts(const Collector *collector);

/* Takes every record up to now, and some later ones. Returns that moment. */
Moment collector_poll(Collector *collector);
/* Call a few times a second: steers the clock, and lets go of processes that have ended. */
void collector_tidy(Collector *collector);
/* After the last poll: writes the last loss counts. */
void collector_finish(Collector *collector);

#endif
