/* Times as Chrome traces write them. */
#ifndef READ_CHROME_MICROSECONDS_H
#define READ_CHROME_MICROSECONDS_H

#include "read/text_input.h"

/* From decimal text, rounded half up. A double would lose the last digits of a time since 1970.
 * False if it is no number, or not within TIME_LIMIT. */
bool microseconds_to_ns(Text text, int64_t *ns);

#endif
