#include "base/input.h"

#include "base/error.h"
#include "base/unpack.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

int input_temporary_file(GError **error) {
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("tickscope-XXXXXX", &path, error);
    if (descriptor >= 0)
        g_unlink(path);
    return descriptor;
}

static bool replace_with_copy(Input *input, Packing packing, GError **error) {
    int copy = input_temporary_file(error);
    if (copy < 0)
        return false;
    bool is_done = unpack(packing, input->descriptor, copy, &input->damage, error);
    close(input->descriptor);
    input->descriptor = copy;
    if (!is_done)
        g_prefix_error(error, "%s: ", input->name);
    return is_done;
}

static bool make_plain(Input *input, GError **error) {
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0)
        return error_from_errno(error, "read", input->name);
    if (S_ISDIR(status.st_mode))
        return error_set(error, "%s is a folder, not a trace", input->name);
    if (!S_ISREG(status.st_mode) && !replace_with_copy(input, PACKING_NONE, error))
        return false;
    uint8_t head[UNPACK_HEAD_SIZE] = {0};
    input_read(input, 0, head, sizeof head);
    Packing packing = unpack_recognise(head);
    lseek(input->descriptor, 0, SEEK_SET);
    if (packing != PACKING_NONE && !replace_with_copy(input, packing, error))
        return false;
    input->size = (uint64_t)lseek(input->descriptor, 0, SEEK_END);
    return true;
}

Input *input_open(const char *path, GError **error) {
    bool is_standard = strcmp(path, "-") == 0;
    g_autoptr(Input) input = g_new0(Input, 1);
    input->name = g_strdup(is_standard ? "standard input" : path);
    input->descriptor = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    return make_plain(input, error) ? g_steal_pointer(&input) : NULL;
}

void input_free(Input *input) {
    if (!input)
        return;
    if (input->mapping)
        munmap(input->mapping, input->size);
    if (input->descriptor >= 0)
        close(input->descriptor);
    g_free(input->name);
    g_free(input->damage);
    g_free(input);
}

size_t input_read(const Input *input, uint64_t offset, void *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t got =
            pread(input->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            break;
        done += (size_t)got;
    }
    return done;
}

bool input_is_growing(const Input *input) {
    if (flock(input->descriptor, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(input->descriptor, LOCK_UN);
    return false;
}

const uint8_t *input_map(Input *input, GError **error) {
    if (input->mapping)
        return input->mapping;
    void *mapping = mmap(NULL, input->size, PROT_READ, MAP_PRIVATE, input->descriptor, 0);
    if (mapping == MAP_FAILED)
        error_from_errno(error, "read", input->name);
    else
        input->mapping = mapping;
    return input->mapping;
}

void input_trim(const Input *input) {
    if (input->mapping)
        madvise(input->mapping, input->size, MADV_DONTNEED);
}
