/* FreeRTOS V10 and V11: include this at the end of FreeRTOSConfig.h. See docs/freertos.md.
 *
 * Each hook expands inside a source file of the kernel, and reads that file's private fields. The
 * fields that the kernel sets aside for tracers are ours. A task's uxTaskNumber is its handle in
 * the trace. The number of a mutex is its holder's handle; that of a queue or stream buffer is its
 * highest level so far. */
#ifndef TICKSCOPE_FREERTOS_H
#define TICKSCOPE_FREERTOS_H

/* These add the fields that the hooks read. */
#undef configUSE_TRACE_FACILITY
#define configUSE_TRACE_FACILITY 1
#undef configRECORD_STACK_HIGH_ADDRESS
#define configRECORD_STACK_HIGH_ADDRESS 1
#ifndef configQUEUE_REGISTRY_SIZE
#define configQUEUE_REGISTRY_SIZE 16
#endif

#if !defined(__ASSEMBLER__) && !defined(__IAR_SYSTEMS_ASM__)
#include "tickscope.h"

#if !TKS_ENABLED
#define TKS_FREERTOS_TASK_CREATE(tcb)
#define TKS_FREERTOS_TASK_DELETE(tcb)
#define TKS_FREERTOS_TASK_SWITCHED_IN()
#define TKS_FREERTOS_MOVED_TASK_TO_READY_STATE(tcb)
#define TKS_FREERTOS_TASK_INCREMENT_TICK(count)
#define TKS_FREERTOS_MALLOC(address, size)
#define TKS_FREERTOS_FREE(address, size)
#elif !defined(TKS_FIRMWARE_)
#error "The FreeRTOS adapter is for firmware: the kernel's POSIX simulator is not supported"
#else

/* 0 leaves the tick and its interrupt out of the trace. */
#ifndef TKS_FREERTOS_TICKS
#define TKS_FREERTOS_TICKS 1
#endif

#if defined(configNUMBER_OF_CORES)
#define TKS_FREERTOS_CORES_ configNUMBER_OF_CORES
#elif defined(configNUM_CORES)
#define TKS_FREERTOS_CORES_ configNUM_CORES
#else
#define TKS_FREERTOS_CORES_ 1
#endif
#if TKS_FREERTOS_CORES_ > TKS_CORES
#error "Set TKS_CORES to the kernel's number of cores, for every file, in tickscope_config.h"
#endif
#if TKS_FREERTOS_CORES_ > 1
#define TKS_FREERTOS_CURRENT_ (pxCurrentTCBs[portGET_CORE_ID()]->uxTaskNumber)
#else
#define TKS_FREERTOS_CURRENT_ (pxCurrentTCB->uxTaskNumber)
#endif

/* Reading SysTick as a clock clears the flag by which the kernel learns how long it slept. */
#if TKS_CLOCK_SYSTICK && defined(configUSE_TICKLESS_IDLE) && configUSE_TICKLESS_IDLE
#error "With tickless idle, give tickscope a timer of its own: see TKS_CLOCK_ADDRESS"
#endif

/* The rate of a tick that never pauses, or 0. */
#if defined(configTICK_RATE_HZ) && !(defined(configUSE_TICKLESS_IDLE) && configUSE_TICKLESS_IDLE)
#define TKS_FREERTOS_STEADY_HZ_ configTICK_RATE_HZ
#else
#define TKS_FREERTOS_STEADY_HZ_ 0
#endif

/* The scheduler often chooses the task that is running already, which is no switch. */
TKS_INLINE_ void tks_freertos_switch_(uint32_t task) {
    if (task != tks_this_core()->task)
        tks_task_switch(task);
}

/* A task can be woken before it has left. Its return must then be recorded like any switch. */
TKS_INLINE_ void tks_freertos_block_(uint32_t task, tks_block_cause cause) {
    if (task == tks_this_core()->task) {
        tks_block_self(cause);
        tks_port_running(TKS_NO_TASK);
    } else {
        tks_task_block(task, cause);
    }
}

TKS_INLINE_ void tks_freertos_wait_(const void *object, uint32_t holder) {
    tks_object_wait((uintptr_t)object, holder);
    tks_port_running(TKS_NO_TASK);
}

/* Null with heap_3.c, which leaves the counting to the C library. */
static size_t tks_freertos_free_bytes_(void) __attribute__((weakref("xPortGetFreeHeapSize")));

TKS_INLINE_ void tks_freertos_malloc_(const void *address, uint32_t bytes) {
    size_t (*volatile free_bytes)(void) = tks_freertos_free_bytes_;
    tks_heap_alloc((uintptr_t)address, bytes);
    if (address && free_bytes)
        tks_freertos_allocated_(bytes, (uint32_t)free_bytes());
}

TKS_INLINE_ tks_type tks_freertos_queue_type_(uint8_t type) {
    if (type == 1 || type == 4)
        return TKS_TYPE_MUTEX;
    return type == 2 || type == 3 ? TKS_TYPE_SEMAPHORE : TKS_TYPE_QUEUE;
}

/* Tasks and the heap. Other libraries want these seven hooks too, so each has a name of ours that
 * a definition of the hook, made before this header, can call. */

#define TKS_FREERTOS_TASK_CREATE(tcb)                                             \
    ((tcb)->uxTaskNumber =                                                        \
         tks_freertos_create_(tcb, (tcb)->pcTaskName, (int32_t)(tcb)->uxPriority, \
                              configIDLE_TASK_NAME, (tcb)->pxStack, (tcb)->pxEndOfStack))
#define TKS_FREERTOS_TASK_DELETE(tcb) tks_freertos_delete_((tcb)->uxTaskNumber)
#define TKS_FREERTOS_TASK_SWITCHED_IN() tks_freertos_switch_(TKS_FREERTOS_CURRENT_)
#define TKS_FREERTOS_MALLOC(address, size) tks_freertos_malloc_(address, size)
#define TKS_FREERTOS_FREE(address, size) tks_heap_free((uintptr_t)(address))

/* A tick that comes while the scheduler is suspended fires again later, from a task. */
#define TKS_FREERTOS_TASK_INCREMENT_TICK(count)                                              \
    tks_freertos_tick_((uint32_t)(count) + 1, uxSchedulerSuspended != 0, TKS_FREERTOS_TICKS, \
                       TKS_FREERTOS_STEADY_HZ_)

/* One hook serves every wake-up, and the function that it expands in tells which it is: their names
 * differ in length or in the sixth letter, which costs nothing even at -O0. A task made before the
 * scheduler starts is not yet waiting for a processor. */
#define TKS_FREERTOS_INSIDE_(function) \
    (sizeof __func__ == sizeof #function && __func__[5 % sizeof __func__] == #function[5])
#define TKS_FREERTOS_MOVED_TASK_TO_READY_STATE(tcb)                                    \
    do {                                                                               \
        if (TKS_FREERTOS_INSIDE_(xTaskIncrementTick))                                  \
            tks_freertos_ready_by_tick_((tcb)->uxTaskNumber);                          \
        else if (TKS_FREERTOS_INSIDE_(xTaskResumeFromISR) ||                           \
                 TKS_FREERTOS_INSIDE_(xTaskGenericNotifyFromISR))                      \
            tks_task_ready_by_isr((tcb)->uxTaskNumber, TKS_THIS_ISR());                \
        else if (!TKS_FREERTOS_INSIDE_(prvAddNewTaskToReadyList) || xSchedulerRunning) \
            tks_task_ready((tcb)->uxTaskNumber);                                       \
    } while (0)

#if (defined(traceTASK_CREATE) || defined(traceTASK_DELETE) || defined(traceTASK_SWITCHED_IN) || \
     defined(traceMOVED_TASK_TO_READY_STATE) || defined(traceTASK_INCREMENT_TICK) ||             \
     defined(traceMALLOC) || defined(traceFREE)) &&                                              \
    !defined(TKS_FREERTOS_CHAINED)
#error "A hook traceX is taken: call TKS_FREERTOS_X from it, and define TKS_FREERTOS_CHAINED"
#endif
#ifndef traceTASK_CREATE
#define traceTASK_CREATE TKS_FREERTOS_TASK_CREATE
#endif
#ifndef traceTASK_DELETE
#define traceTASK_DELETE TKS_FREERTOS_TASK_DELETE
#endif
#ifndef traceTASK_SWITCHED_IN
#define traceTASK_SWITCHED_IN TKS_FREERTOS_TASK_SWITCHED_IN
#endif
#ifndef traceMOVED_TASK_TO_READY_STATE
#define traceMOVED_TASK_TO_READY_STATE TKS_FREERTOS_MOVED_TASK_TO_READY_STATE
#endif
#ifndef traceTASK_INCREMENT_TICK
#define traceTASK_INCREMENT_TICK TKS_FREERTOS_TASK_INCREMENT_TICK
#endif
#ifndef traceMALLOC
#define traceMALLOC TKS_FREERTOS_MALLOC
#endif
#ifndef traceFREE
#define traceFREE TKS_FREERTOS_FREE
#endif

#define traceTASK_DELAY() tks_freertos_block_(TKS_FREERTOS_CURRENT_, TKS_BLOCK_DELAY)
#define traceTASK_DELAY_UNTIL(tick) traceTASK_DELAY()
#define traceTASK_SUSPEND(tcb) tks_freertos_block_((tcb)->uxTaskNumber, TKS_BLOCK_SUSPENDED)
#define traceTASK_PRIORITY_INHERIT(tcb, priority) \
    tks_task_inherit((tcb)->uxTaskNumber, (int32_t)(priority))
#define traceTASK_PRIORITY_DISINHERIT traceTASK_PRIORITY_INHERIT

/* A new base priority does not end an inheritance. */
#if defined(configUSE_MUTEXES) && configUSE_MUTEXES
#define TKS_FREERTOS_INHERITS_(tcb) ((tcb)->uxPriority != (tcb)->uxBasePriority)
#else
#define TKS_FREERTOS_INHERITS_(tcb) 0
#endif
#define traceTASK_PRIORITY_SET(tcb, priority)                              \
    do {                                                                   \
        tks_task_priority((tcb)->uxTaskNumber, (int32_t)(priority));       \
        if (TKS_FREERTOS_INHERITS_(tcb) && (priority) < (tcb)->uxPriority) \
            traceTASK_PRIORITY_INHERIT(tcb, (tcb)->uxPriority);            \
    } while (0)

/* Notifications. The hooks have an argument from V10.4 on. */

#define traceTASK_NOTIFY(...) tks_task_notify(pxTCB->uxTaskNumber)
#define traceTASK_NOTIFY_FROM_ISR(...) tks_task_notify_by_isr(pxTCB->uxTaskNumber, TKS_THIS_ISR())
#define traceTASK_NOTIFY_GIVE_FROM_ISR traceTASK_NOTIFY_FROM_ISR
#define traceTASK_NOTIFY_TAKE_BLOCK(...) \
    tks_freertos_block_(TKS_FREERTOS_CURRENT_, TKS_BLOCK_NOTIFICATION)
#define traceTASK_NOTIFY_WAIT_BLOCK(...) tks_freertos_await_notification_(TKS_FREERTOS_CURRENT_)
#define traceTASK_NOTIFY_WAIT(...) tks_freertos_will_wait_on_(NULL)

/* Interrupts, V11. An exit to the scheduler is recorded as a plain one: if the scheduler is
 * suspended, the interrupted task goes on and no hook says so. */

#if TKS_FREERTOS_TICKS
#define traceISR_ENTER() tks_freertos_isr_enter_()
#define traceISR_EXIT() tks_freertos_isr_exit_()
#define traceISR_EXIT_TO_SCHEDULER() tks_freertos_isr_exit_()
#endif

/* Tickless idle. */

#define traceLOW_POWER_IDLE_BEGIN() tks_freertos_sleep_()
#define traceINCREASE_TICK_COUNT(ticks) tks_freertos_slept_((uint32_t)(ticks))
#define traceLOW_POWER_IDLE_END() tks_freertos_wake_(configTICK_RATE_HZ)

/* Queues, semaphores and mutexes. Each hook comes before the count changes, and an overwrite of a
 * full queue leaves it as it is. */

#define TKS_FREERTOS_NOTE_LEVEL_(object, peak, level) \
    (__builtin_expect((level) > (peak), 0) ? tks_freertos_peak_(object, (peak) = (level)) : (void)0)

/* Only a send that reaches the peak can raise it, or find the queue full. */
#define TKS_FREERTOS_AFTER_SEND_(queue)                                          \
    __extension__({                                                              \
        uint32_t tks_level_ = (uint32_t)(queue)->uxMessagesWaiting + 1;          \
        if (__builtin_expect(tks_level_ > (queue)->uxQueueNumber, 0)) {          \
            tks_level_ -= tks_level_ > (queue)->uxLength;                        \
            TKS_FREERTOS_NOTE_LEVEL_(queue, (queue)->uxQueueNumber, tks_level_); \
        }                                                                        \
        tks_level_;                                                              \
    })

/* A peak of one in one says nothing, and would take a slot. */
#define traceQUEUE_CREATE(queue)                                                            \
    do {                                                                                    \
        tks_type tks_type_ = tks_freertos_queue_type_((queue)->ucQueueType);                \
        (queue)->uxQueueNumber =                                                            \
            tks_type_ == TKS_TYPE_MUTEX ? TKS_NO_TASK : (queue)->uxLength == 1;             \
        tks_object_create((uintptr_t)(queue), tks_type_, NULL, (int32_t)(queue)->uxLength); \
    } while (0)
#define traceQUEUE_DELETE tks_freertos_delete_object_
#define traceQUEUE_REGISTRY_ADD(queue, name) tks_object_name((uintptr_t)(queue), name)

#define traceQUEUE_SEND(queue)                                                    \
    do {                                                                          \
        if ((queue)->uxQueueType == queueQUEUE_IS_MUTEX) {                        \
            (queue)->uxQueueNumber = TKS_NO_TASK;                                 \
            tks_mutex_unlock((uintptr_t)(queue));                                 \
        } else {                                                                  \
            tks_object_give((uintptr_t)(queue), TKS_FREERTOS_AFTER_SEND_(queue)); \
        }                                                                         \
    } while (0)
#define traceQUEUE_RECEIVE(queue)                                                          \
    do {                                                                                   \
        if ((queue)->uxQueueType == queueQUEUE_IS_MUTEX) {                                 \
            (queue)->uxQueueNumber = tks_this_core()->task;                                \
            tks_mutex_lock((uintptr_t)(queue));                                            \
        } else {                                                                           \
            tks_object_take((uintptr_t)(queue), (uint32_t)(queue)->uxMessagesWaiting - 1); \
        }                                                                                  \
    } while (0)
#define traceQUEUE_SEND_FROM_ISR(queue) \
    tks_object_give_by_isr((uintptr_t)(queue), TKS_FREERTOS_AFTER_SEND_(queue), TKS_THIS_ISR())
#define traceQUEUE_RECEIVE_FROM_ISR(queue)                                               \
    tks_object_take_by_isr((uintptr_t)(queue), (uint32_t)(queue)->uxMessagesWaiting - 1, \
                           TKS_THIS_ISR())

#define traceENTER_xQueueGenericReset(queue, is_new) /* from V11 */ \
    do {                                                            \
        if (!(is_new) && (queue) && (queue)->uxMessagesWaiting)     \
            tks_object_take((uintptr_t)(queue), 0);                 \
    } while (0)

#define traceBLOCKING_ON_QUEUE_RECEIVE(queue)                                                      \
    tks_freertos_wait_(queue, (queue)->uxQueueType == queueQUEUE_IS_MUTEX ? (queue)->uxQueueNumber \
                                                                          : TKS_NO_TASK)
#define traceBLOCKING_ON_QUEUE_SEND traceBLOCKING_ON_QUEUE_RECEIVE
#define traceBLOCKING_ON_QUEUE_PEEK traceBLOCKING_ON_QUEUE_RECEIVE

#define TKS_FREERTOS_FAIL_(object) tks_object_fail((uintptr_t)(object))
#define traceQUEUE_SEND_FAILED TKS_FREERTOS_FAIL_
#define traceQUEUE_RECEIVE_FAILED TKS_FREERTOS_FAIL_
#define traceQUEUE_PEEK_FAILED TKS_FREERTOS_FAIL_
#define traceQUEUE_SEND_FROM_ISR_FAILED TKS_FREERTOS_FAIL_
#define traceQUEUE_RECEIVE_FROM_ISR_FAILED TKS_FREERTOS_FAIL_
#define traceQUEUE_PEEK_FROM_ISR_FAILED TKS_FREERTOS_FAIL_

/* Stream and message buffers. They wait for a notification, which may have come already, so the
 * wait is only noted here and is recorded by traceTASK_NOTIFY_WAIT_BLOCK. */

#define TKS_FREERTOS_BYTES_(buffer) ((uint32_t)prvBytesInBuffer((StreamBuffer_t *)(buffer)))
#define TKS_FREERTOS_BYTES_AFTER_SEND_(buffer)                                                \
    __extension__({                                                                           \
        StreamBuffer_t *tks_buffer_ = (StreamBuffer_t *)(buffer);                             \
        uint32_t tks_level_ = TKS_FREERTOS_BYTES_(tks_buffer_);                               \
        TKS_FREERTOS_NOTE_LEVEL_(tks_buffer_, tks_buffer_->uxStreamBufferNumber, tks_level_); \
        tks_level_;                                                                           \
    })
#define traceSTREAM_BUFFER_CREATE(buffer, kind)                          \
    tks_object_create((uintptr_t)(buffer), TKS_TYPE_STREAM_BUFFER, NULL, \
                      (int32_t)(buffer)->xLength - 1)
#define traceSTREAM_BUFFER_DELETE traceQUEUE_DELETE
#define traceSTREAM_BUFFER_RESET(buffer) tks_object_take((uintptr_t)(buffer), 0)
#define traceSTREAM_BUFFER_RESET_FROM_ISR(buffer) \
    tks_object_take_by_isr((uintptr_t)(buffer), 0, TKS_THIS_ISR())
#define traceSTREAM_BUFFER_SEND(buffer, bytes) \
    tks_object_give((uintptr_t)(buffer), TKS_FREERTOS_BYTES_AFTER_SEND_(buffer))
#define traceSTREAM_BUFFER_RECEIVE(buffer, bytes) \
    tks_object_take((uintptr_t)(buffer), TKS_FREERTOS_BYTES_(buffer))
#define TKS_FREERTOS_STREAM_FROM_ISR_(record, level, buffer, bytes)       \
    ((bytes) ? record((uintptr_t)(buffer), level(buffer), TKS_THIS_ISR()) \
             : TKS_FREERTOS_FAIL_(buffer))
#define traceSTREAM_BUFFER_SEND_FROM_ISR(buffer, bytes)                                           \
    TKS_FREERTOS_STREAM_FROM_ISR_(tks_object_give_by_isr, TKS_FREERTOS_BYTES_AFTER_SEND_, buffer, \
                                  bytes)
#define traceSTREAM_BUFFER_RECEIVE_FROM_ISR(buffer, bytes) \
    TKS_FREERTOS_STREAM_FROM_ISR_(tks_object_take_by_isr, TKS_FREERTOS_BYTES_, buffer, bytes)
#define traceSTREAM_BUFFER_SEND_FAILED TKS_FREERTOS_FAIL_
#define traceSTREAM_BUFFER_RECEIVE_FAILED TKS_FREERTOS_FAIL_
#define traceBLOCKING_ON_STREAM_BUFFER_SEND tks_freertos_will_wait_on_
#define traceBLOCKING_ON_STREAM_BUFFER_RECEIVE tks_freertos_will_wait_on_

/* Event groups. Their level is their bits. Reading them is done by clearing none. */

#define TKS_FREERTOS_BITS_(group) ((uint32_t)((EventGroup_t *)(group))->uxEventBits)
#define traceEVENT_GROUP_CREATE(group) \
    tks_object_create((uintptr_t)(group), TKS_TYPE_EVENT_GROUP, NULL, TKS_NO_DETAIL)
#define traceEVENT_GROUP_DELETE traceQUEUE_DELETE
#define traceEVENT_GROUP_SET_BITS(group, bits) \
    tks_object_give((uintptr_t)(group), TKS_FREERTOS_BITS_(group) | (uint32_t)(bits))
#define traceEVENT_GROUP_CLEAR_BITS(group, bits)                                                 \
    ((bits) ? tks_object_take((uintptr_t)(group), TKS_FREERTOS_BITS_(group) & ~(uint32_t)(bits)) \
            : (void)0)
#define traceEVENT_GROUP_WAIT_BITS_BLOCK(group, ...) tks_freertos_wait_(group, TKS_NO_TASK)
#define traceEVENT_GROUP_SYNC_BLOCK traceEVENT_GROUP_WAIT_BITS_BLOCK
#define traceEVENT_GROUP_WAIT_BITS_END(group, bits, timed_out) \
    ((timed_out) ? TKS_FREERTOS_FAIL_(group)                   \
                 : tks_object_take((uintptr_t)(group), TKS_FREERTOS_BITS_(group)))
#define traceEVENT_GROUP_SYNC_END(group, set, bits, timed_out) \
    traceEVENT_GROUP_WAIT_BITS_END(group, bits, timed_out)

/* Software timers. */

#define traceTIMER_CREATE(timer) \
    tks_object_create((uintptr_t)(timer), TKS_TYPE_TIMER, (timer)->pcTimerName, TKS_NO_DETAIL)
#define traceTIMER_COMMAND_RECEIVED(timer, command, value) \
    ((command) == tmrCOMMAND_DELETE ? tks_object_delete((uintptr_t)(timer)) : (void)0)
#define traceTIMER_EXPIRED(timer) tks_timer_fire((uintptr_t)(timer))

#endif
#endif
#endif
