#include "support/qemu.h"
#include "target.h"

#include <glob.h>

const FuzzTarget *const fuzz_targets[] = {
    &tks_target,        &ram_target,          &stream_target, &flight_target,
    &systemview_target, &btf_target,          &chrome_target, &rusefi_target,
    &gdb_target,        &budgets_target,      &viewer_target, &description_target,
    &elf_target,        &rusefi_names_target, &events_target, NULL,
};

void fuzz_run(const FuzzTarget *target, const void *bytes, size_t size) {
    g_autofree uint8_t *copy = g_memdup2(bytes, size);
    if (size)
        target->run(copy, size);
}

char **split_lines(const uint8_t *bytes, size_t size) {
    g_autofree char *text = g_strndup((const char *)bytes, size);
    return g_strsplit(text, "\n", 0);
}

GBytes *bytes_of_file(const char *path) {
    char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        g_error("cannot read %s", path);
    return g_bytes_new_take(bytes, size);
}

const char *saved_by(const char *image) {
    g_free(qemu_run("mps2-an385", image));
    return scratch_path("trace.bin");
}

Trace *costs_trace(void) {
    return trace_open((const char *const[]){saved_by("fuzz-costs"), NULL}, NULL, NULL);
}

void add_files(GPtrArray *list, const char *kind, const FuzzTarget *target) {
    g_autofree char *pattern =
        g_build_filename(SOURCE_DIR, "tests/fuzz", kind, target->name, "*", NULL);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        g_ptr_array_add(list, bytes_of_file(found.gl_pathv[i]));
    globfree(&found);
}

GPtrArray *fuzz_seeds(const FuzzTarget *target) {
    GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    add_files(seeds, "seeds", target);
    if (target->add_seeds)
        target->add_seeds(seeds);
    return seeds;
}
