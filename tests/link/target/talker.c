/* Streams to the UART for ever, with a console line now and then. It never listens. */
#include "traffic.h"

int main(void) {
    static const char line[] = "console: all is well\r\n";
    tks_task_create(1, "control", 1);
    start(TKS_STREAM);
    for (uint32_t n = 0;; n++) {
        record_round(1, n);
        board_spin(2000);
        drain_to_uart();
        if (n % 100 == 0)
            board_uart_write(line, sizeof line - 1);
    }
}
