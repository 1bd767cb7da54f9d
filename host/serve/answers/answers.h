/* The questions that the page may ask. Each has a file here, which says what it takes and gives. */
#ifndef SERVE_ANSWERS_ANSWERS_H
#define SERVE_ANSWERS_ANSWERS_H

#include "serve/request.h"

typedef bool Responder(const Request *request, GError **error);

Responder answer_events, answer_explain, answer_flame, answer_layout, answer_locate, answer_pieces,
    answer_report, answer_series, answer_statistics, answer_status, answer_step;

/* Id: the contexts in the account of the item, perhaps more than once. */
GArray *explain_contexts(const Request *request, Item item);

/* Null when there is no such question. */
Responder *responder_for(const char *question);

/* Appends the answer, which is JSON for all but "pieces". The parameters map text to text. If the
 * socket `asker` closes, the answer may be cut short. */
bool answer(Session *session, const char *question, GHashTable *parameters, int asker,
            GString *text, GError **error);

#endif
