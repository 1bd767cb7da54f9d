/* Runs the tool with its memory and processor time capped. */
#ifndef LIMITS_CAPPED_H
#define LIMITS_CAPPED_H

#include "support/test.h"

/* AddressSanitizer reserves terabytes of addresses, so there it counts the pages itself. */
#if IS_SANITIZED
#define CAP "ulimit -t 240; export ASAN_OPTIONS=quarantine_size_mb=1:hard_rss_limit_mb=$2; "
#else
#define CAP "ulimit -t 20 -d $(($2 * 1024)); "
#endif

enum {
    USUAL_MB = 200
};

#define FILE_PATH scratch_path("input")

/* In the script, $0 is the tool and $1 a scratch file. */
static inline Run run_capped(int megabytes, const char *script) {
    g_autofree char *capped = g_strconcat(CAP, script, NULL);
    g_autofree char *cap = g_strdup_printf("%d", megabytes);
    return RUN("bash", "-c", capped, TOOL_PATH, FILE_PATH, cap);
}

static inline void assert_capped(int megabytes, const char *script, int status,
                                 const char *message) {
    g_auto(Run) run = run_capped(megabytes, script);
    assert_contains(run.err, message);
    assert_int_equal(run.status, status);
}

static inline void assert_refused(const char *script, const char *message) {
    assert_capped(USUAL_MB, script, 2, message);
}

#endif
