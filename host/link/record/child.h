/* The program being recorded, and the signals meant for it. */
#ifndef LINK_RECORD_CHILD_H
#define LINK_RECORD_CHILD_H

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int pid;
    int status;           /* as a shell gives it; -1 while the program runs */
    int signal;           /* that ended it, or 0 */
    bool has_heirs;       /* it has ended, but processes that it started have not */
    bool is_told_to_stop; /* a signal came when there was no program to pass it to */
    int gate, report;
    sigset_t signals, old_mask;
} Child;

/* Forks a process that waits for child_release(), so that the caller can attach to it first. */
bool child_prepare(Child *child, char **words, char **environment, GError **error);
/* Fails, with the status set, if the program cannot be run. */
bool child_release(Child *child, const char *program, GError **error);
/* Sleeps for at most that long, passes on signals, and brings the fields up to date. */
void child_wait(Child *child, int64_t ns);
void child_clear(Child *child);
/* The name of the fault that ended it, or null. */
const char *child_crash(const Child *child);
/* It exited with a status that means neither success nor that something was told to stop. */
bool child_has_failed(const Child *child);

#endif
