/* Formats logs on the host, as the target's printf would have. */
#ifndef TRACE_LOG_TEXT_H
#define TRACE_LOG_TEXT_H

#include <glib.h>
#include <stdint.h>

/* Appends `format` filled in from `args`. Text that needs no formatting travels as "%s" with one
 * text argument.
 *
 * An integer is taken at its full 64 bits by %l, %ll, %j, %z and %t, so a reader extends it as
 * the target's type demands. A conversion that does not fit its argument prints the argument as
 * it is, and one with no argument left is copied. */
void log_append_text(GString *text, const char *format, const uint8_t *args);

#endif
