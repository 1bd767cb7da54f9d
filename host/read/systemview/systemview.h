/* SEGGER SystemView recordings. */
#ifndef READ_SYSTEMVIEW_SYSTEMVIEW_H
#define READ_SYSTEMVIEW_SYSTEMVIEW_H

#include "read/format.h"

extern const ReadFormat systemview_format;

#endif
