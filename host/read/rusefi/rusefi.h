/* The performance trace buffer of rusEFI and FOME. */
#ifndef READ_RUSEFI_RUSEFI_H
#define READ_RUSEFI_RUSEFI_H

#include "read/format.h"

enum {
    RUSEFI_EVENTS = 256
};

extern const ReadFormat rusefi_format;

/* Sets the names of the PE enum, which live as long as the catalog, and leaves the others. */
bool rusefi_load_names(const char *header_path, Catalog *catalog, const char *names[RUSEFI_EVENTS],
                       GError **error);

#endif
