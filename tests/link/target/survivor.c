/* Is reset in the middle of a recording. It then dumps its RAM, sends what survived, and goes on.
 */
#include "traffic.h"

int main(void) {
    static uint32_t boots __attribute__((section(".noinit")));
    bool is_warm = boots++ > 0;
    if (is_warm)
        board_write_file("retained.bin", buffer, sizeof buffer);
    if (tks_recover(buffer, sizeof buffer) != is_warm)
        return 1;
    drain_to_uart();
    tks_task_create(1, "control", 1);
    start(is_warm ? TKS_STREAM : TKS_RING);
    for (uint32_t n = 0; n < ROUNDS; n++) {
        record_round(1, is_warm ? ROUNDS + n : n);
        drain_to_uart();
    }
    if (!is_warm) {
        TKS_LOG("stuck in %s", "the watchdog's sights");
        board_warm_reset();
    }
    tks_stop();
    drain_to_uart();
    return 0;
}
