/* What tickscope's own Chrome export adds to the format. */
#ifndef READ_CHROME_OWN_H
#define READ_CHROME_OWN_H

#include "read/chrome/parser.h"
#include "read/sorter.h"

/* The event has its time, lane and arguments. True if the element has been dealt with; otherwise
 * it is an ordinary one, and the event may have been given flags. */
bool own_take(Catalog *catalog, Sorter *sorter, const Element *element, char phase, Event *event);

#endif
