/* The answers that a report needs in order to do without the server. */
#ifndef SERVE_SNAPSHOT_H
#define SERVE_SNAPSHOT_H

#include "base/output.h"
#include "serve/session.h"

/* Writes pairs of lines from squeeze.h, which viewer/embedded.js reads: JSON that lists answers and
 * pictures, and then the doubles of those pictures. The finest pictures come first. The session
 * must have finished reading. */
bool snapshot_write(Session *session, const Document *verdict, Output *output, GError **error);

#endif
