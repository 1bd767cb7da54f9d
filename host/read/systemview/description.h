/* What the ids of an operating system's calls stand for: built in for FreeRTOS, read from a
 * SYSVIEW_<OS>.txt file, or announced by a module in the stream. */
#ifndef READ_SYSTEMVIEW_DESCRIPTION_H
#define READ_SYSTEMVIEW_DESCRIPTION_H

#include "trace/catalog.h"

/* What a call does to the model. Its first field is the task, object or address concerned. */
typedef enum {
    ROLE_NONE,
    ROLE_DELAY,
    ROLE_SUSPEND,
    ROLE_SET_PRIORITY,
    ROLE_INHERIT,
    ROLE_DISINHERIT,
    ROLE_CREATE_QUEUE, /* length first and type last */
    ROLE_DELETE_OBJECT,
    ROLE_PUT,
    ROLE_GET,
    ROLE_GET_OR_PEEK,
    ROLE_ALLOCATE,
    ROLE_FREE,
    ROLE_ENTER_FUNCTION,
    ROLE_LEAVE_FUNCTION
} CallRole;

/* When a call's outcome is known. */
typedef enum {
    ANSWER_NONE,         /* it is recorded once it has happened */
    ANSWER_TRUE_IS_GOOD, /* it is recorded on entry, and its result follows */
    ANSWER_ZERO_IS_GOOD
} CallAnswer;

typedef struct {
    char *key;
    char letter;        /* as in the file: u, d, x, p, t, I, s and so on */
    GHashTable *values; /* number -> name, or null */
} Parameter;

typedef struct {
    char *name;
    GArray *parameters; /* Parameter */
    GArray *results;    /* Parameter */
    CallRole role;
    CallAnswer answer;
    ObjectKind object_kind;
    Id label; /* the reader's; 0 until first used */
} CallType;

typedef struct {
    GPtrArray *calls;   /* CallType or null, by id */
    GHashTable *types;  /* name -> Parameter */
    GHashTable *states; /* cause -> name */
    uint32_t state_mask;
    bool low_priority_first;
} Description;

Description *description_new(void);
void description_free(Description *description);

/* The first definition of an id stands. */
void description_add_call(Description *description, uint32_t id, const char *name,
                          const char *parameters);
bool description_load(Description *description, const char *path, GError **error);
void description_add_module(Description *description, uint32_t first_id, const char *text);

static inline CallType *description_call(const Description *description, uint32_t id) {
    return id < description->calls->len ? description->calls->pdata[id] : NULL;
}

/* In known_calls.c. */
void description_add_freertos(Description *description, bool is_espressif);
/* Fills in the role of a call whose name is known. */
void description_find_role(CallType *call, bool is_recorded_on_entry);

#endif
