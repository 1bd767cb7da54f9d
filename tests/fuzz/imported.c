/* Other tracers' formats, and the files that give them names. */
#include "target.h"
#include "write/export.h"

#define SEED(path) (SOURCE_DIR "/tests/fuzz/seeds/" path)

static void add_export_of(GPtrArray *seeds, Trace *trace, const WriteFormat *format) {
    g_autoptr(Output) output = output_open(scratch_path("seed"), NULL);
    g_auto(Export) export = {.trace = trace, .output = output};
    g_assert_true(export_write(&export, format, NULL) && output_commit(output, NULL));
    g_ptr_array_add(seeds, bytes_of_file(scratch_path("seed")));
}

static void add_export(GPtrArray *seeds, const WriteFormat *format) {
    g_autoptr(Trace) costs = costs_trace();
    add_export_of(seeds, costs, format);
    SimOptions options = SMALL_SYSTEM;
    options.events = format->is_text ? 60 : options.events;
    for (options.cores = 1; options.cores <= 2; options.cores++) {
        g_autoptr(Trace) trace = sim_trace(options, NULL);
        add_export_of(seeds, trace, format);
    }
}

static void run_systemview(uint8_t *bytes, size_t size) {
    char *names[] = {SEED("description/os.txt"), NULL};
    read_bytes_soundly(bytes, size,
                       &(ReadOptions){.format = "systemview",
                                      .names = size % 4 == 1 ? names : NULL,
                                      .clock_hz = size % 4 == 2 ? 32768 : 0});
}

static void add_systemview_seeds(GPtrArray *seeds) {
    add_export(seeds, &systemview_writer);
}

const FuzzTarget systemview_target = {"systemview", run_systemview, add_systemview_seeds};

static void read_with_names(const char *path, ReadOptions options, uint8_t *bytes, size_t size) {
    options.names = (char *[]){(char *)scratch_file("names", bytes, (gssize)size), NULL};
    read_soundly(path, &options);
}

static void run_description(uint8_t *bytes, size_t size) {
    read_with_names(SEED("systemview/calls.svdat"), (ReadOptions){0}, bytes, size);
}

const FuzzTarget description_target = {"description", run_description, NULL};

static void run_btf(uint8_t *bytes, size_t size) {
    read_bytes_soundly(bytes, size, &(ReadOptions){.format = "btf"});
}

static void add_btf_seeds(GPtrArray *seeds) {
    add_export(seeds, &btf_writer);
}

const FuzzTarget btf_target = {"btf", run_btf, add_btf_seeds};

static void run_chrome(uint8_t *bytes, size_t size) {
    read_bytes_soundly(bytes, size, &(ReadOptions){.format = size % 2 ? "chrome" : NULL});
}

static void add_chrome_seeds(GPtrArray *seeds) {
    add_export(seeds, &chrome_writer);
}

const FuzzTarget chrome_target = {"chrome", run_chrome, add_chrome_seeds};

static void run_rusefi(uint8_t *bytes, size_t size) {
    static const int64_t rates[] = {168000000, 0, 1};
    read_bytes_soundly(bytes, size,
                       &(ReadOptions){.format = "rusefi",
                                      .names = (char *[]){SEED("rusefi_names/enum.txt"), NULL},
                                      .clock_hz = rates[size / 8 % G_N_ELEMENTS(rates)]});
}

const FuzzTarget rusefi_target = {"rusefi", run_rusefi, NULL};

static void run_rusefi_names(uint8_t *bytes, size_t size) {
    read_with_names(SEED("rusefi/buffer.bin"),
                    (ReadOptions){.format = "rusefi", .clock_hz = 168000000}, bytes, size);
}

const FuzzTarget rusefi_names_target = {"rusefi_names", run_rusefi_names, NULL};
