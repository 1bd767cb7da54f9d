/* BTF's entities, with names that are legal and unique, and its lines. */
#ifndef WRITE_BTF_LINES_H
#define WRITE_BTF_LINES_H

#include "base/output.h"
#include "trace/catalog.h"

typedef struct {
    const char *name; /* with room after it, so that a short one is copied as one block */
    size_t size;
    char type[8]; /* with a comma on each side */
    size_t type_size;
    int64_t instances;
} Entity;

/* What an entity stands for: each has ids from one list of the catalog. */
typedef enum {
    ENTITY_CORE,
    ENTITY_PROCESS,
    ENTITY_ACTIVATOR, /* the stimulus that activates a process */
    ENTITY_RUNNABLE,
    ENTITY_INSTANT,
    ENTITY_COUNTER,
    ENTITY_OBJECT,
    ENTITY_LOSS,
    ENTITY_ROLES
} EntityRole;

typedef struct {
    Output *output;
    const Catalog *catalog;
    Entity *entities[ENTITY_ROLES];
    GHashTable *names; /* those taken -> how many wanted it */
    char time[TEXT_NUMBER_SIZE];
    size_t time_size;
    int64_t changed_names;
} BtfLines;

/* Writes the header. */
void btf_lines_init(BtfLines *lines, Output *output, const Catalog *catalog);
void btf_lines_clear(BtfLines *lines);

void btf_name_entity(BtfLines *lines, EntityRole role, Id id);

static inline Entity *btf_entity(BtfLines *lines, EntityRole role, Id id) {
    Entity *entity = &lines->entities[role][id];
    if (G_UNLIKELY(!entity->name))
        btf_name_entity(lines, role, id);
    return entity;
}

typedef struct {
    const Entity *entity;
    int64_t instance;
} Party;

void btf_set_time(BtfLines *lines, int64_t time);
/* Leaves room for the event. */
void btf_open_line(BtfLines *lines, Party source, Party target);

/* The event may be followed by a comma and a note. */
static inline void btf_put_line(BtfLines *lines, Party source, Party target, const char *event) {
    btf_open_line(lines, source, target);
    char *end = mempcpy(lines->output->at, event, strlen(event));
    *end = '\n';
    lines->output->at = end + 1;
}

#endif
