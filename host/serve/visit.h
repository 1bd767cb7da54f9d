/* The right to read a session, with a cursor that no other thread uses. */
#ifndef SERVE_VISIT_H
#define SERVE_VISIT_H

#include "serve/session.h"

typedef struct {
    Session *session;
    Index *index;
    Cursor cursor;
} Visit;

Visit *session_visit(Session *session, GError **error);
void visit_end(Visit *visit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Visit, visit_end)

#endif
