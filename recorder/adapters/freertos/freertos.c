/* What the hooks of tickscope_freertos.h must remember. It knows no type of the kernel. */
#include "pace.h"

/* Tasks with a short handle and a stack mark, at 12 bytes each. Further ones are still traced. */
#ifndef TKS_FREERTOS_TASKS
#define TKS_FREERTOS_TASKS 32
#endif

/* Queues, counting semaphores and stream buffers whose peaks outlast a ring, at 8 bytes each. */
#ifndef TKS_FREERTOS_PEAKS
#define TKS_FREERTOS_PEAKS 16
#endif

/* Words of stack that each tick looks at. 0 leaves the marks to tks_freertos_marks. */
#ifndef TKS_FREERTOS_STACK_WORDS
#define TKS_FREERTOS_STACK_WORDS 16
#endif

#define TKS_FREERTOS_STACK_FILL 0xA5A5A5A5U
#define TKS_SYSTICK_INTERRUPT 15

/* A task's handle is its index here or, when these are all taken, the address of its block. */
typedef struct {
    const uint32_t *stack; /* null in a free slot */
    uint32_t stack_words;
    const void *stream_buffer; /* that it is about to wait on */
} tks_freertos_task;

/* The kernel's own lock covers all but `entered`, in which each interrupt has a bit to itself. */
static struct {
    tks_freertos_task tasks[TKS_FREERTOS_TASKS];
    struct {
        const void *object; /* null in a free slot */
        uint32_t level;
    } peaks[TKS_FREERTOS_PEAKS];
    struct {
        uint32_t used, size;
    } fullest_deleted; /* stack, in bytes. Its address is the handle of a stand-in task */
    uint32_t heap_bytes, heap_peak;
    uint32_t last_created;
    uint32_t scanned_task, scanned_words;
    uint32_t tick_interrupt, steady_hz, idle_task;
    uint32_t ticks_to_replay;
    tks_pace pace;
    uint32_t fell_asleep, slept_ticks;
    uint32_t entered[TKS_CORES][TKS_INTERRUPTS / 32];
} tks_freertos;

/* An idle task has the configured name, with a digit after it if there are several cores. */
TKS_INLINE_ bool tks_freertos_is_idle(const char *name, const char *idle_name) {
    while (*idle_name && *name == *idle_name)
        name++, idle_name++;
    return !*idle_name && (!*name || (*name >= '0' && *name <= '9' && !name[1]));
}

/* Slots are taken in turn, because a deleted task may run on for a moment under its handle. */
uint32_t tks_freertos_create_(const void *tcb, const char *name, int32_t priority,
                              const char *idle_name, const void *stack, const void *top) {
    uint32_t task = (uintptr_t)tcb;
    for (uint32_t step = 1; step <= TKS_FREERTOS_TASKS; step++) {
        uint32_t slot = (tks_freertos.last_created + step) % TKS_FREERTOS_TASKS;
        if (tks_freertos.tasks[slot].stack)
            continue;
        /* The kernel has rounded the top down to 8 bytes. */
        tks_freertos.tasks[slot].stack_words = (((uintptr_t)top | 7) + 1 - (uintptr_t)stack) / 4;
        tks_freertos.tasks[slot].stream_buffer = NULL;
        tks_freertos.tasks[slot].stack = stack;
        task = tks_freertos.last_created = slot;
        break;
    }
    if (priority == 0 && tks_freertos_is_idle(name, idle_name)) {
        tks_freertos.idle_task = task;
        tks_idle_task_create(task, name, priority);
#ifdef __ARM_ARCH_PROFILE
        tks_isr_name(TKS_SYSTICK_INTERRUPT, "SysTick");
#endif
    } else {
        tks_task_create(task, name, priority);
    }
    if (task >= TKS_FREERTOS_TASKS)
        tks_log_text(TKS_WARNING, "a task's stack is not watched: raise TKS_FREERTOS_TASKS");
    return task;
}

TKS_INLINE_ uint32_t tks_freertos_untouched(uint32_t task, uint32_t untouched, uint32_t end) {
    while (untouched < end && tks_freertos.tasks[task].stack[untouched] == TKS_FREERTOS_STACK_FILL)
        untouched++;
    return untouched;
}

/* Goes on past the `untouched` words at the stack's far end, for at most `most` more. Returns how
 * many are now known, or 0 once it has found the mark and recorded it. */
TKS_PRIVATE_ uint32_t tks_freertos_scan(uint32_t task, uint32_t untouched, uint32_t most) {
    uint32_t words = tks_freertos.tasks[task].stack_words;
    if (!tks_freertos.tasks[task].stack)
        return 0;
    uint32_t end = words - untouched > most ? untouched + most : words;
    untouched = tks_freertos_untouched(task, untouched, end);
    if (untouched == end && end < words)
        return untouched;
    tks_stack_use(task, 4 * (words - untouched), 4 * words);
    return 0;
}

/* A ring will overwrite a task's last mark, so the fullest goes on under another name. */
TKS_INLINE_ void tks_freertos_last_mark(uint32_t task) {
    uint32_t size = 4 * tks_freertos.tasks[task].stack_words;
    uint32_t used = size - 4 * tks_freertos_untouched(task, 0, size / 4);
    tks_stack_use(task, used, size);
    if (tks_current.config.mode != TKS_RING ||
        (tks_freertos.fullest_deleted.size &&
         tks_multiply(used, tks_freertos.fullest_deleted.size) <=
             tks_multiply(tks_freertos.fullest_deleted.used, size)))
        return;
    if (!tks_freertos.fullest_deleted.size)
        tks_task_create((uintptr_t)&tks_freertos.fullest_deleted, "fullest deleted task", 0);
    tks_freertos.fullest_deleted.used = used;
    tks_freertos.fullest_deleted.size = size;
}

/* A stream buffer is written under no lock of the kernel's, so a slot is claimed under ours. */
void tks_freertos_peak_(const void *object, uint32_t level) {
    uint32_t slot = 0;
    while (slot < TKS_FREERTOS_PEAKS && tks_freertos.peaks[slot].object != object)
        slot++;
    for (uint32_t at = 0; slot == TKS_FREERTOS_PEAKS && at < TKS_FREERTOS_PEAKS; at++) {
        uint32_t key = tks_cpu_lock();
        if (!tks_freertos.peaks[at].object)
            tks_freertos.peaks[slot = at].object = object;
        tks_cpu_unlock(key);
    }
    if (slot < TKS_FREERTOS_PEAKS)
        tks_freertos.peaks[slot].level = level;
}

void tks_freertos_delete_object_(const void *object) {
    for (uint32_t slot = 0; slot < TKS_FREERTOS_PEAKS; slot++) {
        if (tks_freertos.peaks[slot].object == object) {
            *(volatile uint32_t *)&tks_freertos.peaks[slot].level = 0;
            *(const void *volatile *)&tks_freertos.peaks[slot].object = NULL;
        }
    }
    tks_object_delete((uintptr_t)object);
}

/* The heap's size is known at its first block. */
void tks_freertos_allocated_(uint32_t bytes, uint32_t free_bytes) {
    if (!tks_freertos.heap_bytes)
        tks_freertos.heap_bytes = free_bytes + bytes;
    if (tks_freertos.heap_bytes > free_bytes + tks_freertos.heap_peak)
        tks_freertos.heap_peak = tks_freertos.heap_bytes - free_bytes;
}

/* Each task's turn is also that of its share of the peaks. */
TKS_PRIVATE_ void tks_freertos_repeat_peaks(uint32_t task) {
    for (uint32_t slot = task; slot < TKS_FREERTOS_PEAKS; slot += TKS_FREERTOS_TASKS) {
        const void *object = tks_freertos.peaks[slot].object;
        uint32_t level = tks_freertos.peaks[slot].level;
        if (object && level)
            tks_object_peak((uintptr_t)object, level);
    }
    if (task == 0 && tks_freertos.heap_peak)
        tks_heap_peak(tks_freertos.heap_peak);
    if (task == 0 && tks_freertos.fullest_deleted.size)
        tks_stack_use((uintptr_t)&tks_freertos.fullest_deleted, tks_freertos.fullest_deleted.used,
                      tks_freertos.fullest_deleted.size);
}

void tks_freertos_marks(void) {
    for (uint32_t task = 0; task < TKS_FREERTOS_TASKS; task++) {
        tks_freertos_scan(task, 0, UINT32_MAX);
        tks_freertos_repeat_peaks(task);
    }
}

void tks_freertos_delete_(uint32_t task) {
    if (task < TKS_FREERTOS_TASKS) {
        if (TKS_FREERTOS_STACK_WORDS && tks_freertos.tasks[task].stack)
            tks_freertos_last_mark(task);
        tks_freertos.tasks[task].stack = NULL;
        if (task == tks_freertos.scanned_task)
            tks_freertos.scanned_words = 0;
    }
    tks_task_exit(task);
}

TKS_INLINE_ void tks_freertos_scan_on(void) {
    uint32_t task = tks_freertos.scanned_task;
    tks_freertos.scanned_words =
        tks_freertos_scan(task, tks_freertos.scanned_words, TKS_FREERTOS_STACK_WORDS);
    if (tks_freertos.scanned_words)
        return;
    tks_freertos_repeat_peaks(task);
    tks_freertos.scanned_task = (task + 1) % TKS_FREERTOS_TASKS;
}

TKS_PRIVATE_ uint32_t tks_freertos_now(void) {
    uint32_t key = tks_cpu_lock();
    uint32_t now = tks_now();
    tks_cpu_unlock(key);
    return now;
}

TKS_INLINE_ uint32_t *tks_freertos_entered(uint32_t interrupt) {
    return &tks_freertos.entered[tks_core_number()][interrupt % TKS_INTERRUPTS / 32];
}

TKS_INLINE_ bool tks_freertos_tick_was_entered(void) {
    uint32_t tick = tks_freertos.tick_interrupt;
    return *tks_freertos_entered(tick) >> tick % 32 & 1;
}

#define TKS_FREERTOS_PACES (TKS_CLOCK_STOPS_IN_WFI_ && TKS_CLOCK_BITS == 32 && TKS_CORES == 1)

TKS_PRIVATE_ void tks_freertos_pace(void) {
    if (tks_freertos.steady_hz)
        tks_pace_tick(&tks_freertos.pace, tks_freertos_now(), tks_freertos.steady_hz,
                      tks_this_core()->task == tks_freertos.idle_task);
}

void tks_freertos_tick_(uint32_t count, bool is_suspended, bool is_shown, uint32_t steady_hz) {
    if (!tks_freertos.tick_interrupt) /* a later one may be a replay by a task */
        tks_freertos.tick_interrupt = TKS_THIS_ISR() % TKS_INTERRUPTS;
    if (TKS_FREERTOS_PACES) {
        bool is_replay = !is_suspended && tks_freertos.ticks_to_replay;
        tks_freertos.ticks_to_replay += (uint32_t)is_suspended - is_replay;
        tks_freertos.steady_hz = steady_hz;
        if (!is_replay && TKS_THIS_ISR() % TKS_INTERRUPTS == tks_freertos.tick_interrupt &&
            !tks_freertos_tick_was_entered())
            tks_freertos_pace();
    }
    if (is_shown && !is_suspended)
        tks_scheduler_tick(count);
    else
        tks_keep_time();
    if (TKS_FREERTOS_STACK_WORDS)
        tks_freertos_scan_on();
}

void tks_freertos_ready_by_tick_(uint32_t task) {
    if (tks_freertos_tick_was_entered())
        tks_task_ready(task);
    else
        tks_task_ready_by_isr(task, tks_freertos.tick_interrupt);
}

void tks_freertos_isr_enter_(void) {
    uint32_t interrupt = TKS_THIS_ISR();
    if (TKS_FREERTOS_PACES && interrupt == tks_freertos.tick_interrupt)
        tks_freertos_pace();
    *tks_freertos_entered(interrupt) |= 1U << interrupt % 32;
    tks_isr_enter(interrupt);
}

/* portYIELD_FROM_ISR fires this in any handler, though only the tick's fires an entry. */
void tks_freertos_isr_exit_(void) {
    uint32_t interrupt = TKS_THIS_ISR();
    uint32_t *entered = tks_freertos_entered(interrupt);
    uint32_t bit = 1U << interrupt % 32;
    if (*entered & bit) {
        *entered &= ~bit;
        tks_isr_exit(interrupt);
    }
}

void tks_freertos_will_wait_on_(const void *stream_buffer) {
    uint32_t key = tks_cpu_lock();
    uint32_t task = tks_this_core()->task;
    tks_cpu_unlock(key);
    if (task < TKS_FREERTOS_TASKS)
        tks_freertos.tasks[task].stream_buffer = stream_buffer;
}

void tks_freertos_await_notification_(uint32_t task) {
    if (task < TKS_FREERTOS_TASKS && tks_freertos.tasks[task].stream_buffer)
        tks_object_wait((uintptr_t)tks_freertos.tasks[task].stream_buffer, TKS_NO_TASK);
    else
        tks_task_block(task, TKS_BLOCK_NOTIFICATION);
    tks_port_running(TKS_NO_TASK);
}

void tks_freertos_sleep_(void) {
    tks_freertos.slept_ticks = 0;
    tks_freertos.fell_asleep = tks_freertos_now();
    tks_sleep();
}

void tks_freertos_slept_(uint32_t kernel_ticks) {
    tks_freertos.slept_ticks += kernel_ticks;
}

/* The kernel knows the sleep only to a tick. A clock that agrees with it that closely has run. */
void tks_freertos_wake_(uint32_t kernel_tick_hz) {
    const uint64_t nothing_missed = 1;
    uint32_t period = tks_divide_32(tks_current.config.clock_hz, kernel_tick_hz);
    uint64_t asleep = tks_multiply(tks_freertos.slept_ticks, period);
    uint64_t counted = tks_freertos_now() - tks_freertos.fell_asleep;
    tks_wake(counted + period < asleep ? asleep : nothing_missed);
}
