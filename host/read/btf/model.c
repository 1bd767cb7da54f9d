/* Entities, and the lines that are not about processes. */
#include "read/btf/model.h"

#include "read/btf/btf.h"

static void free_core(void *core) {
    g_free(((Core *)core)->interrupts);
    g_free(core);
}

void model_init(Model *model, Catalog *catalog) {
    *model = (Model){.catalog = catalog,
                     .early_runnables = g_array_new(false, false, sizeof(EarlyRunnable)),
                     .args = g_byte_array_new(),
                     .entities = g_ptr_array_new_with_free_func(g_free),
                     .cores = g_ptr_array_new_with_free_func(free_core),
                     .unsettled = g_ptr_array_new(),
                     .now = -TIME_LIMIT};
    g_ptr_array_add(model->entities, NULL);
}

void model_clear(Model *model) {
    batch_clear(&model->batch);
    g_array_unref(model->early_runnables);
    g_byte_array_unref(model->args);
    g_ptr_array_unref(model->entities);
    g_ptr_array_unref(model->cores);
    g_ptr_array_unref(model->unsettled);
    name_map_clear(&model->names);
    id_map_clear(&model->isr_contexts);
}

Id model_add_entity(Model *model, Text name) {
    Entity *entity = g_new0(Entity, 1);
    entity->name = name_map_set(&model->names, name, model->entities->len);
    g_ptr_array_add(model->entities, entity);
    return model->entities->len - 1;
}

Id model_label(Model *model, Entity *entity) {
    if (G_UNLIKELY(!entity->label))
        entity->label = catalog_label(model->catalog, entity->name, -1);
    return entity->label;
}

static Core *add_core(Model *model) {
    Core *core = g_new0(Core, 1);
    core->lane = catalog_add_lane(model->catalog, "core", 0);
    g_ptr_array_add(model->cores, core);
    return core;
}

Core *model_core(Model *model, Entity *entity) {
    if (G_LIKELY(entity->as_core))
        return entity->as_core;
    entity->as_core = model->spare ? g_steal_pointer(&model->spare) : add_core(model);
    model->catalog->lanes[entity->as_core->lane].name =
        catalog_text(model->catalog, entity->name, -1);
    if (!model->first_core)
        model->first_core = entity;
    return entity->as_core;
}

Core *model_core_near(Model *model, const Record *record) {
    const Entity *source = record->source;
    if (source->as_core || source->core)
        return model->latest = source->as_core ? source->as_core : source->core;
    if (model->is_own && model->latest) /* any other core may be in a gap, which this would end */
        return model->latest;
    if (record->target->core)
        return record->target->core;
    if (!model->cores->len)
        model->spare = add_core(model);
    return model->cores->pdata[0];
}

static Id object_of(Model *model, Entity *entity, ObjectKind kind) {
    if (G_UNLIKELY(!entity->object))
        entity->object = catalog_add_object(model->catalog, kind, entity->name, 0);
    return entity->object;
}

static void keep_note(Model *model, Event *event, Text note) {
    double real = 0;
    args_reset(model->args);
    if (text_to_real(note, &real))
        args_add_real(model->args, "note", real);
    else
        args_add_text(model->args, "note", note.text, (gssize)note.size);
    event->args = batch_keep_args(&model->batch, model->args->data);
}

static bool to_integer(Text text, int64_t *value) {
    bool is_negative = text.size && text.text[0] == '-';
    uint64_t digits = 0;
    text = text_after(text, is_negative);
    if (!text_take_digits(&text, &digits) || !text_is_no_fraction(text) || digits > INT64_MAX)
        return false;
    *value = is_negative ? -(int64_t)digits : (int64_t)digits;
    return true;
}

static void take_object(Model *model, const Record *record, ObjectKind kind) {
    Core *core = model_core_near(model, record);
    Id object = object_of(model, record->target, kind);
    if (record->action != ACTION_GET && record->action != ACTION_PUT) {
        if (record->action == ACTION_REQUEST) {
            record->source->waits_for = record->target;
            record->target->triggered_by = 0;
        } else if (record->action == ACTION_SHARE) {
            model->catalog->objects[object].kind = OBJECT_SEMAPHORE;
        }
        model_add_meta(model, core, record);
        return;
    }
    if (record->action == ACTION_PUT)
        record->target->triggered_by = record->source->context;
    else if (record->source->waits_for == record->target)
        record->source->waits_for = NULL;
    Event *event =
        model_add(model, core, record->action == ACTION_GET ? EVENT_GET : EVENT_PUT, object);
    event->other = record->source->context;
    event->value = LEVEL_UNKNOWN;
    if (kind == OBJECT_SIGNAL && record->note.size && !to_integer(record->note, &event->value))
        keep_note(model, event, record->note);
}

static void take_stimulus(Model *model, const Record *record) {
    if (G_UNLIKELY(model->is_own) && strcmp(record->target->name, BTF_LOSS_STIMULUS) == 0) {
        Core *core = model_core(model, record->source);
        int64_t events = 0;
        to_integer(record->note, &events);
        model_add_meta(model, core, record);
        model_lose(model, core, LOSS_DROPPED, events);
        return;
    }
    const Entity *source = record->source;
    record->target->triggered_by = source->context;
    Event *event = model_add(model, model_core_near(model, record), EVENT_INSTANT,
                             model_label(model, record->target));
    event->detail = source->core || source->as_core ? INSTANT_CONTEXT : INSTANT_GLOBAL;
    if (record->note.size)
        keep_note(model, event, record->note);
}

static void take_core(Model *model, const Record *record) {
    Core *core = model_core(model, record->target);
    int64_t hz = 0;
    if (record->action == ACTION_SET_FREQUENCY && to_integer(record->note, &hz))
        model_add(model, core, EVENT_CLOCK_RATE, 0)->value = hz;
    else
        model_add_meta(model, core, record);
}

void model_take(Model *model, const Record *record) {
    if (model->is_freertos && take_freertos(model, record))
        return;
    switch (record->type) {
    case TYPE_TASK:
    case TYPE_ISR:
        take_process(model, record);
        break;
    case TYPE_RUNNABLE:
        take_runnable(model, record);
        break;
    case TYPE_STIMULUS:
        take_stimulus(model, record);
        break;
    case TYPE_SEMAPHORE:
        take_object(model, record, OBJECT_MUTEX);
        break;
    case TYPE_SIGNAL:
        take_object(model, record, OBJECT_SIGNAL);
        break;
    case TYPE_EVENT:
        take_object(model, record, OBJECT_EVENT_GROUP);
        break;
    case TYPE_CORE:
        take_core(model, record);
        break;
    default:
        model_add_meta(model, model_core_near(model, record), record);
    }
}
