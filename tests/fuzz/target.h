/* One parser under test. fuzzer.c drives it with libFuzzer, and test_fuzz.c with a short seeded
 * pass. */
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include "read/open.h"
#include "sim/sim.h"
#include "support/test.h"

typedef struct {
    const char *name;
    /* Takes any bytes, which it may change, and aborts on a fault. */
    void (*run)(uint8_t *bytes, size_t size);
    /* Optional. Adds GBytes to the files in seeds/NAME. */
    void (*add_seeds)(GPtrArray *seeds);
} FuzzTarget;

extern const FuzzTarget tks_target, ram_target, elf_target, stream_target, flight_target,
    systemview_target, description_target, btf_target, chrome_target, rusefi_target,
    rusefi_names_target, gdb_target, budgets_target, viewer_target, events_target;
/* Null ends it. */
extern const FuzzTarget *const fuzz_targets[];

void fuzz_run(const FuzzTarget *target, const void *bytes, size_t size);
GPtrArray *fuzz_seeds(const FuzzTarget *target);

bool is_json(const GString *text);
char **split_lines(const uint8_t *bytes, size_t size);
GBytes *bytes_of_file(const char *path);
/* Runs the firmware, and returns the path of what it recorded. */
const char *saved_by(const char *image);
Trace *costs_trace(void); /* see target/costs.c */
/* Adds each file of tests/fuzz/KIND/NAME, in the order of their names. */
void add_files(GPtrArray *list, const char *kind, const FuzzTarget *target);

/* A short simulated run with most kinds of event in it. */
#define SMALL_SYSTEM \
    ((SimOptions){.seed = 3, .cores = 2, .events = 300, .inherits = true, .loses = true})

/* soundness.c. A file must be refused with a message, or keep the contract of trace/source.h and
 * go through one of its uses: the report and an explanation, an export, a dump or the viewer. */
extern bool tries_every_use;
void read_soundly(const char *path, const ReadOptions *options);
void read_bytes_soundly(const void *bytes, size_t size, const ReadOptions *options);

#endif
