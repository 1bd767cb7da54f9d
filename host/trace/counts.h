/* What a hardware or software counter counted. It is an EVENT_META just before the end of its span,
 * whose label is in this category and names the counter or ratio. */
#ifndef TRACE_COUNTS_H
#define TRACE_COUNTS_H

#include "trace/catalog.h"

#include <string.h>

#define COUNT_CATEGORY "tickscope.count"

/* Its arguments. */
#define COUNT_VALUE "count"
#define COUNT_DIVISOR "per" /* only a ratio has one */
#define COUNT_DOUBT "doubt" /* in place of those: "missing", "multiplexed" or "wrapped" */
#define COUNT_ALONE "alone" /* it belongs to no span */

static inline bool event_is_count(const Catalog *catalog, const Event *event) {
    return event->kind == EVENT_META && event->id &&
           strcmp(catalog->labels[event->id].category, COUNT_CATEGORY) == 0;
}

#endif
