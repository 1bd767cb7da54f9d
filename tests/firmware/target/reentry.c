/* An NMI at the moment that the recorder reads its clock. QEMU's RISC-V has none, so the clock
 * calls the handler itself, which like an NMI finds interrupts masked and a record half made. */
#include "program.h"

static volatile bool is_armed;

uint32_t interrupted_clock(void) {
    static uint32_t ticks;
    if (is_armed) {
        is_armed = false;
        TKS_INSTANT("nmi");
        TKS_LOG("%d %d %d", 1, 2, 3);
        tks_keep_time();
    }
    return ticks += 10;
}

int main(void) {
    start(TKS_RING);
    is_armed = true;
    TKS_INSTANT("slow path");
    is_armed = true;
    TKS_INSTANT("fast path");
    is_armed = true;
    tks_keep_time();
    uint32_t key = tks_cpu_lock();
    TKS_INSTANT("masked");
    tks_cpu_unlock(key);
    return finish();
}
