/* Reads a raw copy of a firmware's buffer (tickscope/image.h), alone or within a larger dump. */
#ifndef READ_NATIVE_IMAGE_H
#define READ_NATIVE_IMAGE_H

#include "read/format.h"
#include "read/native/cores.h"

extern const ReadFormat ram_image_format;

/* For copies taken one after another from a running target. The source reads the first, whose bytes
 * must stay until it has no more events. With no history, no later copy will come. */
Source *image_follow(const uint8_t *bytes, size_t size, Catalog *catalog,
                     const ReadOptions *options, History *history, GError **error);

/* Has the source go on with what is new in a later copy. False, and the source is of no more use,
 * if the target has started another recording. */
bool image_renew(Source *source, const uint8_t *bytes, size_t size, Catalog *catalog);

#endif
