/* JSON values for writers that lay out their own objects. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/output.h"

/* Writes UTF-8 text as a quoted string. */
void json_string(Output *output, const char *text);
/* Writes null for an infinity or a NaN, which JSON lacks. */
void json_real(Output *output, double value);

#endif
