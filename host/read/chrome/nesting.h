/* Turns the slices of a Chrome trace, sorted by their beginnings, into begins and ends that nest.
 */
#ifndef READ_CHROME_NESTING_H
#define READ_CHROME_NESTING_H

#include "trace/catalog.h"
#include "trace/source.h"

/* In the sorted events, an EVENT_SPAN_BEGIN has this as its detail and its end as its value. */
typedef enum {
    SLICE_BEGUN,   /* a B event. Its end is a guess that only breaks ties, and an E follows */
    SLICE_COMPLETE /* an X event */
} SliceForm;

/* Takes over the source. Events at TIME_UNSTATED are moved to the start, and to its lane. */
Source *nesting_new(Source *sorted, const Catalog *catalog, int64_t start, Id first_lane);
#define TIME_UNSTATED (-TIME_LIMIT)

#endif
