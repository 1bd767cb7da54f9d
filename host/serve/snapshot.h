/* The answers that a report needs in order to do without the server. */
#ifndef SERVE_SNAPSHOT_H
#define SERVE_SNAPSHOT_H

#include "serve/session.h"

/* Base64 of a zlib stream, which viewer/embedded.js reads. It holds doubles, the first of which is
 * their number and the rest pictures, and then JSON that lists the pictures and other answers. The
 * session must have finished reading. */
char *snapshot_take(Session *session, const Document *verdict, GError **error);

#endif
