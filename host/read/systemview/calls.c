/* Calls into the kernel and events of modules, and what they tell of objects and waits.
 *
 * The older FreeRTOS ports record a queue operation after it has happened, whether or not it
 * worked, and never say what a task blocks on. So who holds a mutex is followed here: it shows
 * that a take failed, and which mutex a task waits for when it lends its priority. */
#include "base/text.h"
#include "read/systemview/system.h"

enum {
    NO_HEAP_ID = -1
};

static CallType *call_of(System *system, uint32_t id) {
    if (G_UNLIKELY(system->is_freertos && !system->has_builtin_calls)) {
        description_add_freertos(system->description, system->is_espressif);
        system->has_builtin_calls = true;
    }
    if (G_UNLIKELY(!description_call(system->description, id)))
        description_add_call(system->description, id,
                             catalog_printf(system->catalog, "event %u", id), "");
    return description_call(system->description, id);
}

static Id label_of(System *system, CallType *call) {
    if (G_UNLIKELY(!call->label))
        call->label = catalog_label(system->catalog, call->name, -1);
    return call->label;
}

static void add_argument(System *system, const Parameter *parameter, Fields *fields) {
    char letter = parameter->letter;
    if (letter == 's') {
        Text text = fields_text(fields);
        args_add_text(system->args, parameter->key, text.text, (gssize)text.size);
        return;
    }
    if (letter == 'B') {
        Text bytes = fields_bytes(fields);
        g_autoptr(GString) hex = g_string_new(NULL);
        for (size_t i = 0; i < bytes.size; i++)
            g_string_append_printf(hex, "%02x", (uint8_t)bytes.text[i]);
        args_add_text(system->args, parameter->key, hex->str, -1);
        return;
    }
    uint32_t number = fields_number(fields);
    const char *name = NULL;
    Id known = 0;
    if (parameter->values)
        name = g_hash_table_lookup(parameter->values, GUINT_TO_POINTER(number));
    else if ((letter == 't' || letter == 'T') && (known = id_map_get(&system->tasks, number)))
        name = system->catalog->contexts[known].name;
    else if (letter == 'I' && (known = system_known_label(system, SPACE_RESOURCE, number)))
        name = system->catalog->labels[known].name;
    if (name)
        args_add_text(system->args, parameter->key, name, -1);
    else if (letter == 't' || letter == 'T' || letter == 'I')
        args_add_integer(system->args, parameter->key, ARG_POINTER, system_address(system, number));
    else if (letter == 'd' || letter == 'i')
        args_add_integer(system->args, parameter->key, ARG_INT, (int32_t)number);
    else
        args_add_integer(system->args, parameter->key,
                         letter == 'p' || letter == 'x' ? ARG_POINTER : ARG_UINT, number);
}

/* Fields that nothing describes are shown as numbers. */
static const uint8_t *arguments_of(System *system, const GArray *parameters, Fields fields) {
    args_reset(system->args);
    for (guint i = 0; fields_left(&fields); i++) {
        char key[sizeof "arg" + TEXT_NUMBER_SIZE] = "arg";
        *text_put_uint(key + strlen("arg"), i) = 0;
        Parameter plain = {.key = key, .letter = 'u'};
        add_argument(system,
                     i < parameters->len ? &g_array_index(parameters, Parameter, i) : &plain,
                     &fields);
    }
    return batch_keep_args(system->batch, system->args->data);
}

static Event *add_derived(System *system, const Core *core, const Packet *packet, EventKind kind,
                          Id id, int64_t value) {
    Event *event = system_add(system, core, packet, kind, id);
    event->flags = EVENT_DERIVED;
    event->value = value;
    return event;
}

static Id object_of(System *system, uint32_t id, ObjectKind kind) {
    Id object = id_map_get(&system->objects, id);
    if (G_LIKELY(object))
        return object;
    Catalog *catalog = system->catalog;
    Id label = system_known_label(system, SPACE_RESOURCE, id);
    uint32_t address = system_address(system, id);
    object = catalog_add_object(
        catalog, kind,
        label ? catalog->labels[label].name : catalog_printf(catalog, "0x%x", address), address);
    id_map_set(&system->objects, id, object);
    return object;
}

static void create_object(System *system, Caller *caller, uint32_t id) {
    id_map_set(&system->objects, id, 0);
    Id object = object_of(system, id, caller->new_kind);
    system->catalog->objects[object].capacity = caller->new_capacity;
    caller->new_kind = OBJECT_OTHER;
}

static void begin_creation(Caller *caller, Fields fields) {
    static const ObjectKind kinds[] = {OBJECT_QUEUE, OBJECT_MUTEX, OBJECT_SEMAPHORE,
                                       OBJECT_SEMAPHORE, OBJECT_MUTEX};
    uint32_t type = 0;
    caller->new_capacity = fields_number(&fields);
    while (fields_left(&fields))
        type = fields_number(&fields);
    caller->new_kind = type < G_N_ELEMENTS(kinds) ? kinds[type] : OBJECT_QUEUE;
}

static void use_object(System *system, Core *core, const Packet *packet, EventKind kind,
                       Id object) {
    Caller *caller = system_caller(system, core);
    Id *holder = per_id(system->holders, Id, object);
    Id user = core->interrupt_depth ? 0 : core->task;
    bool is_mutex = system->catalog->objects[object].kind == OBJECT_MUTEX;
    if (kind == EVENT_GET && is_mutex && *holder && *holder != user)
        kind = EVENT_FAIL;
    if (kind != EVENT_FAIL)
        *holder = kind == EVENT_GET ? user : 0;
    if (kind == EVENT_GET &&
        (is_mutex || system->catalog->objects[caller->holds].kind != OBJECT_MUTEX))
        caller->holds = object;
    else if (kind == EVENT_PUT && caller->holds == object)
        caller->holds = 0;
    caller->waits_for = 0;
    add_derived(system, core, packet, kind, object, kind == EVENT_FAIL ? 0 : LEVEL_UNKNOWN);
}

static void begin_use(System *system, Core *core, const Packet *packet, const CallType *call,
                      uint32_t id) {
    Caller *caller = system_caller(system, core);
    /* A creation does not name its queue, but a new mutex is at once given. */
    if (caller->new_kind == OBJECT_MUTEX && call->role == ROLE_PUT)
        create_object(system, caller, id);
    caller->new_kind = OBJECT_OTHER;
    Id object = object_of(system, id, call->object_kind);
    /* Giving a mutex can run its next holder before the call returns. */
    bool gives_mutex =
        call->role == ROLE_PUT && system->catalog->objects[object].kind == OBJECT_MUTEX;
    if (call->answer == ANSWER_NONE || gives_mutex) {
        use_object(system, core, packet, call->role == ROLE_PUT ? EVENT_PUT : EVENT_GET, object);
    } else {
        caller->waits_for = object;
        caller->open_call = packet->id;
    }
}

/* Only a peek names its buffer, and the flag of a semaphore's take is 0. */
static bool is_peek(const System *system, Fields fields) {
    uint32_t buffer = fields_number(&fields);
    fields_number(&fields);
    return fields_number(&fields) && buffer && system_address(system, buffer);
}

static void lend_priority(System *system, Core *core, const Packet *packet, Id holder) {
    Caller *lent = per_id(system->callers, Caller, holder);
    Id mutex = *per_id(system->holders, Id, lent->holds) == holder ? lent->holds : 0;
    lent->is_boosted = true;
    Caller *lender = system_caller(system, core);
    if (lender->has_priority)
        add_derived(system, core, packet, EVENT_PRIORITY, holder, lender->priority)->detail = 1;
    if (!mutex)
        return;
    lender->waits_for = mutex;
    if (system->catalog->objects[mutex].kind != OBJECT_MUTEX) {
        system->catalog->objects[mutex].kind = OBJECT_MUTEX;
        Event *taken = add_derived(system, core, packet, EVENT_GET, mutex, LEVEL_UNKNOWN);
        taken->other = holder;
        taken->flags = EVENT_RESTATED;
    }
}

static void change_priority(System *system, Core *core, const Packet *packet, CallRole role,
                            Fields fields) {
    uint32_t id = fields_number(&fields);
    /* Inheritance gives the holder's whole address. */
    Id task =
        id_map_get(&system->tasks,
                   role == ROLE_SET_PRIORITY ? id : (id - system->ram_base) >> system->id_shift);
    Caller *caller = per_id(system->callers, Caller, task);
    if (task && role == ROLE_INHERIT) {
        lend_priority(system, core, packet, task);
    } else if (task &&
               (role == ROLE_SET_PRIORITY || (caller->is_boosted && caller->has_priority))) {
        if (role == ROLE_SET_PRIORITY)
            caller->priority = (int32_t)fields_number(&fields);
        caller->has_priority = true;
        caller->is_boosted = false;
        add_derived(system, core, packet, EVENT_PRIORITY, task, caller->priority);
    }
}

static void take_allocation(System *system, Core *core, const Packet *packet, CallRole role) {
    Id heap = id_map_get(&system->heaps, (uint64_t)NO_HEAP_ID);
    if (!heap) {
        heap = catalog_add_object(system->catalog, OBJECT_HEAP, "heap", 0);
        id_map_set(&system->heaps, (uint64_t)NO_HEAP_ID, heap);
    }
    Fields fields = packet->fields;
    Event *event =
        system_add(system, core, packet, role == ROLE_FREE ? EVENT_FREE : EVENT_ALLOC, heap);
    event->value = fields_number(&fields);
    event->other = role == ROLE_FREE ? 0 : fields_number(&fields);
    args_reset(system->args);
    for (uint32_t caller; (caller = fields_number(&fields));)
        args_add_integer(system->args, "caller", ARG_POINTER, caller);
    event->args = batch_keep_args(system->batch, system->args->data);
}

static void play_role(System *system, Core *core, const Packet *packet, const CallType *call) {
    Fields fields = packet->fields;
    uint32_t first = fields_number(&fields);
    Caller *caller = system_caller(system, core);
    switch (call->role) {
    case ROLE_DELAY:
        caller->last_role = ROLE_DELAY;
        break;
    case ROLE_SUSPEND: {
        Id task = id_map_get(&system->tasks, first);
        per_id(system->callers, Caller, task ? task : core->task)->last_role = ROLE_SUSPEND;
        break;
    }
    case ROLE_SET_PRIORITY:
    case ROLE_INHERIT:
    case ROLE_DISINHERIT:
        change_priority(system, core, packet, call->role, packet->fields);
        break;
    case ROLE_CREATE_QUEUE:
        begin_creation(caller, packet->fields);
        break;
    case ROLE_DELETE_OBJECT:
        id_map_set(&system->objects, first, 0);
        break;
    default:
        caller->last_role = ROLE_NONE;
        if (fields_left(&packet->fields) &&
            (call->role != ROLE_GET_OR_PEEK || !is_peek(system, fields)))
            begin_use(system, core, packet, call, first);
    }
}

void take_call(System *system, Core *core, const Packet *packet) {
    CallType *call = call_of(system, packet->id);
    if (call->role == ROLE_ALLOCATE || call->role == ROLE_FREE) {
        take_allocation(system, core, packet, call->role);
        return;
    }
    if (call->role == ROLE_ENTER_FUNCTION || call->role == ROLE_LEAVE_FUNCTION) {
        Fields fields = packet->fields;
        system_add(system, core, packet,
                   call->role == ROLE_ENTER_FUNCTION ? EVENT_SPAN_BEGIN : EVENT_SPAN_END,
                   system_label(system, SPACE_FUNCTION, fields_number(&fields)));
        return;
    }
    bool returns = id_map_get(&system->returning, packet->id);
    Event *event = system_add(system, core, packet, returns ? EVENT_SPAN_BEGIN : EVENT_INSTANT,
                              label_of(system, call));
    event->detail = !returns && packet->id < SYSVIEW_FIRST_MODULE_EVENT ? INSTANT_OS_CALL : 0;
    event->args = arguments_of(system, call->parameters, packet->fields);
    if (call->role)
        play_role(system, core, packet, call);
}

void take_end_of_call(System *system, Core *core, const Packet *packet) {
    Fields fields = packet->fields;
    uint32_t id = fields_number(&fields);
    if (id < SYSVIEW_FIRST_CALL || id >= SYSVIEW_ID_LIMIT) {
        system_add_meta(system, core, packet);
        return;
    }
    CallType *call = call_of(system, id);
    bool returns = id_map_get(&system->returning, id);
    Event *event = system_add(system, core, packet, returns ? EVENT_SPAN_END : EVENT_META,
                              label_of(system, call));
    if (fields_left(&fields)) {
        Parameter result = call->results->len ? g_array_index(call->results, Parameter, 0)
                                              : (Parameter){.letter = 'd'};
        Fields rest = fields;
        result.key = "result";
        args_reset(system->args);
        add_argument(system, &result, &rest);
        event->args = batch_keep_args(system->batch, system->args->data);
    }
    uint32_t result = fields_number(&fields);
    Caller *caller = system_caller(system, core);
    if (call->role == ROLE_CREATE_QUEUE && caller->new_kind) {
        create_object(system, caller, result);
    } else if (call->role == ROLE_DELAY) {
        caller->last_role = ROLE_NONE;
    } else if (caller->open_call == id && caller->waits_for) {
        bool is_good = (result != 0) == (call->answer == ANSWER_TRUE_IS_GOOD);
        EventKind done = call->role == ROLE_PUT ? EVENT_PUT : EVENT_GET;
        if (is_good)
            *per_id(system->holders, Id, caller->waits_for) = 0;
        use_object(system, core, packet, is_good ? done : EVENT_FAIL, caller->waits_for);
    }
}

static WaitCause cause_of(const System *system, const Caller *caller, uint32_t code) {
    if (system->is_own)
        return code < WAIT_CAUSES ? code : WAIT_OTHER;
    if (caller->last_role)
        return caller->last_role == ROLE_DELAY ? WAIT_SLEEP : WAIT_SUSPENDED;
    /* The code cannot tell: FreeRTOS also lists a task that waits for an object as delayed. */
    return caller->waits_for ? WAIT_OBJECT : WAIT_OTHER;
}

void take_block(System *system, Core *core, const Packet *packet) {
    Fields fields = packet->fields;
    Id task = system_task(system, fields_number(&fields));
    uint32_t code = fields_number(&fields);
    Caller *caller = per_id(system->callers, Caller, task);
    Event *event = system_add(system, core, packet, EVENT_BLOCK, task);
    event->value = code;
    event->detail = cause_of(system, caller, code);
    event->other = event->detail == WAIT_OBJECT ? caller->waits_for : 0;
    caller->last_role = ROLE_NONE;
    caller->is_displaced = false;
    caller->is_waiting = true;
    const Description *description = system->description;
    const char *state = description->state_mask
                            ? g_hash_table_lookup(description->states,
                                                  GUINT_TO_POINTER(code & description->state_mask))
                            : NULL;
    if (state) {
        args_reset(system->args);
        args_add_text(system->args, "state", state, -1);
        event->args = batch_keep_args(system->batch, system->args->data);
    }
}

void infer_wait_on_leaving(System *system, Core *core, const Packet *packet, Id next_task) {
    Caller *next = per_id(system->callers, Caller, next_task);
    next->is_displaced = next->is_waiting = false;
    Caller *caller = per_id(system->callers, Caller, core->task);
    if (!core->task || core->task == next_task || caller->is_waiting)
        return;
    WaitCause cause = cause_of(system, caller, 0);
    caller->is_displaced = cause == WAIT_OTHER;
    caller->last_role = ROLE_NONE;
    if (cause != WAIT_OTHER) {
        Event *event = add_derived(system, core, packet, EVENT_BLOCK, core->task, 0);
        event->detail = cause;
        event->other = cause == WAIT_OBJECT ? caller->waits_for : 0;
    }
}

void infer_wait_on_waking(System *system, Core *core, const Packet *packet, Id task) {
    Caller *caller = per_id(system->callers, Caller, task);
    if (caller->is_displaced)
        add_derived(system, core, packet, EVENT_BLOCK, task, 0)->flags = EVENT_RESTATED;
    caller->is_displaced = caller->is_waiting = false;
    caller->last_role = ROLE_NONE;
}
