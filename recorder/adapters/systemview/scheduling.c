/* SystemView's tasks and interrupts, as our own records. */
#ifdef TKS_SYSTEMVIEW
#include "systemview.h"

#define TKS_SYSVIEW_SHOWS(event) (!(tks_sysview_muted & SYSVIEW_EVTMASK_##event))

#if defined(__ARM_ARCH_PROFILE)
#define TKS_SYSVIEW_THIS_ISR() TKS_THIS_ISR()
#elif defined(SEGGER_SYSVIEW_GET_INTERRUPT_ID)
#define TKS_SYSVIEW_THIS_ISR() SEGGER_SYSVIEW_GET_INTERRUPT_ID()
#else
#define TKS_SYSVIEW_THIS_ISR() SEGGER_SYSVIEW_X_GetInterruptId()
#endif

tks_sysview_interrupts tks_sysview_entered[TKS_CORES];

void SEGGER_SYSVIEW_OnTaskCreate(U32 task) {
    tks_task_create(task, "", TKS_NO_DETAIL);
}

void SEGGER_SYSVIEW_OnTaskTerminate(U32 task) {
    tks_task_exit(task);
}

void SEGGER_SYSVIEW_SendTaskInfo(const SEGGER_SYSVIEW_TASKINFO *info) {
    tks_port_identify(TKS_KIND_NAME, TKS_TYPE_TASK, info->TaskID, (int32_t)info->Prio, info->sName);
    SEGGER_SYSVIEW_SendStackInfo(&(SEGGER_SYSVIEW_STACKINFO){info->TaskID, info->StackBase,
                                                             info->StackSize, info->StackUsage});
}

void SEGGER_SYSVIEW_SendStackInfo(const SEGGER_SYSVIEW_STACKINFO *info) {
    if (info->StackUsage && TKS_SYSVIEW_SHOWS(STACK_INFO))
        tks_stack_use(info->TaskID, info->StackUsage, info->StackSize);
}

void SEGGER_SYSVIEW_OnTaskStartExec(U32 task) {
    if (TKS_SYSVIEW_SHOWS(TASK_START_EXEC))
        tks_task_switch(task);
}

void SEGGER_SYSVIEW_OnTaskStopExec(void) {
    if (TKS_SYSVIEW_SHOWS(TASK_STOP_EXEC))
        tks_task_switch(TKS_NO_TASK);
}

void SEGGER_SYSVIEW_OnIdle(void) {
    if (TKS_SYSVIEW_SHOWS(IDLE))
        tks_idle();
}

void SEGGER_SYSVIEW_OnTaskStartReady(U32 task) {
    if (TKS_SYSVIEW_SHOWS(TASK_START_READY))
        tks_task_ready(task);
}

/* What the task waits for is worked out on the host, from the calls before. */
void SEGGER_SYSVIEW_OnTaskStopReady(U32 task, unsigned cause) {
    SEGGER_SYSVIEW_RecordU32x2(TKS_SYSVIEW_TASK_STOP_READY, task, cause);
}

/* A nested interrupt leaves the stack as it found it, provided that the depth is claimed first. */
void SEGGER_SYSVIEW_RecordEnterISR(void) {
    volatile tks_sysview_interrupts *entered = &tks_sysview_entered[tks_core_number()];
    uint32_t number = TKS_SYSVIEW_THIS_ISR() % TKS_INTERRUPTS;
    uint32_t depth = entered->depth;
    if (depth && entered->numbers[depth - 1] == number) /* its last exit was not reported */
        depth--;
    if (depth == TKS_SYSVIEW_NESTING)
        depth = 0;
    entered->depth = depth + 1;
    entered->numbers[depth] = (uint16_t)number;
    if (TKS_SYSVIEW_SHOWS(ISR_ENTER))
        tks_isr_enter(number);
}

/* Kernels also report exits from tasks, and from handlers that reported no entry. */
TKS_INLINE_ void tks_sysview_exit(uint32_t first_id, bool is_shown) {
    volatile tks_sysview_interrupts *entered = &tks_sysview_entered[tks_core_number()];
    uint32_t depth = entered->depth;
    if (!depth)
        return;
    uint32_t number = entered->numbers[depth - 1];
#ifdef __ARM_ARCH_PROFILE
    if (number != TKS_THIS_ISR())
        return;
#endif
    entered->depth = depth - 1;
    if (is_shown)
        tks_port_put0(first_id + number);
}

void SEGGER_SYSVIEW_RecordExitISR(void) {
    tks_sysview_exit(TKS_ID_ISR_EXIT, TKS_SYSVIEW_SHOWS(ISR_EXIT));
}

void SEGGER_SYSVIEW_RecordExitISRToScheduler(void) {
    tks_sysview_exit(TKS_ID_ISR_EXIT_TO_SCHEDULER, TKS_SYSVIEW_SHOWS(ISR_TO_SCHEDULER));
}

#endif
