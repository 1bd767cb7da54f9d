/* SystemView's start, stop and descriptions. */
#ifdef TKS_SYSTEMVIEW
#include "systemview.h"

/* The buffer that SEGGER_SYSVIEW_Init records in, unless tks_start has been given one. */
#ifndef TKS_SYSTEMVIEW_BYTES
#define TKS_SYSTEMVIEW_BYTES 8192
#endif
#ifndef TKS_SYSTEMVIEW_MODE
#define TKS_SYSTEMVIEW_MODE TKS_RING
#endif

uint32_t tks_systemview_buffer[TKS_SYSTEMVIEW_BYTES / 4];
uint32_t tks_sysview_muted;
unsigned SEGGER_SYSVIEW_TickCnt, SEGGER_SYSVIEW_InterruptId;

static struct {
    const SEGGER_SYSVIEW_OS_API *os;
    SEGGER_SYSVIEW_SEND_SYS_DESC_FUNC *describe;
    SEGGER_SYSVIEW_MODULE *newest_module;
    bool is_started; /* by SEGGER_SYSVIEW_Start */
} tks_sysview;

TKS_PRIVATE_ void tks_sysview_note(tks_note note, uint32_t key, uint32_t number, const char *text) {
    tks_port_identify(TKS_KIND_CREATE, (tks_type)(TKS_TYPE_NOTE + note), TKS_NOTE_HANDLE(note, key),
                      (int32_t)number, text);
}

/* For descriptions that add to one another: only the same text replaces one. */
TKS_PRIVATE_ void tks_sysview_add_note(tks_note note, uint32_t number, const char *text) {
    uint32_t key = number;
    for (const char *at = text; at && *at; at++)
        key = TKS_BUILD_HASH(key, (uint8_t)*at);
    tks_sysview_note(note, key, number, text);
}

/* The processor's own clocks count its cycles, whatever clock SystemView was using. */
void SEGGER_SYSVIEW_Init(U32 clock_hz, U32 cpu_hz, const SEGGER_SYSVIEW_OS_API *os,
                         SEGGER_SYSVIEW_SEND_SYS_DESC_FUNC *describe) {
    tks_sysview.os = os;
    tks_sysview.describe = describe;
    if (!tks_current.config.buffer)
        tks_start(&(tks_config){.buffer = tks_systemview_buffer,
                                .size = sizeof tks_systemview_buffer,
                                .clock_hz = TKS_CLOCK_IS_USERS_ ? clock_hz : cpu_hz,
                                .mode = TKS_SYSTEMVIEW_MODE});
    SEGGER_SYSVIEW_GetSysDesc();
    SEGGER_SYSVIEW_SendTaskList();
}

void SEGGER_SYSVIEW_SetRAMBase(U32 address) {
    (void)address;
}

int SEGGER_SYSVIEW_IsStarted(void) {
    return tks_recording(&tks_cores[0]) != NULL;
}

void SEGGER_SYSVIEW_Start(void) {
    if (!tks_sysview.is_started || !SEGGER_SYSVIEW_IsStarted())
        tks_rearm();
    tks_sysview.is_started = true;
    SEGGER_SYSVIEW_GetSysDesc();
    SEGGER_SYSVIEW_SendTaskList();
}

void SEGGER_SYSVIEW_Stop(void) {
    tks_stop();
}

void SEGGER_SYSVIEW_EnableEvents(U32 mask) {
    tks_sysview_muted &= ~mask;
}

void SEGGER_SYSVIEW_DisableEvents(U32 mask) {
    tks_sysview_muted |= mask;
}

void SEGGER_SYSVIEW_RecordSystime(void) {
    if (!tks_sysview.os || !tks_sysview.os->pfGetTime) {
        tks_keep_time();
        return;
    }
    U64 microseconds = tks_sysview.os->pfGetTime();
    SEGGER_SYSVIEW_RecordU32x2(TKS_SYSVIEW_SYSTIME_US, (U32)microseconds,
                               (U32)(microseconds >> 32));
}

void SEGGER_SYSVIEW_GetSysDesc(void) {
    if (tks_sysview.describe)
        tks_sysview.describe();
}

void SEGGER_SYSVIEW_SendTaskList(void) {
    if (tks_sysview.os && tks_sysview.os->pfSendTaskList)
        tks_sysview.os->pfSendTaskList();
}

/* Takes what follows the "I#" of an item such as "I#15=SysTick". */
TKS_PRIVATE_ void tks_sysview_name_interrupt(const char *item) {
    char name[48];
    uint32_t number = 0;
    uint32_t size = 0;
    for (; *item >= '0' && *item <= '9'; item++)
        number = number * 10 + (uint32_t)(*item - '0');
    if (*item++ != '=')
        return;
    for (; size < sizeof name - 1 && item[size] && item[size] != ','; size++)
        name[size] = item[size];
    name[size] = '\0';
    tks_isr_name(number, name);
}

void SEGGER_SYSVIEW_SendSysDesc(const char *text) {
    bool says_more = false;
    for (const char *item = text; item && *item;) {
        if (item[0] == 'I' && item[1] == '#')
            tks_sysview_name_interrupt(item + 2);
        else
            says_more = true;
        while (*item && *item != ',')
            item++;
        while (*item == ',' || *item == ' ')
            item++;
    }
    if (says_more)
        tks_sysview_add_note(TKS_NOTE_SYSVIEW_SYSTEM, 0, text);
}

void SEGGER_SYSVIEW_NameResource(U32 resource, const char *name) {
    tks_sysview_note(TKS_NOTE_SYSVIEW_RESOURCE, resource, resource, name);
}

void SEGGER_SYSVIEW_NameMarker(unsigned marker, const char *name) {
    tks_sysview_note(TKS_NOTE_SYSVIEW_MARKER, marker, marker, name);
}

void SEGGER_SYSVIEW_RegisterData(SEGGER_SYSVIEW_DATA_REGISTER *channel) {
    tks_sysview_note((tks_note)(TKS_NOTE_SYSVIEW_UNSIGNED + channel->DataType), channel->ID,
                     channel->ID, channel->sName);
}

void SEGGER_SYSVIEW_RecordModuleDescription(const SEGGER_SYSVIEW_MODULE *module, const char *text) {
    tks_sysview_add_note(TKS_NOTE_SYSVIEW_MODULE, module->EventOffset, text);
}

TKS_PRIVATE_ void tks_sysview_describe_module(const SEGGER_SYSVIEW_MODULE *module) {
    SEGGER_SYSVIEW_RecordModuleDescription(module, module->sModule);
    if (module->pfSendModuleDesc)
        module->pfSendModuleDesc();
}

void SEGGER_SYSVIEW_RegisterModule(SEGGER_SYSVIEW_MODULE *module) {
    uint32_t key = tks_cpu_lock();
    const SEGGER_SYSVIEW_MODULE *last = module->pNext = tks_sysview.newest_module;
    module->EventOffset =
        last ? last->EventOffset + last->NumEvents : TKS_SYSVIEW_FIRST_MODULE_EVENT;
    tks_sysview.newest_module = module;
    tks_cpu_unlock(key);
    tks_sysview_describe_module(module);
}

void SEGGER_SYSVIEW_SendModule(U8 index) {
    const SEGGER_SYSVIEW_MODULE *module = tks_sysview.newest_module;
    while (module && index--)
        module = module->pNext;
    if (module)
        tks_sysview_describe_module(module);
}

void SEGGER_SYSVIEW_SendModuleDescription(void) {
    for (SEGGER_SYSVIEW_MODULE *module = tks_sysview.newest_module; module; module = module->pNext)
        tks_sysview_describe_module(module);
}

/* SystemView's viewer needs the count to ask for each module. Ours is told of them unasked. */
void SEGGER_SYSVIEW_SendNumModules(void) {
}

#endif
