/* Arguments as a JSON object. */
#ifndef WRITE_ARGS_JSON_H
#define WRITE_ARGS_JSON_H

#include "base/output.h"
#include "trace/args.h"

/* A pointer is written as text in hexadecimal, and an argument with no key as "value". */
void json_args(Output *output, const uint8_t *args);

#endif
