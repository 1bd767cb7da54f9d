/* Errors are GErrors whose message is fit to show to the user. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Both set the error and return false, for `return error_set(error, ...)`. */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "cannot ACTION PATH: " and the text of errno. */
bool error_from_errno(GError **error, const char *action, const char *path);

#endif
