/* Serves the page and its questions to the user's own browser, and to nothing else. */
#ifndef SERVE_HTTP_H
#define SERVE_HTTP_H

#include "serve/session.h"

typedef struct Server Server;

/* On the loopback address. With port 0 the system chooses one. The session must outlive it. */
Server *server_start(Session *session, uint16_t port, GError **error);
void server_stop(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_stop)

/* Whoever knows this address can read the trace. The caller frees it. */
char *server_address(const Server *server);
/* Leads there once. For a command line, which other users of the machine can see. */
char *server_launch_address(const Server *server);

#endif
