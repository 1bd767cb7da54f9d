/* Finds the streams in a file: an .SVDat with or without a header, or a dump of RAM. */
#ifndef READ_SYSTEMVIEW_CONTAINER_H
#define READ_SYSTEMVIEW_CONTAINER_H

#include "base/input.h"
#include "read/systemview/packet.h"

typedef struct {
    Framer framer; /* at the start of the stream */
    uint8_t *copy; /* holds its bytes if they had to be put in order; the caller frees it */
    bool is_espressif;
} Stream;

bool container_recognise(const uint8_t *head, size_t size);
/* Appends a Stream for each core. */
bool container_open(Input *input, Catalog *catalog, GArray *streams, GError **error);

#endif
