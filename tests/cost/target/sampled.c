/* Samples a known split, for the life of one stopwatch. */
#define BUFFER_BYTES 131072
#include "cost/split.h"
#include "firmware/target/program.h"

TKS_SAMPLE_HANDLER(SysTick_Handler) {
}

int main(void) {
    start(TKS_RING);
    tks_sample_watches_only(true);
    board_start_tick(4999);
    elsewhere(200000);
    {
        TKS_WATCH(watch, .name = "split", .options = TKS_WATCH_SAMPLED);
        split(300, 1000);
    }
    elsewhere(200000);
    return finish();
}
