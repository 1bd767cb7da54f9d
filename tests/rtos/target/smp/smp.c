/* Fires the hooks of FreeRTOS SMP on two cores, which take turns: a task moves between them, and
 * waits on one for a mutex that is held on the other. */
#include "board.h"
#include "tickscope_config.h"

#define configNUMBER_OF_CORES 2
#define configIDLE_TASK_NAME "IDLE"
#define portGET_CORE_ID() TKS_CORE_ID()
#define queueQUEUE_IS_MUTEX NULL
#include <tickscope_freertos.h>

typedef struct {
    const char *pcTaskName;
    uint32_t uxPriority, uxTaskNumber;
    uint32_t pxStack[8], pxEndOfStack[2];
} Task;

static Task idle[2] = {{.pcTaskName = "IDLE0"}, {.pcTaskName = "IDLE1"}};
static Task rover = {.pcTaskName = "rover", .uxPriority = 2};
static Task holder = {.pcTaskName = "holder", .uxPriority = 1};
static Task *pxCurrentTCBs[2];
static const bool xSchedulerRunning = true;
static volatile unsigned turn;

static struct {
    void *uxQueueType;
    uint32_t uxMessagesWaiting, uxLength, uxQueueNumber;
    uint8_t ucQueueType;
} bus = {.uxLength = 1, .ucQueueType = 1};

static void run(Task *task) {
    pxCurrentTCBs[TKS_CORE_ID()] = task;
    traceTASK_SWITCHED_IN();
}

static void hand_over(void) {
    turn = !TKS_CORE_ID();
    while (turn != TKS_CORE_ID())
        __asm__ volatile("sev\n wfe");
}

static void second_core(void) {
    tks_start_core();
    run(&holder);
    traceQUEUE_RECEIVE(&bus);
    hand_over();
    traceQUEUE_SEND(&bus);
    traceMOVED_TASK_TO_READY_STATE(&rover);
    run(&rover);
    traceQUEUE_RECEIVE(&bus);
    traceTASK_DELAY();
    run(&idle[1]);
    hand_over();
}

int main(void) {
    static uint32_t buffer[2048];
    tks_start(&(tks_config){
        .buffer = buffer, .size = sizeof buffer, .clock_hz = BOARD_CLOCK_HZ, .mode = TKS_RING});
    traceTASK_CREATE(&rover);
    traceTASK_CREATE(&holder);
    traceTASK_CREATE(&idle[0]);
    traceTASK_CREATE(&idle[1]);
    traceQUEUE_CREATE(&bus);
    traceQUEUE_REGISTRY_ADD(&bus, "bus");
    run(&rover);
    turn = 1;
    board_start_second_core(second_core);
    while (turn)
        __asm__ volatile("wfe");
    traceBLOCKING_ON_QUEUE_RECEIVE(&bus);
    run(&idle[0]);
    hand_over();
    tks_stop();
    board_write_file("smp.bin", buffer, sizeof buffer);
    return 0;
}
