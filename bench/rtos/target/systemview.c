/* Instructions per call of SystemView's API on our recorder. */
#include "../../firmware/target/measure.h"
#include "SEGGER_SYSVIEW.h"

#define TASK 0x20001000

PAIR(interrupt, SEGGER_SYSVIEW_RecordEnterISR(), SEGGER_SYSVIEW_RecordExitISR())
PAIR(task_switch, SEGGER_SYSVIEW_OnTaskStartExec(TASK), SEGGER_SYSVIEW_OnTaskStartExec(TASK))
PAIR(span, SEGGER_SYSVIEW_MarkStart(1), SEGGER_SYSVIEW_MarkStop(1))
PAIR(log_two, SEGGER_SYSVIEW_PrintfHost("adc %u = %d", value, 7),
     SEGGER_SYSVIEW_PrintfHost("dac %u = %d", value, 9))

int main(void) {
    SEGGER_SYSVIEW_Init(BOARD_CLOCK_HZ, BOARD_CLOCK_HZ, NULL, NULL);
    print_instructions("interrupt edge", interrupt);
    print_instructions("task switch", task_switch);
    print_instructions("marker edge", span);
    print_instructions("log, two integers", log_two);
    return 0;
}
