/* Names for the mutexes and conditions of a Linux program that it has not named itself. */
#include "read/native/state.h"
#include "read/symbols.h"

#include <inttypes.h>

typedef struct {
    bool is_mutex, is_static;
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
    return catalog_printf(catalog, "%s in %s", origin->is_mutex ? "mutex" : "condition",
                          function ? catalog->labels[function].name : file);
}

/* The second of a name is "name (2)". */
static const char *told_apart(Decoder *decoder, const char *name) {
    uint32_t number = id_map_get(&decoder->namesakes, (uintptr_t)name) + 1;
    id_map_set(&decoder->namesakes, (uintptr_t)name, number);
    return number == 1 ? name : catalog_printf(decoder->catalog, "%s (%u)", name, number);
}

/* An address that passes to and fro between a few origins keeps one object for each. */
static void take_origin(Decoder *decoder, Identity *identity, const char *name, ObjectKind kind) {
    Catalog *catalog = decoder->catalog;
    uint64_t key = identity->handle * UINT64_C(0x9E3779B97F4A7C15) + (uintptr_t)name;
    Id object = id_map_get(&decoder->objects_by_origin, key);
    if (!object) {
        object = identity->has_origin ? catalog_add_object(catalog, kind, "", identity->handle)
                                      : identity->id;
        catalog->objects[object].name = told_apart(decoder, name);
        catalog->objects[object].kind = kind;
        id_map_set(&decoder->objects_by_origin, key, object);
    }
    identity->id = object;
    identity->has_origin = true;
}

void decode_origin(Stream *stream, Payload *payload) {
    uint64_t handle = payload_handle(payload);
    uint32_t flags = payload_word(payload);
    Origin origin = {.is_mutex = flags & TKS_ORIGIN_IS_MUTEX,
                     .is_static = flags & TKS_ORIGIN_IS_STATIC,
                     .address = payload_long(payload)};
    origin.written_at = payload_long(payload);
    origin.path = payload_text(payload);
    if (payload->is_short || !payload->is_wide)
        return;
    Identity *identity = decoder_object(stream->decoder, handle);
    if (!identity->is_named)
        take_origin(stream->decoder, identity, name_of(stream->decoder, &origin),
                    origin.is_mutex ? OBJECT_MUTEX : OBJECT_CONDITION);
}
