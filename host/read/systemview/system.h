/* Turns the packets of one running system, of one core or several, into events. */
#ifndef READ_SYSTEMVIEW_SYSTEM_H
#define READ_SYSTEMVIEW_SYSTEM_H

#include "base/id_map.h"
#include "base/per_id.h"
#include "read/format.h"
#include "read/systemview/description.h"
#include "read/systemview/packet.h"
#include "trace/batch.h"

/* What the kernel is doing for one context. */
typedef struct {
    bool is_used; /* it has been created or has run, so another creation is another task */
    bool is_gone, is_waiting;
    bool is_displaced;  /* it left its core with no word of a wait, and has not run since */
    CallRole last_role; /* of its latest call that has one, until it blocks */
    Id waits_for, holds;
    uint32_t open_call;  /* the id whose result is awaited */
    ObjectKind new_kind; /* of the queue that it is creating */
    uint32_t new_capacity;
    int32_t priority; /* without inheritance */
    bool has_priority, is_boosted;
} Caller;

typedef struct {
    Id lane, idle;
    Id task;
    uint32_t interrupt_depth;
    Id timer;
    IdMap interrupts; /* number -> context */
    Caller interrupt; /* stands for whichever interrupt is running */
} Core;

typedef struct {
    Id label;
    SysviewDataType type;
    int32_t offset;
    double scale; /* 0 for none */
} Channel;

/* Kinds of thing that the stream refers to by number. */
typedef enum {
    SPACE_MARKER,
    SPACE_RESOURCE,
    SPACE_INTERRUPT,
    SPACE_FUNCTION,
    SPACE_FORMAT
} Space;

typedef struct {
    Catalog *catalog;
    Batch *batch;
    GByteArray *args;
    Description *description;
    uint32_t first_core;
    GArray *cores;    /* Core */
    GArray *callers;  /* Caller, by context */
    GArray *holders;  /* Id, by object */
    GArray *channels; /* Channel */
    IdMap tasks, objects, heaps, channel_numbers;
    IdMap labels;    /* space and number -> label */
    IdMap returning; /* call ids that SYSVIEW_END_CALL answers */
    Id meta_labels[SYSVIEW_FIRST_CALL];
    Id plain_text;
    uint32_t ram_base, id_shift, module_count;
    bool is_freertos, is_own, is_espressif, has_builtin_calls;
    GBytes *formats; /* the section of the ELF file that holds them */
    uint64_t formats_address;
    uint64_t era; /* goes up when a packet may come to mean something else: see repeats.h */
} System;

/* Its cores are numbered from `first_core`. */
System *system_new(Catalog *catalog, const ReadOptions *options, uint32_t first_core,
                   GError **error);
void system_free(System *system);
Core *system_core(System *system, uint32_t index);
/* Adds the packet's events to system->batch. Exactly one is counted, or none for a gap. */
void system_take(System *system, Core *core, const Packet *packet);

/* The rest is for the files of this folder. */

static inline Event *system_add(System *system, const Core *core, const Packet *packet,
                                EventKind kind, Id id) {
    return batch_add(system->batch, kind, packet->time, core->lane, id);
}

static inline Caller *system_caller(System *system, Core *core) {
    return core->interrupt_depth || !core->task ? &core->interrupt
                                                : per_id(system->callers, Caller, core->task);
}

static inline uint32_t system_address(const System *system, uint32_t id) {
    return (id << system->id_shift) + system->ram_base;
}

Event *system_add_meta(System *system, const Core *core, const Packet *packet);
Id system_make_task(System *system, uint32_t id);
void system_forget_task(System *system, uint32_t id);
Id system_make_label(System *system, Space space, uint32_t number);

static inline Id system_task(System *system, uint32_t id) {
    Id task = id_map_get(&system->tasks, id);
    return G_LIKELY(task) ? task : system_make_task(system, id);
}

static inline uint64_t label_key(Space space, uint32_t number) {
    return (uint64_t)space << 32 | number;
}

/* 0 if it has not been named or used. */
static inline Id system_known_label(const System *system, Space space, uint32_t number) {
    return id_map_get(&system->labels, label_key(space, number));
}

static inline Id system_label(System *system, Space space, uint32_t number) {
    Id label = system_known_label(system, space, number);
    return G_LIKELY(label) ? label : system_make_label(system, space, number);
}

/* calls.c */
void take_call(System *system, Core *core, const Packet *packet);
void take_end_of_call(System *system, Core *core, const Packet *packet);
void take_block(System *system, Core *core, const Packet *packet);

/* Espressif's newer ports do not record that a task waits, so these infer it. */
void infer_wait_on_leaving(System *system, Core *core, const Packet *packet, Id next_task);
void infer_wait_on_waking(System *system, Core *core, const Packet *packet, Id task);

/* messages.c */
bool load_formats(System *system, const char *elf_path, GError **error);
void take_message(System *system, const Core *core, const Packet *packet);
void take_elf_message(System *system, const Core *core, const Packet *packet, Fields fields);

/* naming.c: the packets that only describe things. */
void take_description(System *system, const Core *core, const Packet *packet);
void name_label(System *system, Space space, uint32_t number, Text name);

#endif
