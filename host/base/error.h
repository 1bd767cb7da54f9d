/* Errors are GErrors whose message is fit to show to the user. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* What the message about a mismatched ELF file says, so that `doctor` can tell it. */
#define ELF_OF_ANOTHER_BUILD "is from another build than the one that made this recording"

/* Both set the error and return false, for `return error_set(error, ...)`. */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "cannot ACTION PATH: " and the text of errno. */
bool error_from_errno(GError **error, const char *action, const char *path);

#endif
