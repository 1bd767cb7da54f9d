#include "read/arena/flight.h"
#include "read/btf/btf.h"
#include "read/chrome/chrome.h"
#include "read/format.h"
#include "read/link/stream_file.h"
#include "read/native/image.h"
#include "read/rusefi/rusefi.h"
#include "read/systemview/systemview.h"
#include "read/tks/tks.h"

/* Formats with a firm signature come first. */
const ReadFormat *const read_formats[] = {
    &tks_format,    &flight_format, &ram_image_format, &stream_format, &systemview_format,
    &chrome_format, &btf_format,    &rusefi_format,    NULL,
};
