/* Decides, for a stretch in which nothing changes, what an instance was doing or waiting for. */
#ifndef ANALYSE_EXPLAIN_ATTRIBUTE_H
#define ANALYSE_EXPLAIN_ATTRIBUTE_H

#include "analyse/explain/foresight.h"
#include "analyse/explain/ledger.h"

/* A step of a flow. */
typedef struct {
    int64_t time;
    Id context;
} Receipt;

typedef struct {
    const Machine *machine;
    const Foresight *foresight;
    Ledger ledger;
    GArray *processors; /* uint32_t for each thread: where it last ran, plus 1 */
    GArray *sleeps;     /* bool for each lane: its processor has stopped */
    IdMap occupants;    /* processor + 1 -> the thread that last took it */
    GArray *engines;    /* their contexts */
    GArray *receipts;   /* as far as they have been foreseen */
    guint receipts_passed;
} Attribution;

/* Enters the ledger's stretch, by the machine's present state. */
void attribute_stretch(Attribution *attribution);

#endif
