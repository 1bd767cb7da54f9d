/* What links need of the operating system. */
#ifndef LINK_SYSTEM_H
#define LINK_SYSTEM_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* These return a descriptor, or -1. */
int system_connect(const char *host_and_port, GError **error);
/* A terminal is made raw, at that many baud. */
int system_open(const char *path, int64_t baud, bool writes, GError **error);

/* Appends what can be read within `wait_us`. False at the end of the input, or on an error. */
bool system_read(int descriptor, GByteArray *bytes, int64_t wait_us);
bool system_write(int descriptor, const void *bytes, size_t size);

/* From now on, Ctrl-C and requests to terminate only make system_is_interrupted() true. */
void system_catch_interrupts(void);
bool system_is_interrupted(void);

#endif
