/* Enters time in an account. Shared by the files that take one. */
#ifndef ANALYSE_EXPLAIN_LEDGER_H
#define ANALYSE_EXPLAIN_LEDGER_H

#include "analyse/explain/account.h"
#include "base/id_map.h"

typedef struct {
    Account *account;
    IdMap parts, rows;
    int64_t begin, end; /* the stretch being entered, in which nothing changes */
} Ledger;

Ledger ledger_open(const Instance *instance);
Account *ledger_close(Ledger *ledger);

/* Adds the stretch to a part, which it makes if need be, and returns the part's index. */
uint32_t ledger_add(Ledger *ledger, const PartKey *key, Id context);
void ledger_blame(Ledger *ledger, PartKind kind, Id context, Id lane);
void ledger_shade(Ledger *ledger, Id context, Shade shade);

#endif
