/* The file of a Linux flight recorder, whether or not its program still runs. */
#ifndef READ_ARENA_FLIGHT_H
#define READ_ARENA_FLIGHT_H

#include "read/format.h"

extern const ReadFormat flight_format;

#endif
