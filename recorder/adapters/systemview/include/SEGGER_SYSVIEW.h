/* The names and types of SystemView's target API, for tickscope's recorder. Compile tickscope.c
 * with -DTKS_SYSTEMVIEW in place of SEGGER_SYSVIEW.c. See docs/systemview-api.md.
 *
 * This file is tickscope's own, and is neither from SEGGER nor endorsed by it. */
#ifndef SEGGER_SYSVIEW_H
#define SEGGER_SYSVIEW_H

#include <stdarg.h>
#include <stdint.h>

#if __has_include("SEGGER.h")
#include "SEGGER.h"
#elif !defined(U32)
#define U8 unsigned char
#define I8 signed char
#define U16 unsigned short
#define I16 short
#define U32 uint32_t
#define I32 int32_t
#define U64 unsigned long long
#define I64 long long
#endif

#if __has_include("SEGGER_SYSVIEW_Conf.h")
#include "SEGGER_SYSVIEW_Conf.h"
#endif
#ifndef SEGGER_SYSVIEW_APP_NAME
#define SEGGER_SYSVIEW_APP_NAME "application"
#endif
#ifndef SEGGER_SYSVIEW_DEVICE_NAME
#define SEGGER_SYSVIEW_DEVICE_NAME "unknown"
#endif
#ifndef SEGGER_SYSVIEW_MAX_STRING_LEN
#define SEGGER_SYSVIEW_MAX_STRING_LEN 128
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define SEGGER_SYSVIEW_MAJOR 3
#define SEGGER_SYSVIEW_MINOR 32
#define SEGGER_SYSVIEW_REV 0
#define SEGGER_SYSVIEW_VERSION 33200

/* Setting up. Init starts recording. The first Start, or one after Stop, begins afresh. */

typedef struct {
    U64 (*pfGetTime)(void);
    void (*pfSendTaskList)(void);
} SEGGER_SYSVIEW_OS_API;
typedef void SEGGER_SYSVIEW_SEND_SYS_DESC_FUNC(void);

void SEGGER_SYSVIEW_Init(U32 clock_hz, U32 cpu_hz, const SEGGER_SYSVIEW_OS_API *os,
                         SEGGER_SYSVIEW_SEND_SYS_DESC_FUNC *describe);
void SEGGER_SYSVIEW_SetRAMBase(U32 address); /* no effect: ids are kept whole */
void SEGGER_SYSVIEW_Start(void);
void SEGGER_SYSVIEW_Stop(void);
int SEGGER_SYSVIEW_IsStarted(void);

/* The application's. */
void SEGGER_SYSVIEW_Conf(void);
U32 SEGGER_SYSVIEW_X_GetTimestamp(void);
U32 SEGGER_SYSVIEW_X_GetInterruptId(void);
extern unsigned SEGGER_SYSVIEW_TickCnt, SEGGER_SYSVIEW_InterruptId;

/* Descriptions. They are kept outside the ring, and repeated on a link. */

typedef struct {
    U32 TaskID;
    const char *sName;
    U32 Prio, StackBase, StackSize, StackUsage;
} SEGGER_SYSVIEW_TASKINFO;

typedef struct {
    U32 TaskID, StackBase, StackSize, StackUsage;
} SEGGER_SYSVIEW_STACKINFO;

void SEGGER_SYSVIEW_GetSysDesc(void);
void SEGGER_SYSVIEW_SendSysDesc(const char *text);
void SEGGER_SYSVIEW_SendTaskList(void);
void SEGGER_SYSVIEW_SendTaskInfo(const SEGGER_SYSVIEW_TASKINFO *info);
void SEGGER_SYSVIEW_SendStackInfo(const SEGGER_SYSVIEW_STACKINFO *info);
void SEGGER_SYSVIEW_NameResource(U32 resource, const char *name);
void SEGGER_SYSVIEW_NameMarker(unsigned marker, const char *name);

/* Scheduling. */

void SEGGER_SYSVIEW_OnIdle(void);
void SEGGER_SYSVIEW_OnTaskCreate(U32 task);
void SEGGER_SYSVIEW_OnTaskTerminate(U32 task);
void SEGGER_SYSVIEW_OnTaskStartExec(U32 task);
void SEGGER_SYSVIEW_OnTaskStopExec(void);
void SEGGER_SYSVIEW_OnTaskStartReady(U32 task);
void SEGGER_SYSVIEW_OnTaskStopReady(U32 task, unsigned cause);
void SEGGER_SYSVIEW_RecordEnterISR(void);
void SEGGER_SYSVIEW_RecordExitISR(void);
void SEGGER_SYSVIEW_RecordExitISRToScheduler(void);
void SEGGER_SYSVIEW_RecordEnterTimer(U32 timer);
void SEGGER_SYSVIEW_RecordExitTimer(void);
void SEGGER_SYSVIEW_RecordSystime(void);

/* Calls into a kernel, and the events of modules. */

void SEGGER_SYSVIEW_RecordVoid(unsigned id);
void SEGGER_SYSVIEW_RecordU32(unsigned id, U32 a);
void SEGGER_SYSVIEW_RecordU32x2(unsigned id, U32 a, U32 b);
void SEGGER_SYSVIEW_RecordU32x3(unsigned id, U32 a, U32 b, U32 c);
void SEGGER_SYSVIEW_RecordU32x4(unsigned id, U32 a, U32 b, U32 c, U32 d);
void SEGGER_SYSVIEW_RecordU32x5(unsigned id, U32 a, U32 b, U32 c, U32 d, U32 e);
void SEGGER_SYSVIEW_RecordU32x6(unsigned id, U32 a, U32 b, U32 c, U32 d, U32 e, U32 f);
void SEGGER_SYSVIEW_RecordU32x7(unsigned id, U32 a, U32 b, U32 c, U32 d, U32 e, U32 f, U32 g);
void SEGGER_SYSVIEW_RecordU32x8(unsigned id, U32 a, U32 b, U32 c, U32 d, U32 e, U32 f, U32 g,
                                U32 h);
void SEGGER_SYSVIEW_RecordU32x9(unsigned id, U32 a, U32 b, U32 c, U32 d, U32 e, U32 f, U32 g, U32 h,
                                U32 i);
void SEGGER_SYSVIEW_RecordU32x10(unsigned id, U32 a, U32 b, U32 c, U32 d, U32 e, U32 f, U32 g,
                                 U32 h, U32 i, U32 j);
void SEGGER_SYSVIEW_RecordString(unsigned id, const char *text);
void SEGGER_SYSVIEW_RecordEndCall(unsigned id);
void SEGGER_SYSVIEW_RecordEndCallU32(unsigned id, U32 result);

typedef struct SEGGER_SYSVIEW_MODULE_STRUCT {
    const char *sModule;
    U32 NumEvents, EventOffset;
    void (*pfSendModuleDesc)(void);
    struct SEGGER_SYSVIEW_MODULE_STRUCT *pNext;
} SEGGER_SYSVIEW_MODULE;

void SEGGER_SYSVIEW_RegisterModule(SEGGER_SYSVIEW_MODULE *module);
void SEGGER_SYSVIEW_RecordModuleDescription(const SEGGER_SYSVIEW_MODULE *module, const char *text);
void SEGGER_SYSVIEW_SendModule(U8 index); /* 0 is the newest */
void SEGGER_SYSVIEW_SendModuleDescription(void);
void SEGGER_SYSVIEW_SendNumModules(void);

/* Packets made by hand. A buffer needs INFO_SIZE bytes beyond its payload. */

#define SEGGER_SYSVIEW_INFO_SIZE 9
#define SEGGER_SYSVIEW_QUANTA_U32 5
#define SEGGER_SYSVIEW_PREPARE_PACKET(packet) ((packet) + 4)

U8 *SEGGER_SYSVIEW_EncodeU32(U8 *out, U32 value);
U8 *SEGGER_SYSVIEW_EncodeId(U8 *out, U32 id);
U8 *SEGGER_SYSVIEW_EncodeData(U8 *out, const char *bytes, unsigned size);
U8 *SEGGER_SYSVIEW_EncodeString(U8 *out, const char *text, unsigned most);
U32 SEGGER_SYSVIEW_ShrinkId(U32 id);
int SEGGER_SYSVIEW_SendPacket(U8 *packet, U8 *payload_end, unsigned id);

/* Markers, data and heaps. */

void SEGGER_SYSVIEW_Mark(unsigned marker);
void SEGGER_SYSVIEW_MarkStart(unsigned marker);
void SEGGER_SYSVIEW_MarkStop(unsigned marker);
#define SEGGER_SYSVIEW_OnUserStart SEGGER_SYSVIEW_MarkStart
#define SEGGER_SYSVIEW_OnUserStop SEGGER_SYSVIEW_MarkStop

typedef enum {
    SEGGER_SYSVIEW_TYPE_U32,
    SEGGER_SYSVIEW_TYPE_I32,
    SEGGER_SYSVIEW_TYPE_FLOAT
} SEGGER_SYSVIEW_DATA_TYPE;

typedef struct {
    U32 ID;
    SEGGER_SYSVIEW_DATA_TYPE DataType;
    I32 Offset, RangeMin, RangeMax;
    float ScalingFactor;
    const char *sName, *sUnit;
} SEGGER_SYSVIEW_DATA_REGISTER;

typedef struct {
    U32 ID;
    union {
        U32 *pU32;
        I32 *pI32;
        float *pFloat;
    } pValue;
} SEGGER_SYSVIEW_DATA_SAMPLE;

void SEGGER_SYSVIEW_RegisterData(SEGGER_SYSVIEW_DATA_REGISTER *channel);
void SEGGER_SYSVIEW_SampleData(const SEGGER_SYSVIEW_DATA_SAMPLE *sample);

void SEGGER_SYSVIEW_HeapDefine(void *heap, void *base, unsigned size, unsigned block_overhead);
void SEGGER_SYSVIEW_HeapAlloc(void *heap, void *block, unsigned size);
void SEGGER_SYSVIEW_HeapAllocEx(void *heap, void *block, unsigned size, unsigned tag);
void SEGGER_SYSVIEW_HeapFree(void *heap, void *block);

/* Messages. Numbers are always formatted on the host, so Host and Target do the same. */

#define SEGGER_SYSVIEW_LOG 0U
#define SEGGER_SYSVIEW_WARNING 1U
#define SEGGER_SYSVIEW_ERROR 2U
#define SEGGER_SYSVIEW_FLAG_APPEND 0x40U

void SEGGER_SYSVIEW_Print(const char *text);
void SEGGER_SYSVIEW_Warn(const char *text);
void SEGGER_SYSVIEW_Error(const char *text);

#define TKS_SYSVIEW_DECLARE_PRINTS_(where)                                       \
    void SEGGER_SYSVIEW_Printf##where(const char *format, ...);                  \
    void SEGGER_SYSVIEW_Warnf##where(const char *format, ...);                   \
    void SEGGER_SYSVIEW_Errorf##where(const char *format, ...);                  \
    void SEGGER_SYSVIEW_Printf##where##Ex(const char *format, U32 options, ...); \
    void SEGGER_SYSVIEW_VPrintf##where(const char *format, va_list *arguments);  \
    void SEGGER_SYSVIEW_VWarnf##where(const char *format, va_list *arguments);   \
    void SEGGER_SYSVIEW_VErrorf##where(const char *format, va_list *arguments);  \
    void SEGGER_SYSVIEW_VPrintf##where##Ex(const char *format, U32 options, va_list *arguments);
TKS_SYSVIEW_DECLARE_PRINTS_(Host)
TKS_SYSVIEW_DECLARE_PRINTS_(Target)

/* Muting. Bit n stands for packet id n. Descriptions are never muted. */

void SEGGER_SYSVIEW_EnableEvents(U32 mask);
void SEGGER_SYSVIEW_DisableEvents(U32 mask);

#define SYSVIEW_EVTMASK_NOP (1U << 0)
#define SYSVIEW_EVTMASK_OVERFLOW (1U << 1)
#define SYSVIEW_EVTMASK_ISR_ENTER (1U << 2)
#define SYSVIEW_EVTMASK_ISR_EXIT (1U << 3)
#define SYSVIEW_EVTMASK_TASK_START_EXEC (1U << 4)
#define SYSVIEW_EVTMASK_TASK_STOP_EXEC (1U << 5)
#define SYSVIEW_EVTMASK_TASK_START_READY (1U << 6)
#define SYSVIEW_EVTMASK_TASK_STOP_READY (1U << 7)
#define SYSVIEW_EVTMASK_TASK_CREATE (1U << 8)
#define SYSVIEW_EVTMASK_TASK_INFO (1U << 9)
#define SYSVIEW_EVTMASK_TRACE_START (1U << 10)
#define SYSVIEW_EVTMASK_TRACE_STOP (1U << 11)
#define SYSVIEW_EVTMASK_SYSTIME_CYCLES (1U << 12)
#define SYSVIEW_EVTMASK_SYSTIME_US (1U << 13)
#define SYSVIEW_EVTMASK_SYSDESC (1U << 14)
#define SYSVIEW_EVTMASK_MARK_START (1U << 15)
#define SYSVIEW_EVTMASK_MARK_STOP (1U << 16)
#define SYSVIEW_EVTMASK_IDLE (1U << 17)
#define SYSVIEW_EVTMASK_ISR_TO_SCHEDULER (1U << 18)
#define SYSVIEW_EVTMASK_TIMER_ENTER (1U << 19)
#define SYSVIEW_EVTMASK_TIMER_EXIT (1U << 20)
#define SYSVIEW_EVTMASK_STACK_INFO (1U << 21)
#define SYSVIEW_EVTMASK_MODULEDESC (1U << 22)
#define SYSVIEW_EVTMASK_DATA_SAMPLE (1U << 23)
#define SYSVIEW_EVTMASK_INIT (1U << 24)
#define SYSVIEW_EVTMASK_NAME_RESOURCE (1U << 25)
#define SYSVIEW_EVTMASK_PRINT_FORMATTED (1U << 26)
#define SYSVIEW_EVTMASK_NUMMODULES (1U << 27)
#define SYSVIEW_EVTMASK_END_CALL (1U << 28)
#define SYSVIEW_EVTMASK_TASK_TERMINATE (1U << 29)
#define SYSVIEW_EVTMASK_EX (1U << 31)
#define SYSVIEW_EVTMASK_USER_START SYSVIEW_EVTMASK_MARK_START
#define SYSVIEW_EVTMASK_USER_STOP SYSVIEW_EVTMASK_MARK_STOP
#define SYSVIEW_EVTMASK_ALL_INTERRUPTS 0x4000CU /* ids 2, 3 and 18 */
#define SYSVIEW_EVTMASK_ALL_TASKS 0x202003F0U   /* ids 4 to 9, 21 and 29 */

#ifdef __cplusplus
}
#endif

#endif
