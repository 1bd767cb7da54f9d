#include "read/format.h"
#include "read/native/image.h"

/* Formats with a firm signature come first. */
const ReadFormat *const read_formats[] = {
    &ram_image_format,
    NULL,
};
