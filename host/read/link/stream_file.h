/* Reads a file of the bytes that tks_drain yielded. */
#ifndef READ_LINK_STREAM_FILE_H
#define READ_LINK_STREAM_FILE_H

#include "read/format.h"

extern const ReadFormat stream_format;

#endif
