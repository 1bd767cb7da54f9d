/* Runs the images that tickscope_firmware() builds. QEMU works in the scratch folder, so a file
 * that the firmware writes is at scratch_path(name). What it prints goes to standard error. */
#ifndef SUPPORT_QEMU_H
#define SUPPORT_QEMU_H

#include "support/test.h"

/* The image of that name. If it was not built, for want of a cross compiler, the test program ends
 * and is reported as skipped. The string lasts until the program ends. */
const char *firmware_path(const char *name);

/* The command for a board, with a time limit, to which a caller may add a -serial option or the
 * like. Each instruction takes 128 ns, and time skips ahead while the processor sleeps. */
GStrvBuilder *qemu_command(const char *board, const char *name);

/* Runs to the end, and fails the test unless main returned 0. The caller frees what was printed. */
char *qemu_run(const char *board, const char *name);

#endif
