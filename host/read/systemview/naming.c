/* The packets that describe the system. A name may come after the first use of what it names. */
#include "base/units.h"
#include "read/systemview/system.h"

#include <string.h>

Id system_make_label(System *system, Space space, uint32_t number) {
    Catalog *catalog = system->catalog;
    const char *name = space == SPACE_MARKER      ? catalog_printf(catalog, "marker %u", number)
                       : space == SPACE_INTERRUPT ? catalog_printf(catalog, "ISR %u", number)
                       : space == SPACE_RESOURCE
                           ? catalog_printf(catalog, "timer 0x%x", system_address(system, number))
                           : catalog_printf(catalog, "0x%08x", number);
    Id label = catalog_add_label(catalog, name);
    id_map_set(&system->labels, label_key(space, number), label);
    /* Marks it as having a made-up name, which the real one is to replace. */
    id_map_set(&system->labels, ~(uint64_t)label, label);
    return label;
}

void name_label(System *system, Space space, uint32_t number, Text name) {
    Catalog *catalog = system->catalog;
    Id label = system_known_label(system, space, number);
    const char *text = catalog_text(catalog, name.text, (gssize)name.size);
    if (!*text || (label && catalog->labels[label].name == text))
        return;
    if (id_map_get(&system->labels, ~(uint64_t)label)) {
        catalog->labels[label].name = text;
        id_map_set(&system->labels, ~(uint64_t)label, 0);
    } else {
        id_map_set(&system->labels, label_key(space, number), catalog_label(catalog, text, -1));
        system->era += label != 0;
    }
}

static void name_interrupt(System *system, uint32_t number, const char *name) {
    name_label(system, SPACE_INTERRUPT, number, text_from(name));
    for (guint i = 0; i < system->cores->len && *name; i++) {
        Id context = id_map_get(&g_array_index(system->cores, Core, i).interrupts, number);
        if (context)
            system->catalog->contexts[context].name = catalog_text(system->catalog, name, -1);
    }
}

static void take_item(System *system, const char *key, const char *value) {
    static const Fact titles[] = {{"N", "application"},
                                  {"O", "system"},
                                  {"D", "device"},
                                  {"C", "processor"},
                                  {"ELF_SHA256", "firmware hash"}};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (strcmp(key, titles[i].key) == 0)
            catalog_set_fact(system->catalog, titles[i].value, value);
    system->era +=
        strcmp(key, "D") == 0 || strcmp(key, "O") == 0; /* these change what packets mean */
    if (g_str_has_prefix(key, "I#")) {
        name_interrupt(system, (uint32_t)g_ascii_strtoull(key + 2, NULL, 10), value);
    } else if (strcmp(key, "D") == 0) {
        system->is_espressif |= g_ascii_strncasecmp(value, "esp", 3) == 0;
    } else if (strcmp(key, "O") == 0) {
        system->is_freertos = g_ascii_strncasecmp(value, "FreeRTOS", strlen("FreeRTOS")) == 0;
        system->is_own = strcmp(value, SYSVIEW_OWN_OS) == 0;
        system->catalog->low_priority_first |= g_str_has_prefix(value, "Zephyr");
    }
}

static void take_system_description(System *system, Text text) {
    g_autofree char *line = g_strndup(text.text, text.size);
    g_auto(GStrv) items = g_strsplit(line, ",", -1);
    for (char **item = items; *item; item++) {
        char *equals = strchr(*item, '=');
        if (equals) {
            *equals = 0;
            take_item(system, g_strstrip(*item), g_strstrip(equals + 1));
        }
    }
}

static void take_task_info(System *system, const Core *core, const Packet *packet) {
    Fields fields = packet->fields;
    uint32_t id = fields_number(&fields);
    int32_t priority = (int32_t)fields_number(&fields);
    Text name = fields_text(&fields);
    const char *text = catalog_text(system->catalog, name.text, (gssize)name.size);
    Id task = id_map_get(&system->tasks, id);
    if (per_id(system->callers, Caller, task)->is_gone &&
        system->catalog->contexts[task].name != text)
        system_forget_task(system, id);
    task = system_task(system, id);
    Context *context = &system->catalog->contexts[task];
    Caller *caller = per_id(system->callers, Caller, task);
    if (*text)
        context->name = text;
    if (context->priority == PRIORITY_UNKNOWN)
        context->priority = priority;
    if (caller->has_priority && caller->priority != priority)
        system_add(system, core, packet, EVENT_PRIORITY, task)->value = priority;
    else
        system_add_meta(system, core, packet);
    caller->has_priority = true;
    caller->priority = priority;
}

static void take_stack_info(System *system, const Core *core, const Packet *packet) {
    Fields fields = packet->fields;
    uint32_t id = fields_number(&fields);
    fields_number(&fields);
    uint32_t size = fields_number(&fields);
    uint32_t used = fields_number(&fields);
    if (!used) { /* older recorders never measure it */
        system_add_meta(system, core, packet);
        return;
    }
    Event *event = system_add(system, core, packet, EVENT_STACK, system_task(system, id));
    event->value = used;
    event->other = size;
}

static void name_resource(System *system, Fields fields) {
    uint32_t id = fields_number(&fields);
    Text name = fields_text(&fields);
    name_label(system, SPACE_RESOURCE, id, name);
    Id objects[] = {id_map_get(&system->objects, id), id_map_get(&system->heaps, id)};
    for (size_t i = 0; i < G_N_ELEMENTS(objects) && name.size; i++)
        if (objects[i])
            system->catalog->objects[objects[i]].name =
                catalog_text(system->catalog, name.text, (gssize)name.size);
}

static void take_module(System *system, Fields fields) {
    fields_number(&fields);
    uint32_t first_id = fields_number(&fields);
    Text text = fields_text(&fields);
    description_add_module(system->description, first_id,
                           catalog_text(system->catalog, text.text, (gssize)text.size));
}

static void take_init(System *system, Fields fields) {
    catalog_set_fact(system->catalog, "clock", units_rate(fields_number(&fields)).text);
    catalog_set_fact(system->catalog, "processor clock", units_rate(fields_number(&fields)).text);
    system->ram_base = fields_number(&fields);
    system->id_shift = fields_number(&fields) % 32;
}

void take_description(System *system, const Core *core, const Packet *packet) {
    Fields fields = packet->fields;
    switch (packet->id) {
    case SYSVIEW_TASK_INFO:
        take_task_info(system, core, packet);
        return;
    case SYSVIEW_STACK_INFO:
        take_stack_info(system, core, packet);
        return;
    case SYSVIEW_SYSDESC:
        take_system_description(system, fields_text(&fields));
        break;
    case SYSVIEW_INIT:
        take_init(system, fields);
        break;
    case SYSVIEW_NAME_RESOURCE:
        name_resource(system, fields);
        break;
    case SYSVIEW_MODULEDESC:
        take_module(system, fields);
        break;
    case SYSVIEW_NUMMODULES:
        system->module_count = fields_number(&fields);
        break;
    default:
        break;
    }
    system_add_meta(system, core, packet);
}
