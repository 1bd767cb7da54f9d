/* Traces made in memory, and a way to read any trace's report. */
#ifndef SUPPORT_SCRIPT_H
#define SUPPORT_SCRIPT_H

#include "support/test.h"
#include "table/document.h"
#include "trace/batch.h"
#include "trace/trace.h"

/* Adds names and events, in time order. It is called for each reading, and must repeat itself. */
typedef void Script(Catalog *catalog, Batch *batch, void *data);

Trace *script_trace(Script *script, void *data);

Json *json_of_document(const Document *document);
/* As `report --json` gives it. */
Json *json_of_report(Trace *trace);

#endif
