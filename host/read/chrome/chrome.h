/* The Trace Event format of Chrome, which many other programs write. */
#ifndef READ_CHROME_CHROME_H
#define READ_CHROME_CHROME_H

#include "read/format.h"

/* Categories that tickscope's own files use for what the format lacks. A loss is a slice as long as
 * its gap, with the argument "events". A log is an instant whose name is its text, with the
 * argument "level". Others with the prefix only picture what cannot be read back. */
#define CHROME_OWN_CATEGORIES "tickscope."
#define CHROME_LOSS_CATEGORY CHROME_OWN_CATEGORIES "lost"
#define CHROME_LOG_CATEGORY CHROME_OWN_CATEGORIES "log"
/* An argument of the thread_name of a GPU's queue. */
#define CHROME_GPU_KEY "is_gpu"

extern const ReadFormat chrome_format;

#endif
