/* Looking things up in a report. */
#ifndef RTOS_ROWS_H
#define RTOS_ROWS_H

#include "support/test.h"

#define FIGURE(report, table, name, key) json_int(json_named(report, table, name), key)
#define WORDS(report, table, name, key) json_text(json_named(report, table, name), key)

/* How often `by` woke `task` from waiting for `from`. */
static inline int64_t wakes(Json *report, const char *task, const char *by, const char *from) {
    for (size_t i = 0; i < json_length(report, "wakes"); i++) {
        Json *row = json_item(report, "wakes", i);
        if (g_str_equal(json_text(row, "name"), task) && g_str_equal(json_text(row, "by"), by) &&
            g_str_equal(json_text(row, "from"), from))
            return json_int(row, "count");
    }
    return 0;
}

#endif
