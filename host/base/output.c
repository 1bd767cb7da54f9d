#include "base/output.h"

#include "base/background.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* A thread that writes behind gets this much at once, so that waking it is rare. */
#define BEHIND_BUFFER_SIZE (8 * OUTPUT_BUFFER_SIZE)

struct OutputTarget {
    int descriptor;
    GString *string;
    char *path;
    char *temporary_path; /* null once the file is in place */
    Background *writer;
    GAsyncQueue *spares; /* buffers that it has done with: a new one costs page faults */
    int writer_error;
    char *buffer;
    size_t size;
};

static Output *output_new(const char *path, int descriptor) {
    struct OutputTarget *target = g_new0(struct OutputTarget, 1);
    target->descriptor = descriptor;
    target->path = g_strdup(path);
    target->buffer = g_malloc(target->size = OUTPUT_BUFFER_SIZE);
    Output output = {
        .at = target->buffer, .end = target->buffer + OUTPUT_BUFFER_SIZE, .target = target};
    return g_memdup2(&output, sizeof output);
}

Output *output_open(const char *path, GError **error) {
    if (!path || strcmp(path, "-") == 0)
        return output_new("standard output", STDOUT_FILENO);
    GStatBuf old;
    bool exists = g_stat(path, &old) == 0;
    bool is_special = exists && !S_ISREG(old.st_mode);
    /* Replace what a link points to, and not the link. */
    g_autofree char *real_path = exists && !is_special ? realpath(path, NULL) : NULL;
    g_autoptr(Output) output = output_new(real_path ? real_path : path, -1);
    struct OutputTarget *target = output->target;
    if (is_special) {
        target->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else if (!exists || g_access(path, W_OK) == 0) {
        g_autofree char *temporary = g_strconcat(target->path, ".XXXXXX", NULL);
        int mode = exists ? (int)(old.st_mode & 0777) : 0666;
        target->descriptor = g_mkstemp_full(temporary, O_RDWR | O_CLOEXEC, mode);
        if (target->descriptor >= 0)
            target->temporary_path = g_steal_pointer(&temporary);
    }
    if (target->descriptor < 0) {
        error_from_errno(error, "write", path);
        return NULL;
    }
    return g_steal_pointer(&output);
}

Output *output_to_string(GString *string) {
    Output *output = output_new("memory", -1);
    output->target->string = string;
    return output;
}

const char *output_temporary_path(const Output *output) {
    return output->target->temporary_path;
}

bool output_is_terminal(const Output *output) {
    return isatty(output->target->descriptor);
}

/* Returns errno, or 0. */
static int write_all(int descriptor, const char *bytes, size_t size) {
    while (size) {
        ssize_t written = write(descriptor, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

static void write_behind(void *item, void *data) {
    struct OutputTarget *target = data;
    size_t size = 0;
    char *buffer = g_bytes_unref_to_data(item, &size);
    if (!target->writer_error)
        g_atomic_int_set(&target->writer_error, write_all(target->descriptor, buffer, size));
    g_async_queue_push_front(target->spares, buffer);
}

static char *spare_buffer(struct OutputTarget *target, size_t size) {
    return g_realloc(g_async_queue_try_pop(target->spares), MAX(size, BEHIND_BUFFER_SIZE));
}

void output_write_behind(Output *output) {
    output->target->spares = g_async_queue_new_full(g_free);
    output->target->writer = background_new(write_behind, output->target);
}

static void catch_up(Output *output) {
    background_free(g_steal_pointer(&output->target->writer));
    g_clear_pointer(&output->target->spares, g_async_queue_unref);
    if (!output->error)
        output->error = output->target->writer_error;
}

static void deliver(Output *output, const char *bytes, size_t size) {
    struct OutputTarget *target = output->target;
    if (target->string) {
        g_string_append_len(target->string, bytes, (gssize)size);
    } else if (target->writer) {
        /* The buffer itself is handed over, which spares a copy. */
        bool is_buffer = bytes == target->buffer;
        char *given = is_buffer ? target->buffer : memcpy(spare_buffer(target, size), bytes, size);
        background_give(target->writer, g_bytes_new_take(given, size));
        if (is_buffer)
            target->buffer = spare_buffer(target, target->size = BEHIND_BUFFER_SIZE);
        output->error = g_atomic_int_get(&target->writer_error);
    } else if (!output->error) {
        output->error = write_all(target->descriptor, bytes, size);
    }
}

void output_flush(Output *output) {
    deliver(output, output->target->buffer, (size_t)(output->at - output->target->buffer));
    output->at = output->target->buffer;
    output->end = output->at + output->target->size;
}

void output_bytes_slowly(Output *output, const void *bytes, size_t size) {
    output_flush(output);
    deliver(output, bytes, size);
}

void output_printf(Output *output, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    output_text(output, text);
}

bool output_publish(Output *output, GError **error) {
    struct OutputTarget *target = output->target;
    if (target->temporary_path)
        flock(target->descriptor, LOCK_EX | LOCK_NB);
    if (target->temporary_path && g_rename(target->temporary_path, target->path) != 0)
        return error_from_errno(error, "write", target->path);
    g_free(g_steal_pointer(&target->temporary_path));
    return true;
}

bool output_commit(Output *output, GError **error) {
    output_flush(output);
    catch_up(output);
    errno = output->error;
    return output->error ? error_from_errno(error, "write", output->target->path)
                         : output_publish(output, error);
}

void output_free(Output *output) {
    if (!output)
        return;
    catch_up(output);
    struct OutputTarget *target = output->target;
    if (target->descriptor >= 0 && target->descriptor != STDOUT_FILENO)
        close(target->descriptor);
    if (target->temporary_path)
        g_unlink(target->temporary_path);
    g_free(target->temporary_path);
    g_free(target->path);
    g_free(target->buffer);
    g_free(target);
    g_free(output);
}
