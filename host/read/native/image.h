/* Reads a raw copy of a firmware's buffer (tickscope/image.h), alone or within a larger dump. */
#ifndef READ_NATIVE_IMAGE_H
#define READ_NATIVE_IMAGE_H

#include "read/format.h"

extern const ReadFormat ram_image_format;

#endif
