/* Remembers the event that each common packet came to, so that its repeats need no branch on the
 * kind of packet, which cannot be predicted. */
#ifndef READ_SYSTEMVIEW_REPEATS_H
#define READ_SYSTEMVIEW_REPEATS_H

#include "read/systemview/system.h"

enum {
    REPEAT_BITS = 11
};

typedef struct {
    uint64_t key, era;
    Id id;
    Id task_mask; /* all ones for a switch */
    uint8_t kind, detail, flags;
    int8_t depth_change;
} Repeat;

/* A zeroed table is empty. */
typedef Repeat Repeats[1 << REPEAT_BITS];

/* Whether its one event follows from its id and number alone. */
static inline bool is_repeatable(const System *system, uint32_t id) {
    const uint32_t always = 1U << SYSVIEW_ISR_ENTER | 1U << SYSVIEW_ISR_EXIT |
                            1U << SYSVIEW_ISR_TO_SCHEDULER | 1U << SYSVIEW_MARK_START |
                            1U << SYSVIEW_MARK_STOP;
    const uint32_t of_tasks = 1U << SYSVIEW_TASK_START_EXEC | 1U << SYSVIEW_TASK_STOP_EXEC |
                              1U << SYSVIEW_IDLE | 1U << SYSVIEW_TASK_START_READY;
    return id < 32 && (system->is_espressif ? always : always | of_tasks) >> id & 1;
}

/* As system_take(). The number tells the core from all others that use the table. */
__attribute__((always_inline)) static inline void repeats_take(Repeats repeats, System *system,
                                                               Core *core, uint32_t core_number,
                                                               const Packet *packet) {
    uint64_t key = (uint64_t)packet->number << 32 | core_number << 16 | packet->id;
    Repeat *repeat = &repeats[key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - REPEAT_BITS)];
    Batch *batch = system->batch;
    bool may_repeat = is_repeatable(system, packet->id);
    if (G_LIKELY(may_repeat && repeat->key == key && repeat->era == system->era)) {
        int64_t depth = (int64_t)core->interrupt_depth + repeat->depth_change;
        core->interrupt_depth = (uint32_t)MAX(depth, 0);
        core->task ^= (core->task ^ repeat->id) & repeat->task_mask;
        Repeat copy = *repeat;
        Event *event = batch_add(batch, copy.kind, packet->time, core->lane, copy.id);
        event->detail = copy.detail;
        event->flags = copy.flags;
        return;
    }
    system_take(system, core, packet);
    if (!may_repeat)
        return;
    const Event *event = &batch->events[batch->count - 1];
    *repeat = (Repeat){
        key,          system->era,
        event->id,    event->kind == EVENT_SWITCH ? UINT32_MAX : 0,
        event->kind,  event->detail,
        event->flags, (int8_t)((event->kind == EVENT_ISR_ENTER) - (event->kind == EVENT_ISR_EXIT))};
}

#endif
