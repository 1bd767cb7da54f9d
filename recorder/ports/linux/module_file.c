/* What a reader needs to look an address up in a program or library. */
#include "session.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

void tks_find_module_file(tks_module_file *file, const char *name) {
    struct stat status = {0};
    if (!realpath(*name ? name : "/proc/self/exe", file->path))
        snprintf(file->path, sizeof file->path, "%s", name);
    stat(file->path, &status);
    file->written_at = status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec;
}
