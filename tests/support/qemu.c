#include "support/qemu.h"

#include <stdio.h>
#include <stdlib.h>

static void skip_program(const char *what) {
    printf("skipped: %s is missing\n", what);
    exit(77);
}

const char *firmware_path(const char *name) {
    g_autofree char *path = g_strconcat(BUILD_DIR "/firmware/", name, ".elf", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        skip_program(path);
    return g_intern_string(path);
}

GStrvBuilder *qemu_command(const char *board, const char *name) {
    bool is_riscv = g_str_equal(board, "riscv-virt");
    const char *program = is_riscv ? "qemu-system-riscv32" : "qemu-system-arm";
    g_autofree char *found = g_find_program_in_path(program);
    if (!found)
        skip_program(program);
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add_many(command, "env", "-C", scratch_path("."), "timeout", "120", program,
                            "-display", "none", "-monitor", "none", "-nic", "none", "-semihosting",
                            "-icount", "shift=7,sleep=off", "-kernel", firmware_path(name), NULL);
    if (is_riscv)
        g_strv_builder_add_many(command, "-M", "virt", "-smp", "2", "-bios", "none", NULL);
    else
        g_strv_builder_add_many(command, "-M", board, NULL);
    return command;
}

char *qemu_run(const char *board, const char *name) {
    g_autoptr(GStrvBuilder) command = qemu_command(board, name);
    g_strv_builder_add_many(command, "-serial", "null", NULL);
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_auto(Run) run = run_program((const char *const *)words);
    if (run.status != 0)
        fail_msg("%s ended with status %d: %s", name, run.status, run.err);
    return g_steal_pointer(&run.err);
}
