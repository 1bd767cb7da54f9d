#include "read/chrome/own.h"

#include "read/chrome/chrome.h"
#include "read/chrome/microseconds.h"

static void add_log(Catalog *catalog, Sorter *sorter, const Element *element, Event event) {
    Arg level;
    Text text = element->members[MEMBER_NAME];
    g_autoptr(GByteArray) args = g_byte_array_new();
    args_reset(args);
    args_add_text(args, "", text.size ? text.text : "", (gssize)text.size);
    event.kind = EVENT_LOG;
    event.id = catalog_label(catalog, "%s", -1);
    event.args = args->data;
    bool has_level = args_find(element->args, "level", &level) && level.type == ARG_TEXT;
    for (unsigned i = 0; has_level && i < LOG_LEVELS; i++)
        if (strcmp(level.text, event_shapes[EVENT_LOG].details[i]) == 0)
            event.detail = (uint8_t)i;
    sorter_add(sorter, &event);
}

/* A gap lasts until the next event of its lane. */
static void add_loss(Sorter *sorter, const Element *element, Event event) {
    Arg lost;
    int64_t duration = 0;
    bool is_counted = args_find(element->args, "events", &lost) && lost.type == ARG_INT;
    Event loss = {
        event.time, {is_counted ? lost.value : 0}, .lane = event.lane, .kind = EVENT_LOST};
    sorter_add(sorter, &loss);
    if (microseconds_to_ns(element->members[MEMBER_DURATION], &duration) && duration > 0)
        event.time = MIN(event.time + duration, TIME_LIMIT);
    sorter_add(sorter, &event);
}

bool own_take(Catalog *catalog, Sorter *sorter, const Element *element, char phase, Event *event) {
    Text category = element->members[MEMBER_CATEGORY];
    Arg why;
    bool is_incomplete = args_find(element->args, "incomplete", &why) && why.type == ARG_TEXT;
    bool is_end = phase == 'E' || phase == 'e';
    if (text_is(category, CHROME_LOG_CATEGORY)) {
        add_log(catalog, sorter, element, *event);
    } else if (text_is(category, CHROME_LOSS_CATEGORY)) {
        add_loss(sorter, element, *event);
    } else if (text_starts(category, CHROME_OWN_CATEGORIES) ||
               (is_incomplete && is_end && strcmp(why.text, "no begin") != 0)) {
        /* An end that was only drawn leaves its span open, or cut by a gap. */
        if (is_incomplete && phase == 'E' && strcmp(why.text, "unfinished") != 0)
            *event = (Event){event->time, .lane = event->lane, .kind = EVENT_LOST};
        sorter_add(sorter, event);
    } else {
        event->flags = is_incomplete && !is_end ? EVENT_RESTATED : 0;
        return false;
    }
    return true;
}
