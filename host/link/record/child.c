#include "link/record/child.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_TIMED_OUT = 124, /* of timeout(1) */
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNALLED = 128
};

static const int passed_on[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};

static G_NORETURN void become_program(const Child *child, int gate, int report, char **words,
                                      char **environment) {
    char go;
    if (read(gate, &go, 1) != 1)
        _exit(STATUS_CANNOT_RUN);
    sigprocmask(SIG_SETMASK, &child->old_mask, NULL);
    execvpe(words[0], words, environment);
    int cause = errno;
    bool is_told = write(report, &cause, sizeof cause) == sizeof cause;
    _exit(is_told && cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

bool child_prepare(Child *child, char **words, char **environment, GError **error) {
    int gate[2];
    int report[2];
    if (pipe2(gate, O_CLOEXEC) != 0 || pipe2(report, O_CLOEXEC) != 0)
        return error_from_errno(error, "run", words[0]);
    *child = (Child){.status = -1, .gate = gate[1], .report = report[0]};
    sigemptyset(&child->signals);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++)
        sigaddset(&child->signals, passed_on[i]);
    /* The last two must give a write error, and not end the recording unfinished. */
    sigaddset(&child->signals, SIGCHLD);
    sigaddset(&child->signals, SIGXFSZ);
    sigaddset(&child->signals, SIGPIPE);
    sigprocmask(SIG_BLOCK, &child->signals, &child->old_mask);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    child->pid = fork();
    if (child->pid == 0) {
        close(gate[1]);
        become_program(child, gate[0], report[1], words, environment);
    }
    if (child->pid < 0)
        error_from_errno(error, "run", words[0]);
    close(gate[0]);
    close(report[1]);
    return child->pid > 0;
}

static void note_end(Child *child, int status) {
    child->signal = WIFEXITED(status) ? 0 : WTERMSIG(status);
    child->status = child->signal ? STATUS_SIGNALLED + child->signal : WEXITSTATUS(status);
}

bool child_release(Child *child, const char *program, GError **error) {
    int cause = 0;
    if (write(child->gate, "", 1) == 1 && read(child->report, &cause, sizeof cause) == 0)
        return true;
    int status = 0;
    waitpid(child->pid, &status, 0);
    note_end(child, status);
    errno = cause;
    return error_from_errno(error, "run", program);
}

static void pass_on(Child *child, const siginfo_t *signal) {
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++) {
        if (signal->si_signo != passed_on[i])
            continue;
        child->is_told_to_stop = child->status >= 0;
        /* The terminal has already sent its keys to the whole group. */
        bool is_key = signal->si_code == SI_KERNEL && signal->si_signo != SIGHUP;
        if (child->status < 0 && !is_key && signal->si_pid != child->pid)
            kill(child->pid, signal->si_signo);
    }
}

void child_wait(Child *child, int64_t ns) {
    siginfo_t signal;
    if (sigtimedwait(&child->signals, &signal, &(struct timespec){.tv_nsec = ns}) < 0)
        return;
    pass_on(child, &signal);
    int status;
    int pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
        if (pid == child->pid)
            note_end(child, status);
    child->has_heirs = child->status >= 0 && pid == 0;
}

void child_clear(Child *child) {
    if (!child->pid)
        return;
    close(child->gate);
    close(child->report);
    sigdelset(&child->signals, SIGXFSZ);
    sigdelset(&child->signals, SIGPIPE);
    while (sigtimedwait(&child->signals, NULL, &(struct timespec){0}) > 0)
        continue;
    sigaddset(&child->old_mask, SIGXFSZ);
    sigaddset(&child->old_mask, SIGPIPE);
    sigprocmask(SIG_SETMASK, &child->old_mask, NULL);
}

const char *child_crash(const Child *child) {
    static const int faults[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        if (child->signal == faults[i])
            return g_strsignal(faults[i]);
    return NULL;
}

bool child_has_failed(const Child *child) {
    static const int requests[] = {SIGHUP, SIGINT, SIGKILL, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
        if (child->status == STATUS_SIGNALLED + requests[i])
            return false;
    return !child->signal && child->status > 0 && child->status != STATUS_TIMED_OUT;
}
