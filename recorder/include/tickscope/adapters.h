/* The functions behind tickscope_freertos.h and tickscope_chibios.h. */
#ifndef TICKSCOPE_ADAPTERS_H
#define TICKSCOPE_ADAPTERS_H

#include "port.h"

/* Records the high-water mark of every FreeRTOS stack and queue, and of the heap, now. The tick
 * does the same, a little at a time. */
TKS_FIRMWARE_API_(void tks_freertos_marks(void), )

#ifdef TKS_FIRMWARE_
TKS_API_(uint32_t tks_freertos_create_(const void *tcb, const char *name, int32_t priority,
                                       const char *idle_name, const void *stack, const void *top), )
TKS_API_(void tks_freertos_delete_(uint32_t task), )
TKS_API_(void tks_freertos_peak_(const void *object, uint32_t level), )
TKS_API_(void tks_freertos_delete_object_(const void *object), )
TKS_API_(void tks_freertos_allocated_(uint32_t bytes, uint32_t free_bytes), )
TKS_API_(void tks_freertos_tick_(uint32_t count, bool is_suspended, bool is_shown,
                                 uint32_t steady_hz), )
TKS_API_(void tks_freertos_ready_by_tick_(uint32_t task), )
TKS_API_(void tks_freertos_isr_enter_(void), )
TKS_API_(void tks_freertos_isr_exit_(void), )
TKS_API_(void tks_freertos_will_wait_on_(const void *stream_buffer), )
TKS_API_(void tks_freertos_await_notification_(uint32_t task), )
TKS_API_(void tks_freertos_sleep_(void), )
TKS_API_(void tks_freertos_slept_(uint32_t kernel_ticks), )
TKS_API_(void tks_freertos_wake_(uint32_t kernel_tick_hz), )

TKS_API_(void tks_chibios_end_(const void *thread), )
TKS_API_(void tks_chibios_meet_(const void *thread, const char *name, int32_t priority), )
TKS_API_(void tks_chibios_isr_exit_(const char *name), )
#endif

#endif
