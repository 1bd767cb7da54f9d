#include "link/companion.h"

#include "base/error.h"

char *companion_path(const char *name, GError **error) {
    g_autofree char *tool = g_file_read_link("/proc/self/exe", error);
    if (!tool)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(tool);
    g_autofree char *built = g_build_filename(folder, "companions", name, NULL);
    if (g_file_test(built, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&built);
    g_autofree char *installed = g_build_filename(folder, COMPANIONS_FROM_TOOL, name, NULL);
    if (g_file_test(installed, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&installed);
    error_from_errno(error, "find", installed);
    return NULL;
}
