/* Opens files of any supported format as one trace. */
#ifndef READ_OPEN_H
#define READ_OPEN_H

#include "read/format.h"
#include "trace/trace.h"

/* Null ends the paths, and "-" is standard input. The options must outlive the trace; null
 * stands for none. */
Trace *trace_open(const char *const *paths, const ReadOptions *options, GError **error);

#endif
