/* What the rest of the core may ask of the drain, from the context that calls tks_drain. */
#ifndef TICKSCOPE_DRAIN_H
#define TICKSCOPE_DRAIN_H

#include "core.h"

/* Sends every name and site next, without waiting for their turn. */
TKS_UNTRACED_ void tks_drain_describe(void);

#endif
