/* Firmware written for SystemView. Its ring wraps many times between the descriptions and the rest.
 */
#include "SEGGER_SYSVIEW.h"
#include "mock.h"

enum {
    WORKER = 0x20001000,
    LATE = 0x20002000,
    MAIL = 0x20003000,
    BLINK = 0x20004000,
    DELAY_CALL = 35, /* in SEGGER's FreeRTOS V10 port */
    SEND_CALL = 90,
    FILTER = 7,
    VOLTS = 3
};

extern uint32_t tks_systemview_buffer[TKS_SYSTEMVIEW_BYTES / 4];

static void describe_radio(void);
static SEGGER_SYSVIEW_MODULE first = {.sModule = "M=First", .NumEvents = 4};
static SEGGER_SYSVIEW_MODULE radio = {
    .sModule = "M=Radio, 0 Send len=%u", .NumEvents = 3, .pfSendModuleDesc = describe_radio};

static void describe_radio(void) {
    SEGGER_SYSVIEW_RecordModuleDescription(&radio, "1 Join name=%s channel=%d, 2 Wide");
}

static void describe(void) {
    SEGGER_SYSVIEW_SendSysDesc("N=Pump,O=FreeRTOS");
    SEGGER_SYSVIEW_SendSysDesc("I#15=SysTick,I#16=uart");
}

static void list_tasks(void) {
    SEGGER_SYSVIEW_SendTaskInfo(
        &(SEGGER_SYSVIEW_TASKINFO){.TaskID = WORKER, .sName = "worker", .Prio = 3});
}

void IRQ_Handler(void) {
    SEGGER_SYSVIEW_RecordEnterISR();
    SEGGER_SYSVIEW_OnTaskStartReady(WORKER);
    SEGGER_SYSVIEW_RecordExitISRToScheduler();
}

static void set_up(void) {
    static const SEGGER_SYSVIEW_OS_API os = {.pfSendTaskList = list_tasks};
    SEGGER_SYSVIEW_Init(BOARD_CLOCK_HZ, BOARD_CLOCK_HZ, &os, describe);
    SEGGER_SYSVIEW_SetRAMBase(0x20000000);
    SEGGER_SYSVIEW_RegisterModule(&first);
    SEGGER_SYSVIEW_RegisterModule(&radio);
    SEGGER_SYSVIEW_Start();
    SEGGER_SYSVIEW_NameResource(MAIL, "mail");
    SEGGER_SYSVIEW_NameResource(BLINK, "blink");
    SEGGER_SYSVIEW_NameMarker(FILTER, "filter");
    SEGGER_SYSVIEW_RegisterData(&(SEGGER_SYSVIEW_DATA_REGISTER){
        .ID = VOLTS, .DataType = SEGGER_SYSVIEW_TYPE_FLOAT, .sName = "volts"});
}

static void schedule(void) {
    SEGGER_SYSVIEW_RecordU32(DELAY_CALL, 10);
    SEGGER_SYSVIEW_OnTaskStopReady(WORKER, 4);
    SEGGER_SYSVIEW_RecordExitISRToScheduler(); /* FreeRTOS's port does this at every yield */
    SEGGER_SYSVIEW_OnIdle();
    mock_interrupt();
    SEGGER_SYSVIEW_OnTaskCreate(LATE);
    SEGGER_SYSVIEW_SendTaskInfo(&(SEGGER_SYSVIEW_TASKINFO){
        .TaskID = LATE, .sName = "late", .Prio = 6, .StackSize = 512, .StackUsage = 100});
    SEGGER_SYSVIEW_OnTaskStartExec(LATE);
    SEGGER_SYSVIEW_OnTaskTerminate(LATE);
    SEGGER_SYSVIEW_OnTaskStopExec();
    SEGGER_SYSVIEW_OnTaskStartExec(WORKER);
}

/* At every alignment, and twice, because the payload must survive. */
static void send_packets(void) {
    static U8 room[3 + SEGGER_SYSVIEW_INFO_SIZE + 16];
    for (U8 *packet = room; packet < room + 4; packet++) {
        U8 *end = SEGGER_SYSVIEW_EncodeString(SEGGER_SYSVIEW_PREPARE_PACKET(packet), "hallway", 4);
        end = SEGGER_SYSVIEW_EncodeU32(end, (U32)-11);
        SEGGER_SYSVIEW_SendPacket(packet, end, radio.EventOffset + 1);
        SEGGER_SYSVIEW_SendPacket(packet, end, radio.EventOffset + 1);
    }
}

static void record_the_rest(void) {
    float volts = 3.5F;
    SEGGER_SYSVIEW_MarkStart(FILTER);
    TKS_INSTANT("native");
    SEGGER_SYSVIEW_MarkStop(FILTER);
    SEGGER_SYSVIEW_RecordEnterTimer(BLINK);
    SEGGER_SYSVIEW_RecordExitTimer();
    SEGGER_SYSVIEW_RecordU32x4(SEND_CALL, SEGGER_SYSVIEW_ShrinkId(MAIL), 0, 0, 0);
    for (int i = 0; i < 3; i++) {
        SEGGER_SYSVIEW_RecordU32(radio.EventOffset, 300);
        SEGGER_SYSVIEW_RecordEndCallU32(radio.EventOffset, 1);
    }
    SEGGER_SYSVIEW_RecordU32x10(radio.EventOffset + 2, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1000);
    SEGGER_SYSVIEW_RecordString(radio.EventOffset + 1, "attic");
    SEGGER_SYSVIEW_SampleData(&(SEGGER_SYSVIEW_DATA_SAMPLE){VOLTS, {.pFloat = &volts}});
    SEGGER_SYSVIEW_HeapAlloc(&first, &radio, 30);

    SEGGER_SYSVIEW_WarnfHost("%d%% of %04x", -5, 0xABU);
    SEGGER_SYSVIEW_PrintfTarget("%s is %lu%s", "50%", 7UL, "!");
    SEGGER_SYSVIEW_ErrorfTarget("100%% sure");
    SEGGER_SYSVIEW_Print("plain %d");
    SEGGER_SYSVIEW_DisableEvents(SYSVIEW_EVTMASK_PRINT_FORMATTED | SYSVIEW_EVTMASK_ALL_INTERRUPTS);
    SEGGER_SYSVIEW_Print("muted");
    SEGGER_SYSVIEW_PrintfHost("muted");
    mock_interrupt();
    SEGGER_SYSVIEW_EnableEvents(SYSVIEW_EVTMASK_PRINT_FORMATTED);
    SEGGER_SYSVIEW_Print("heard");
}

int main(void) {
    set_up();
    for (int i = 0; i < 5000; i++)
        SEGGER_SYSVIEW_OnTaskStartExec(WORKER);
    schedule();
    send_packets();
    record_the_rest();
    SEGGER_SYSVIEW_Stop();
    SEGGER_SYSVIEW_Print("muted");
    board_write_file("ring.bin", tks_systemview_buffer, sizeof tks_systemview_buffer);
    drained_save();
    return SEGGER_SYSVIEW_IsStarted();
}
