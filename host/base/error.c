#include "base/error.h"

#include <errno.h>

bool error_set(GError **error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_propagate_error(
        error, g_error_new_valist(g_quark_from_static_string("tickscope"), 0, format, values));
    va_end(values);
    return false;
}

bool error_from_errno(GError **error, const char *action, const char *path) {
    return error_set(error, "cannot %s %s: %s", action, path, g_strerror(errno));
}
