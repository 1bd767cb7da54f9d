/* What the host says to a target. Nothing is sent unless the user has asked for it. */
#ifndef LINK_REQUESTS_H
#define LINK_REQUESTS_H

#include "link/port.h"

typedef struct {
    char **commands;    /* as the user gave them; null ends them */
    bool is_systemview; /* such a target is silent until it is started */
    bool is_counted;    /* SystemView over its own TCP: each message begins with its length */
    bool is_sent;       /* the commands */
    size_t reply_bytes; /* of the target's greeting, still to come */
    uint32_t modules;   /* asked for so far */
} Requests;

bool requests_check(const Requests *requests, GError **error);

/* Call each time the link opens. Fails if there are commands and no way back. */
bool requests_greet(Requests *requests, Port *port, GError **error);

/* Removes the target's greeting from what has arrived. */
void requests_take_reply(Requests *requests, GByteArray *bytes);

/* A SystemView target describes each of its modules only when asked. */
void requests_ask_for_modules(Requests *requests, Port *port, uint32_t count);

#endif
