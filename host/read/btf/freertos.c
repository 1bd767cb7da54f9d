/* The dialect of FreeRTOS-BTF-Trace. It has only switches in and out, with the core inside the
 * task's name, and puts everything else in the notes of stimuli.
 *
 * It never says why a task leaves. A wait is known only when the task was suspended or deleted,
 * or has just lent its priority to the holder of a mutex. */
#include "read/btf/model.h"

static Entity *task_named(Model *model, Text name, uint64_t id) {
    g_autofree char *key = g_strdup_printf("\ntask %" G_GUINT64_FORMAT, id);
    Entity *task = model_entity(model, text_from(key));
    if (!task->context) {
        const char *title = catalog_printf(model->catalog, "%.*s[%" G_GUINT64_FORMAT "]",
                                           (int)name.size, name.text, id);
        task->context = catalog_add_context(
            model->catalog, g_str_has_prefix(title, "IDLE") ? CONTEXT_IDLE : CONTEXT_TASK, title,
            id);
    }
    return task;
}

/* Older files number the prefixes from 0 and the cores from 1. */
static Core *core_numbered(Model *model, uint64_t number) {
    number += model->first_core && g_ascii_strcasecmp(model->first_core->name, "Core_1") == 0;
    g_autofree char *name = g_strdup_printf("Core_%" G_GUINT64_FORMAT, number);
    return model_core(model, model_entity(model, text_from(name)));
}

static bool take_sign(Text *text, char sign) {
    bool is_there = text->size && text->text[0] == sign;
    *text = text_after(*text, is_there);
    return is_there;
}

/* "[core/id]Name", "(id)Name", or a plain name such as IDLE7. */
static void resolve(Model *model, Entity *entity) {
    Text name = text_from(entity->name);
    uint64_t core = 0, id = 0;
    bool has_id = take_sign(&name, '[') ? text_take_digits(&name, &core) && take_sign(&name, '/') &&
                                              text_take_digits(&name, &id) && take_sign(&name, ']')
                                        : take_sign(&name, '(') && text_take_digits(&name, &id) &&
                                              take_sign(&name, ')');
    if (has_id) {
        entity->task = task_named(model, name, id);
        entity->named_core = core_numbered(model, core);
        return;
    }
    bool is_idle = g_str_has_prefix(entity->name, "IDLE");
    Text number = text_after(text_from(entity->name), strlen("IDLE"));
    entity->task = entity;
    entity->context =
        catalog_add_context(model->catalog, is_idle ? CONTEXT_IDLE : CONTEXT_TASK, entity->name, 0);
    if (is_idle && text_take_digits(&number, &core))
        entity->named_core = core_numbered(model, core);
}

static bool find_priority(Text note, int64_t *priority) {
    while (note.size) {
        Text word = text_take_word(&note);
        uint64_t digits = 0;
        Text number = text_after(word, strlen("pri:"));
        if (text_starts(word, "pri:") && text_take_digits(&number, &digits)) {
            *priority = (int64_t)MIN(digits, INT32_MAX);
            return true;
        }
    }
    return false;
}

static void add_parting(Model *model, const Core *core, Entity *task) {
    Event *event = model_add(model, core, task->parting, task->context);
    if (task->parting == EVENT_BLOCK) {
        event->detail = task->delayed_by ? WAIT_OBJECT : WAIT_SUSPENDED;
        event->other = task->delayed_by ? task->delayed_by->object : 0;
    }
    task->parting = EVENT_META;
}

/* A running task goes on until it is switched out. */
static void part(Model *model, Core *core, const Record *record, Entity *task, EventKind kind) {
    task->parting = kind;
    if (task->is_running)
        model_add_meta(model, core, record);
    else
        add_parting(model, core, task);
}

static void take_task(Model *model, const Record *record) {
    if (G_UNLIKELY(!record->target->task))
        resolve(model, record->target);
    Entity *task = record->target->task;
    Core *core = record->target->named_core;
    core = core ? core : model_core_near(model, record);
    int64_t priority = 0;
    if (text_starts(record->note, "create") || text_is(record->note, "task_create")) {
        if (find_priority(record->note, &priority))
            model->catalog->contexts[task->context].priority = (int32_t)priority;
        model_add(model, core, EVENT_CREATE, task->context);
    } else if (text_is(record->note, "delete")) {
        part(model, core, record, task, EVENT_EXIT);
    } else if (record->action == ACTION_RESUME) {
        core->task = task;
        task->is_running = true;
        model_add(model, core, EVENT_SWITCH, task->context);
    } else if (core->task && core->task != task) {
        model_add_meta(model, core, record);
    } else {
        core->task = NULL;
        task->is_running = false;
        if (task->parting)
            add_parting(model, core, task);
        else
            model_add(model, core, EVENT_SWITCH, 0);
    }
}

/* "Name[id]", where the name may hold blanks. */
static Entity *task_in_note(Model *model, Text note) {
    const char *bracket = memrchr(note.text, '[', note.size);
    Text digits = bracket ? text_after(note, (size_t)(bracket - note.text) + 1) : text_from("");
    uint64_t id = 0;
    return text_take_digits(&digits, &id)
               ? task_named(model, (Text){note.text, (size_t)(bracket - note.text)}, id)
               : NULL;
}

static void wait_for_mutex(Entity *task, Entity *mutex) {
    if (!task || !mutex || task->delayed_by)
        return;
    task->parting = EVENT_BLOCK;
    task->delayed_by = mutex;
    task->next_waiter = mutex->next_waiter;
    mutex->next_waiter = task;
}

static bool take_task_note(Model *model, Core *core, const Record *record) {
    Text note = record->note;
    Text verb = text_take_word(&note);
    Entity *task = task_in_note(model, note);
    int64_t priority = 0;
    if (task && (text_is(verb, "delete") || text_is(verb, "suspend"))) {
        part(model, core, record, task, text_is(verb, "delete") ? EVENT_EXIT : EVENT_BLOCK);
    } else if (task && text_starts(verb, "resume")) {
        task->parting = EVENT_META;
        model_add(model, core, EVENT_READY, task->context);
    } else if (task && find_priority(note, &priority)) {
        Event *event = model_add(model, core, EVENT_PRIORITY, task->context);
        event->value = priority;
        event->detail = text_is(verb, "priority_inherit");
        if (event->detail && task->holds && task->holds->holder == task)
            wait_for_mutex(core->task, task->holds);
    } else {
        return false;
    }
    return true;
}

static void follow_mutex(Model *model, const Core *core, Entity *mutex, bool is_taken) {
    mutex->holder = is_taken ? core->task : NULL;
    if (is_taken && core->task)
        core->task->holds = mutex;
    for (Entity *waiter; !is_taken && (waiter = mutex->next_waiter);) {
        mutex->next_waiter = waiter->next_waiter;
        waiter->delayed_by = waiter->next_waiter = NULL;
        waiter->parting = EVENT_META;
        model_derive(model, core, EVENT_READY, waiter->context);
    }
}

static bool take_object_note(Model *model, Core *core, const Record *record, ObjectKind kind) {
    Text address = record->note;
    Text verb = text_take_word(&address);
    if (!text_starts(address, "0x"))
        return false;
    Entity *object = model_entity(model, address);
    bool is_taken = text_is(verb, "take") || text_is(verb, "recv");
    if (!object->object || text_is(verb, "create"))
        object->object = catalog_add_object(model->catalog, kind, object->name,
                                            g_ascii_strtoull(object->name, NULL, 16));
    if (!is_taken && !text_is(verb, "give") && !text_is(verb, "send")) {
        model_add_meta(model, core, record);
        return true;
    }
    model_add(model, core, is_taken ? EVENT_GET : EVENT_PUT, object->object)->value = LEVEL_UNKNOWN;
    if (kind == OBJECT_MUTEX)
        follow_mutex(model, core, object, is_taken);
    return true;
}

static void take_interval(Model *model, const Core *core, const Record *record, EventKind kind) {
    Text note = record->note;
    Entity *interval = model_entity(model, text_take_word(&note));
    if (!interval->label)
        interval->label = catalog_label(
            model->catalog, catalog_printf(model->catalog, "interval %s", interval->name), -1);
    model_add(model, core, kind, interval->label);
}

static bool take_note(Model *model, const Record *record) {
    Core *core = model_core(model, record->source);
    Text target = text_from(record->target->name);
    Text note = record->note;
    uint64_t value = 0;
    if (text_is(target, "task"))
        return take_task_note(model, core, record);
    if (text_is(target, "mutex") || text_is(target, "sem"))
        return take_object_note(model, core, record,
                                text_is(target, "sem") ? OBJECT_SEMAPHORE : OBJECT_MUTEX);
    if (text_is(target, "queue"))
        return take_object_note(model, core, record, OBJECT_QUEUE);
    if (text_is(target, "interval_start") || text_is(target, "interval_stop"))
        take_interval(model, core, record,
                      text_is(target, "interval_stop") ? EVENT_SPAN_END : EVENT_SPAN_BEGIN);
    else if (text_starts(target, "tag") && text_take_digits(&note, &value) && !note.size)
        model_add(model, core, EVENT_COUNTER, model_label(model, record->target))->value =
            (int64_t)value;
    else
        return false;
    return true;
}

bool take_freertos(Model *model, const Record *record) {
    if (record->type == TYPE_STIMULUS)
        return take_note(model, record);
    bool is_about_task = (record->type == TYPE_TASK || record->type == TYPE_RUNNABLE) &&
                         (record->action == ACTION_RESUME || record->action == ACTION_PREEMPT);
    if (is_about_task)
        take_task(model, record);
    return is_about_task;
}
