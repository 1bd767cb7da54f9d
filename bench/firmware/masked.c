#include "masked.h"

#include "support/bench.h"
#include "support/qemu.h"

#include <stdio.h>
#include <stdlib.h>

#define LONGEST_COUNTED 1000

typedef enum {
    OTHER,
    MASKS,
    UNMASKS
} Effect;

static Effect effect_of(const char *instruction) {
    static const struct {
        const char *pattern;
        Effect effect;
    } patterns[] = {
        {"*cpsid*", MASKS},       {"*cpsie*", UNMASKS},  {"*msr*PRIMASK*", UNMASKS},
        {"*30047?73*", MASKS},    {"*30047?f3*", MASKS}, {"* 300?2073*", UNMASKS},
        {"* 300?a073*", UNMASKS}, /* RISC-V, by encoding: csrrci and csrs on mstatus */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (g_pattern_match_simple(patterns[i].pattern, instruction))
            return patterns[i].effect;
    return OTHER;
}

/* From addresses to effects. */
static GHashTable *disassemble(const char *board, const char *image) {
    bool is_riscv = g_str_has_prefix(board, "riscv");
    g_auto(Run) run = RUN(is_riscv ? "riscv64-unknown-elf-objdump" : "arm-none-eabi-objdump", "-d",
                          firmware_path(image));
    GHashTable *effects = g_hash_table_new(NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(g_strdelimit(run.out, "\t", ' '), "\n", -1);
    for (char **line = lines; *line; line++) {
        char *rest;
        unsigned long address = strtoul(*line, &rest, 16);
        if (*rest == ':')
            g_hash_table_insert(effects, GSIZE_TO_POINTER(address),
                                GINT_TO_POINTER(effect_of(rest)));
    }
    return effects;
}

static FILE *log_of_run(const char *board, const char *image) {
    const char *path = scratch_path("steps.log");
    g_autoptr(GStrvBuilder) command = qemu_command(board, image);
    g_strv_builder_add_many(command, "-serial", "null", "-singlestep", "-d", "exec,nochain", "-D",
                            path, NULL);
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_auto(Run) run = run_program((const char *const *)words);
    FILE *log = run.status == 0 ? fopen(path, "r") : NULL;
    if (!log)
        g_error("%s did not run: %s", image, run.err);
    return log;
}

Stretches masked_stretches(const char *board, const char *image) {
    g_autoptr(GHashTable) effects = disassemble(board, image);
    FILE *log = log_of_run(board, image);
    unsigned counts[LONGEST_COUNTED + 1] = {0};
    unsigned length = 0;
    bool is_masked = false;
    unsigned long previous = 0;
    for (char line[256]; fgets(line, sizeof line, log);) {
        /* "Trace 0: host [base/address/flags/flags] name". A device access is logged twice. */
        const char *slash = g_str_has_prefix(line, "Trace") ? strchr(line, '/') : NULL;
        unsigned long address = slash ? strtoul(slash + 1, NULL, 16) : previous;
        if (address == previous)
            continue;
        previous = address;
        Effect effect = GPOINTER_TO_INT(g_hash_table_lookup(effects, GSIZE_TO_POINTER(address)));
        length = is_masked ? length + 1 : 0;
        if (is_masked && effect == UNMASKS)
            counts[MIN(length, LONGEST_COUNTED)]++;
        is_masked = effect == OTHER ? is_masked : effect == MASKS;
    }
    fclose(log);
    Stretches result = {0};
    for (length = 1; length <= LONGEST_COUNTED; length++) {
        if (counts[length] > counts[result.most_common])
            result.most_common = length;
        if (counts[length])
            result.longest = length;
    }
    if (!result.longest)
        g_error("%s never masked interrupts", image);
    return result;
}
