/* Takes the events out of the JSON, one at a time. */
#ifndef READ_CHROME_PARSER_H
#define READ_CHROME_PARSER_H

#include "read/text_input.h"
#include "trace/catalog.h"

typedef enum {
    MEMBER_PHASE,
    MEMBER_TIME,
    MEMBER_DURATION,
    MEMBER_PROCESS,
    MEMBER_THREAD,
    MEMBER_NAME,
    MEMBER_CATEGORY,
    MEMBER_ID,       /* or id2.global */
    MEMBER_LOCAL_ID, /* id2.local */
    MEMBER_ID_SCOPE,
    MEMBER_INSTANT_SCOPE,
    MEMBER_BIND_ID,
    MEMBER_FLOW_IN,
    MEMBER_FLOW_OUT,
    MEMBER_FRAME,  /* a key of "stackFrames" */
    MEMBER_PARENT, /* likewise */
    MEMBERS
} Member;

/* The parts of the file that hold elements. A stack frame has its key as MEMBER_FRAME. */
typedef enum {
    SECTION_NONE,
    SECTION_EVENTS,
    SECTION_SAMPLES,
    SECTION_FRAMES,
    SECTION_SYSTEM /* not read */
} Section;

typedef struct {
    Section section;
    Text members[MEMBERS]; /* numbers and booleans as written; empty when absent */
    const uint8_t *args;   /* flattened, with keys such as "data.nodes[0].id" */
    struct Parser *parser;
} Element;

typedef void ElementHandler(void *data, const Element *element);

bool parser_recognise(GBytes *text);
/* Faults go to the catalog. False and an error if there is no array of events. */
bool parser_run(GBytes *text, const Input *input, Catalog *catalog, ElementHandler *handler,
                void *data, GError **error);
/* Reports the element as damaged, with its position. */
void parser_complain(const Element *element, const char *what);

#endif
