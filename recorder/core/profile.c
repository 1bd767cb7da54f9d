/* The probe's cost, samples, and the calls that -finstrument-functions makes. */
#include "../cost/watch.h"

#define TKS_CALIBRATION_ROUNDS 7

static bool tks_samples_watches_only;
static uint32_t tks_sampled_watches;

/* The ticks that a run of empty spans takes. Reading the clock is timed too, and cancels out. */
TKS_PRIVATE_ __attribute__((noinline)) uint32_t tks_time_spans(void) {
    uint32_t start = tks_now_from_anywhere();
    uint32_t middle = tks_now_from_anywhere();
    TKS_RUN_OF_(tks_port_put0(TKS_KIND_CALIBRATION); tks_port_end());
    uint32_t with = tks_now_from_anywhere() - middle, without = middle - start;
    return with > without ? with - without : 0;
}

/* Thousandths of a tick for a run: a usual one, and its share of the move to the next block. */
TKS_PRIVATE_ uint64_t tks_cost_of_run(const tks_stream *stream) {
    const uint32_t run_bytes = 2 * 4 * TKS_RUN_OF_PROBES;
    const uint32_t block_bytes = stream->image.block_bytes - (uint32_t)sizeof(tks_block);
    uint32_t rounds[TKS_CALIBRATION_ROUNDS], with_move = 0;
    tks_time_spans(); /* warms the caches, and opens the first block */
    for (unsigned round = 0;
         round < TKS_CALIBRATION_ROUNDS || (!with_move && round * run_bytes <= block_bytes);
         round++) {
        uint32_t sequence = stream->sequence;
        uint32_t ticks = rounds[round < TKS_CALIBRATION_ROUNDS ? round : 0] = tks_time_spans();
        if (sequence != stream->sequence && (!with_move || ticks < with_move))
            with_move = ticks;
    }
    uint32_t usual = tks_median(rounds, TKS_CALIBRATION_ROUNDS);
    return tks_multiply(usual, 1000) +
           (with_move > usual ? tks_scale(with_move - usual, 1000 * run_bytes, block_bytes) : 0);
}

void tks_calibrate(void) {
    const tks_stream *stream = tks_recording(tks_this_core());
    if (!stream)
        return;
    uint64_t ps = tks_scale(tks_cost_of_run(stream), 1000000000 / (2 * TKS_RUN_OF_PROBES),
                            tks_current.config.clock_hz);
    tks_port_identify(TKS_KIND_CREATE, (tks_type)(TKS_TYPE_NOTE + (int)TKS_NOTE_PROBE_COST),
                      TKS_NOTE_HANDLE(TKS_NOTE_PROBE_COST, 0U),
                      ps > INT32_MAX ? INT32_MAX : (int32_t)ps, "");
}

void tks_sample(uintptr_t address) {
    if (!tks_samples_watches_only || tks_sampled_watches)
        tks_port_put1(TKS_KIND_SAMPLE, (uint32_t)address);
}

void tks_sample_watches_only(bool is_so) {
    tks_samples_watches_only = is_so;
}

void tks_port_sample_watch(bool is_running) {
    uint32_t key = tks_cpu_lock();
    tks_sampled_watches += is_running ? 1 : UINT32_MAX;
    tks_cpu_unlock(key);
}

/* Weak, so that a program may have its own; used, since the calls appear only after link-time
 * optimisation. Start-up code may call them before the recorder's variables are set, so it must be
 * left uninstrumented. */
#define TKS_FUNCTION_HOOK_ __attribute__((weak, used)) TKS_UNTRACED_
TKS_FUNCTION_HOOK_ void tks_enter_function(void *function,
                                           void *caller) __asm__("__cyg_profile_func_enter");
TKS_FUNCTION_HOOK_ void tks_exit_function(void *function,
                                          void *caller) __asm__("__cyg_profile_func_exit");

void tks_enter_function(void *function, void *caller) {
    (void)caller;
    tks_port_put1(TKS_KIND_FUNCTION, (uint32_t)(uintptr_t)function);
}

void tks_exit_function(void *function, void *caller) {
    (void)function;
    (void)caller;
    tks_port_end();
}
