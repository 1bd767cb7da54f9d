/* libFuzzer's entry points. FUZZ_TARGET names the target; without it, the names are listed. The
 * seeds go to corpus/ and the findings to findings/, in the working folder. */
#include "target.h"

#include <stdio.h>

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
void __ubsan_on_report(void);
const char *__asan_default_options(void);

static const FuzzTarget *chosen;
static const uint8_t *input;
static size_t input_size;

static void save(const char *prefix, const uint8_t *bytes, size_t size) {
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA1, bytes, size);
    g_autofree char *path = g_strconcat(prefix, sum, NULL);
    g_file_set_contents(path, (const char *)bytes, (gssize)size, NULL);
}

/* For speed. To see where a finding's memory came from, set ASAN_OPTIONS=malloc_context_size=30. */
const char *__asan_default_options(void) {
    return "malloc_context_size=2:quarantine_size_mb=16:allocator_release_to_os_interval_ms=-1";
}

void __ubsan_on_report(void) {
    save("findings/undefined-", input, input_size);
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *count, G_GNUC_UNUSED char ***words) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    for (const FuzzTarget *const *target = fuzz_targets; *target; target++)
        chosen = g_strcmp0((*target)->name, g_getenv("FUZZ_TARGET")) ? chosen : *target;
    if (!chosen) {
        for (const FuzzTarget *const *target = fuzz_targets; *target; target++)
            puts((*target)->name);
        exit(g_getenv("FUZZ_TARGET") ? 2 : 0);
    }
    g_autoptr(GPtrArray) seeds = fuzz_seeds(chosen);
    for (guint i = 0; i < seeds->len; i++)
        save("corpus/", g_bytes_get_data(seeds->pdata[i], NULL), g_bytes_get_size(seeds->pdata[i]));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    input = bytes;
    input_size = size;
    fuzz_run(chosen, bytes, size);
    return 0;
}
