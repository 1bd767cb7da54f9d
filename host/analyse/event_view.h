/* One event as a list shows it, with what only the machine knows filled in. For use in an
 * observer's on_event, before the event takes effect. */
#ifndef ANALYSE_EVENT_VIEW_H
#define ANALYSE_EVENT_VIEW_H

#include "machine/machine.h"

#define NO_DURATION (-1)

typedef struct {
    Id actor; /* for a switch or an interrupt's entry, the context that it displaces */
    List list;
    Id subject;       /* what it is about, even where the event leaves that to be understood */
    int64_t duration; /* of the span or interrupt that it ends, or NO_DURATION */
} EventView;

EventView event_view(const Machine *machine, const Event *event);

/* Calls back with each value that the event's kind gives a meaning, and then with each argument.
 * A log's arguments are left to log_append_text(). */
typedef void FieldVisitor(void *data, const Arg *field, bool is_argument);
void event_visit_fields(const Catalog *catalog, const Event *event, FieldVisitor *visit,
                        void *data);

/* Appends the event's detail and fields, or a log's level and text. Nothing is escaped. */
void event_append_details(GString *text, const Catalog *catalog, const Event *event);

#endif
