#include "board.h"

#include <tickscope.h>

int main(void) {
    static uint32_t buffer[1024];
    tks_start(&(tks_config){
        .buffer = buffer, .size = sizeof buffer, .clock_hz = BOARD_CLOCK_HZ, .mode = TKS_RING});
    for (int i = 0; i < 5; i++) {
        TKS_SCOPE("step");
    }
    board_write_file("ram.bin", buffer, sizeof buffer);
    return 0;
}
