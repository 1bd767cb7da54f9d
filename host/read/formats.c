#include "read/format.h"

/* Formats with a firm signature come first. */
const ReadFormat *const read_formats[] = {
    NULL,
};
