/* Records into a ring for ever, and has no link at all. */
#include "traffic.h"

int main(void) {
    tks_task_create(1, "control", 1);
    start(TKS_RING);
    for (uint32_t n = 0;; n++) {
        record_round(1, n);
        board_spin(20000);
    }
}
