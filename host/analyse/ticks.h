/* How a kernel's tick shows in a trace: as a record of its own, or else only as an interrupt. */
#ifndef ANALYSE_TICKS_H
#define ANALYSE_TICKS_H

#include "trace/catalog.h"

#include <string.h>

/* Its first argument is the kernel's count. */
static inline bool is_tick_record(const Catalog *catalog, const Event *event) {
    return event->kind == EVENT_META && strcmp(catalog->labels[event->id].name, "tick") == 0;
}

static inline bool is_tick_interrupt(const Catalog *catalog, Id context) {
    return g_ascii_strcasecmp(catalog->contexts[context].name, "SysTick") == 0;
}

#endif
