/* The viewer as one file that needs no server: for attaching to a CI run. */
#ifndef SERVE_HTML_H
#define SERVE_HTML_H

#include "base/output.h"
#include "serve/session.h"

/* Waits for the session to read the trace. The verdict, which may be null, goes at the top. */
bool html_write(Session *session, const Document *verdict, Output *output, GError **error);

#endif
