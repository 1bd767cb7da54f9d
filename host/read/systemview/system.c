#include "read/systemview/system.h"

#include <math.h>
#include <string.h>

static const char *const meta_names[SYSVIEW_FIRST_CALL] = {
    [SYSVIEW_OVERFLOW] = "overflow",
    [SYSVIEW_TASK_INFO] = "task info",
    [SYSVIEW_TRACE_START] = "trace start",
    [SYSVIEW_TRACE_STOP] = "trace stop",
    [SYSVIEW_SYSTIME_CYCLES] = "system time",
    [SYSVIEW_SYSTIME_US] = "system time",
    [SYSVIEW_SYSDESC] = "system description",
    [SYSVIEW_TIMER_EXIT] = "timer exit",
    [SYSVIEW_STACK_INFO] = "stack info",
    [SYSVIEW_MODULEDESC] = "module description",
    [SYSVIEW_INIT] = "init",
    [SYSVIEW_NAME_RESOURCE] = "resource name",
    [SYSVIEW_NUMMODULES] = "module count",
    [SYSVIEW_END_CALL] = "end of call",
    [SYSVIEW_EXTENDED] = "definition",
};

System *system_new(Catalog *catalog, const ReadOptions *options, uint32_t first_core,
                   GError **error) {
    System *system = g_new(System, 1);
    *system = (System){.catalog = catalog,
                       .args = g_byte_array_new(),
                       .description = description_new(),
                       .first_core = first_core,
                       .cores = per_id_new(Core),
                       .callers = per_id_new(Caller),
                       .holders = per_id_new(Id),
                       .channels = per_id_new(Channel)};
    bool is_loaded = !options->elf || load_formats(system, options->elf, error);
    for (char **path = options->names; is_loaded && path && *path; path++)
        is_loaded = description_load(system->description, *path, error);
    catalog->low_priority_first |= system->description->low_priority_first;
    if (!is_loaded)
        system_free(g_steal_pointer(&system));
    return system;
}

void system_free(System *system) {
    for (guint i = 0; i < system->cores->len; i++)
        id_map_clear(&g_array_index(system->cores, Core, i).interrupts);
    g_byte_array_unref(system->args);
    description_free(system->description);
    g_array_unref(system->cores);
    g_array_unref(system->callers);
    g_array_unref(system->holders);
    g_array_unref(system->channels);
    IdMap *maps[] = {&system->tasks,           &system->objects, &system->heaps,
                     &system->channel_numbers, &system->labels,  &system->returning};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        id_map_clear(maps[i]);
    g_bytes_unref(system->formats);
    g_free(system);
}

Core *system_core(System *system, uint32_t index) {
    Core *core = per_id(system->cores, Core, index);
    if (!core->lane)
        core->lane = catalog_add_lane(
            system->catalog, catalog_printf(system->catalog, "core %u", system->first_core + index),
            0);
    return core;
}

Event *system_add_meta(System *system, const Core *core, const Packet *packet) {
    Id *label = &system->meta_labels[packet->id];
    const char *name = meta_names[packet->id];
    if (!*label)
        *label = catalog_label(system->catalog, name ? name : "unknown packet", -1);
    return system_add(system, core, packet, EVENT_META, *label);
}

Id system_make_task(System *system, uint32_t id) {
    uint32_t address = system_address(system, id);
    Id task = catalog_add_context(system->catalog, CONTEXT_TASK,
                                  catalog_printf(system->catalog, "task 0x%x", address), address);
    id_map_set(&system->tasks, id, task);
    return task;
}

void system_forget_task(System *system, uint32_t id) {
    id_map_set(&system->tasks, id, 0);
    system->era++;
}

static void create_task(System *system, Core *core, const Packet *packet, uint32_t id) {
    if (per_id(system->callers, Caller, id_map_get(&system->tasks, id))->is_used)
        system_forget_task(system, id);
    Id task = system_task(system, id);
    per_id(system->callers, Caller, task)->is_used = true;
    system_add(system, core, packet, EVENT_CREATE, task);
}

static void end_task(System *system, Core *core, const Packet *packet, Id task) {
    Caller *caller = per_id(system->callers, Caller, task);
    caller->is_used = caller->is_gone = true;
    if (core->task == task)
        core->task = 0;
    system_add(system, core, packet, EVENT_EXIT, task);
}

static Id interrupt_of(System *system, Core *core, uint32_t number) {
    Id context = id_map_get(&core->interrupts, number);
    if (G_LIKELY(context))
        return context;
    Id label = system_label(system, SPACE_INTERRUPT, number);
    context = catalog_add_context(system->catalog, CONTEXT_ISR, system->catalog->labels[label].name,
                                  number);
    id_map_set(&core->interrupts, number, context);
    return context;
}

static inline void enter_interrupt(System *system, Core *core, const Packet *packet) {
    uint32_t under_way = system->is_own ? packet->number & SYSVIEW_OWN_UNDER_WAY : 0;
    core->interrupt_depth++;
    Id context = interrupt_of(system, core, packet->number ^ under_way);
    system_add(system, core, packet, EVENT_ISR_ENTER, context)->flags =
        under_way ? EVENT_RESTATED : 0;
}

static inline void switch_task(System *system, Core *core, const Packet *packet, Id task) {
    if (system->is_espressif)
        infer_wait_on_leaving(system, core, packet, task);
    core->task = task;
    per_id(system->callers, Caller, task)->is_used = task != 0;
    system_add(system, core, packet, EVENT_SWITCH, task);
}

static void wake_task(System *system, Core *core, const Packet *packet, Id task) {
    if (system->is_espressif)
        infer_wait_on_waking(system, core, packet, task);
    system_add(system, core, packet, EVENT_READY, task);
}

static Id idle_of(System *system, Core *core) {
    if (G_UNLIKELY(!core->idle))
        core->idle = catalog_add_context(system->catalog, CONTEXT_IDLE, "idle", 0);
    return core->idle;
}

static Channel *channel_of(System *system, uint32_t number) {
    Id index = id_map_get(&system->channel_numbers, number);
    if (!index) {
        index = MAX(system->channels->len, 1);
        id_map_set(&system->channel_numbers, number, index);
    }
    return per_id(system->channels, Channel, index);
}

static float real_of_bits(uint32_t bits) {
    float real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static void take_sample(System *system, Core *core, const Packet *packet, Fields fields) {
    uint32_t number = fields_number(&fields);
    uint32_t bits = fields_number(&fields);
    Channel *channel = channel_of(system, number);
    if (!channel->label)
        channel->label =
            catalog_label(system->catalog, catalog_printf(system->catalog, "data %u", number), -1);
    Event *event = system_add(system, core, packet, EVENT_COUNTER, channel->label);
    int64_t whole = channel->type == SYSVIEW_DATA_SIGNED ? (int64_t)(int32_t)bits : (int64_t)bits;
    bool is_real = channel->type == SYSVIEW_DATA_FLOAT;
    event->value = whole + channel->offset;
    if (is_real || channel->scale != 0) {
        double sent = is_real ? real_of_bits(bits) : (double)whole;
        event->kind = EVENT_GAUGE;
        event->real = sent * (channel->scale != 0 ? channel->scale : 1) + channel->offset;
    }
}

static void register_channel(System *system, Fields fields) {
    Channel *channel = channel_of(system, fields_number(&fields));
    Text name = fields_text(&fields);
    channel->label = catalog_label(system->catalog, name.text, (gssize)name.size);
    channel->type = fields_number(&fields);
    channel->offset = (int32_t)fields_number(&fields);
    fields_number(&fields); /* the range of a plot */
    fields_number(&fields);
    /* Through decimal, so that 0.1F scales by a tenth and not by 0.100000001. */
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.7g", real_of_bits(fields_number(&fields)));
    double scale = g_ascii_strtod(digits, NULL);
    channel->scale = scale == 1 || !isfinite(scale) ? 0 : scale;
}

static Id heap_of(System *system, uint32_t id) {
    Id heap = id_map_get(&system->heaps, id);
    if (!heap) {
        Id label = system_known_label(system, SPACE_RESOURCE, id);
        uint32_t address = system_address(system, id);
        const char *name = label ? system->catalog->labels[label].name
                                 : catalog_printf(system->catalog, "heap 0x%x", address);
        heap = catalog_add_object(system->catalog, OBJECT_HEAP, name, address);
        id_map_set(&system->heaps, id, heap);
    }
    return heap;
}

static void take_heap_event(System *system, Core *core, const Packet *packet, uint32_t sub,
                            Fields fields) {
    Id heap = heap_of(system, fields_number(&fields));
    uint32_t block = system_address(system, fields_number(&fields));
    uint32_t size = fields_number(&fields) << system->id_shift;
    if (sub == SYSVIEW_EX_HEAP_DEFINE) {
        system->catalog->objects[heap].capacity = size;
        system_add_meta(system, core, packet);
        return;
    }
    Event *event = system_add(system, core, packet,
                              sub == SYSVIEW_EX_HEAP_FREE ? EVENT_FREE : EVENT_ALLOC, heap);
    event->value = block;
    event->other = size;
    if (sub == SYSVIEW_EX_HEAP_ALLOC_EX) {
        args_reset(system->args);
        args_add_integer(system->args, "tag", ARG_UINT, fields_number(&fields));
        event->args = batch_keep_args(system->batch, system->args->data);
    }
}

static void take_extended(System *system, Core *core, const Packet *packet) {
    Fields fields = packet->fields;
    uint32_t sub = fields_number(&fields);
    if (sub == SYSVIEW_EX_MARK) {
        system_add(system, core, packet, EVENT_INSTANT,
                   system_label(system, SPACE_MARKER, fields_number(&fields)));
    } else if (sub >= SYSVIEW_EX_HEAP_DEFINE && sub <= SYSVIEW_EX_HEAP_FREE) {
        take_heap_event(system, core, packet, sub, fields);
    } else if (sub == SYSVIEW_EX_PRINT_ELF) {
        take_elf_message(system, core, packet, fields);
    } else {
        if (sub == SYSVIEW_EX_NAME_MARKER) {
            uint32_t marker = fields_number(&fields);
            name_label(system, SPACE_MARKER, marker, fields_text(&fields));
        } else if (sub == SYSVIEW_EX_REGISTER_DATA) {
            register_channel(system, fields);
        }
        system_add_meta(system, core, packet);
    }
}

static void take_gap(System *system, Core *core, const Packet *packet) {
    Event *event = system_add(system, core, packet, EVENT_LOST, 0);
    event->value = packet->lost;
    event->detail = packet->cause;
    core->task = core->timer = core->interrupt_depth = 0;
    g_array_set_size(system->holders, 0);
}

__attribute__((noinline)) static void take_rarer(System *system, Core *core, const Packet *packet) {
    switch (packet->id) {
    case SYSVIEW_TASK_STOP_READY:
        take_block(system, core, packet);
        break;
    case SYSVIEW_TASK_CREATE:
        create_task(system, core, packet, packet->number);
        break;
    case SYSVIEW_TASK_TERMINATE:
        end_task(system, core, packet, system_task(system, packet->number));
        break;
    case SYSVIEW_TIMER_ENTER:
        core->timer = system_label(system, SPACE_RESOURCE, packet->number);
        system_add(system, core, packet, EVENT_SPAN_BEGIN, core->timer);
        break;
    case SYSVIEW_TIMER_EXIT:
        if (core->timer)
            system_add(system, core, packet, EVENT_SPAN_END, core->timer);
        else
            system_add_meta(system, core, packet);
        core->timer = 0;
        break;
    case SYSVIEW_DATA_SAMPLE:
        take_sample(system, core, packet, packet->fields);
        break;
    case SYSVIEW_PRINT:
        take_message(system, core, packet);
        break;
    case SYSVIEW_END_CALL:
        take_end_of_call(system, core, packet);
        break;
    case SYSVIEW_EXTENDED:
        take_extended(system, core, packet);
        break;
    case SYSVIEW_GAP:
        take_gap(system, core, packet);
        break;
    default:
        if (packet->id >= SYSVIEW_FIRST_CALL)
            take_call(system, core, packet);
        else
            take_description(system, core, packet);
    }
}

void system_take(System *system, Core *core, const Packet *packet) {
    switch (packet->id) {
    case SYSVIEW_ISR_ENTER:
        enter_interrupt(system, core, packet);
        break;
    case SYSVIEW_ISR_EXIT:
    case SYSVIEW_ISR_TO_SCHEDULER:
        core->interrupt_depth -= core->interrupt_depth > 0;
        system_add(system, core, packet, EVENT_ISR_EXIT, 0)->detail =
            packet->id == SYSVIEW_ISR_EXIT ? ISR_TO_INTERRUPTED : ISR_TO_SCHEDULER;
        break;
    case SYSVIEW_TASK_START_EXEC:
        switch_task(system, core, packet, system_task(system, packet->number));
        break;
    case SYSVIEW_TASK_STOP_EXEC:
        switch_task(system, core, packet, 0);
        break;
    case SYSVIEW_IDLE:
        switch_task(system, core, packet, idle_of(system, core));
        break;
    case SYSVIEW_TASK_START_READY:
        wake_task(system, core, packet, system_task(system, packet->number));
        break;
    case SYSVIEW_MARK_START:
    case SYSVIEW_MARK_STOP:
        system_add(system, core, packet,
                   packet->id == SYSVIEW_MARK_START ? EVENT_SPAN_BEGIN : EVENT_SPAN_END,
                   system_label(system, SPACE_MARKER, packet->number));
        break;
    default:
        take_rarer(system, core, packet);
    }
}
