/* Decodes on a second core while the first analyses. The thread starts only once reading has gone
 * on for a while, so small traces and short visits after a seek never pay for it. */
#ifndef TRACE_READ_AHEAD_H
#define TRACE_READ_AHEAD_H

#include "trace/source.h"

/* Owns `inner`, which must be able to seek. */
Source *read_ahead_new(Source *inner);

/* The inner source calls this before it changes the catalog. It returns once the caller of `next`
 * is waiting, which it goes on doing until the inner source has given its batch. Takes null. */
void read_ahead_catch_up(Source *source);

#endif
