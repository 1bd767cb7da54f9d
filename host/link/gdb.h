/* A client of GDB's remote protocol, enough to read and write a target's memory. */
#ifndef LINK_GDB_H
#define LINK_GDB_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Gdb Gdb;

/* A server halts its target when a client connects. */
Gdb *gdb_connect(const char *host_and_port, GError **error);
/* Leaves the target running. */
void gdb_free(Gdb *gdb);

/* False once the server has gone, or has not answered. Every call fails from then on. */
bool gdb_is_connected(const Gdb *gdb);

/* Both halt the target, which is all that the protocol allows. */
bool gdb_read(Gdb *gdb, uint64_t address, void *bytes, size_t size);
bool gdb_write(Gdb *gdb, uint64_t address, const void *bytes, size_t size);
void gdb_resume(Gdb *gdb);

#endif
