/* Names for the locks, conditions and semaphores of a Linux program that it has not named itself.
 */
#include "read/native/state.h"
#include "read/symbols.h"

#include <inttypes.h>

typedef struct {
    const char *noun;
    ObjectKind kind;
    uint64_t capacity;
} Sort;

static const Sort mutex = {"mutex", OBJECT_MUTEX, 0};
static const Sort condition = {"condition", OBJECT_CONDITION, 0};
static const Sort semaphore = {"semaphore", OBJECT_SEMAPHORE, 0};
static const Sort read_write_lock = {"read-write lock", OBJECT_MUTEX, READ_WRITE_LOCK_CAPACITY};
static const Sort thread_exit = {THREAD_EXIT_NAME, OBJECT_NOTIFICATION, 0};

typedef struct {
    const Sort *sort;
    bool is_static;
    uint64_t address, written_at;
    const char *path;
} Origin;

static const char *name_of(Decoder *decoder, const Origin *origin) {
    Catalog *catalog = decoder->catalog;
    Symbols *symbols = decoder_program(decoder, origin->path, origin->written_at);
    g_autofree char *variable =
        symbols && origin->is_static ? symbols_variable(symbols, origin->address) : NULL;
    if (variable)
        return catalog_text(catalog, variable, -1);
    g_autofree char *file = g_path_get_basename(origin->path);
    if (origin->is_static)
        return catalog_printf(catalog, "%s+0x%" PRIx64, file, origin->address);
    Id function = symbols ? symbols_label(symbols, catalog, origin->address) : 0;
    return catalog_printf(catalog, "%s in %s", origin->sort->noun,
                          function ? catalog->labels[function].name : file);
}

/* The second of a name is "name (2)". */
static const char *told_apart(Decoder *decoder, const char *name) {
    uint32_t number = id_map_get(&decoder->namesakes, (uintptr_t)name) + 1;
    id_map_set(&decoder->namesakes, (uintptr_t)name, number);
    return number == 1 ? name : catalog_printf(decoder->catalog, "%s (%u)", name, number);
}

static void set_sort(Object *object, const Sort *sort) {
    object->kind = sort->kind;
    object->capacity = sort->capacity;
}

/* An address that passes to and fro between a few origins keeps one object for each. */
static void take_origin(Decoder *decoder, Identity *identity, const char *name, const Sort *sort) {
    Catalog *catalog = decoder->catalog;
    const uint64_t mixer = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t key = (identity->handle * mixer + (uintptr_t)sort) * mixer + (uintptr_t)name;
    Id object = id_map_get(&decoder->objects_by_origin, key);
    if (!object) {
        object = identity->has_origin
                     ? catalog_add_object(catalog, sort->kind, "", identity->handle)
                     : identity->id;
        set_sort(&catalog->objects[object], sort);
        catalog->objects[object].name = sort == &thread_exit ? name : told_apart(decoder, name);
        id_map_set(&decoder->objects_by_origin, key, object);
    }
    identity->id = object;
    identity->has_origin = true;
}

/* A thread's exit has no origin to wait for. */
bool take_stated_type(Decoder *decoder, uint64_t handle, Description what) {
    bool is_stated = what.type == TKS_TYPE_TASK || what.type == TKS_TYPE_SEMAPHORE ||
                     (what.type == TKS_TYPE_MUTEX && what.detail == READ_WRITE_LOCK_CAPACITY);
    if (!is_stated || *what.text || decoder->id_bits != DECODER_WIDE)
        return false;
    Identity *identity = decoder_object(decoder, handle);
    if (what.type == TKS_TYPE_TASK)
        take_origin(decoder, identity, catalog_text(decoder->catalog, thread_exit.noun, -1),
                    &thread_exit);
    else
        identity->stated_type = what.type;
    return true;
}

static const Sort *sort_of(uint32_t stated_type, uint32_t flags) {
    if (stated_type)
        return stated_type == TKS_TYPE_SEMAPHORE ? &semaphore : &read_write_lock;
    return flags & TKS_ORIGIN_IS_MUTEX ? &mutex : &condition;
}

void decode_origin(Stream *stream, Payload *payload) {
    uint64_t handle = payload_handle(payload);
    uint32_t flags = payload_word(payload);
    Origin origin = {.is_static = flags & TKS_ORIGIN_IS_STATIC, .address = payload_long(payload)};
    origin.written_at = payload_long(payload);
    origin.path = payload_text(payload);
    if (payload->is_short || !payload->is_wide)
        return;
    Identity *identity = decoder_object(stream->decoder, handle);
    origin.sort = sort_of(identity->stated_type, flags);
    if (!identity->is_named)
        take_origin(stream->decoder, identity, name_of(stream->decoder, &origin), origin.sort);
    else if (identity->stated_type)
        set_sort(&stream->decoder->catalog->objects[identity->id], origin.sort);
    identity->stated_type = 0;
}
