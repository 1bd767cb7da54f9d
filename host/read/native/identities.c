/* Handles to contexts and objects.
 *
 * Every TKS_KIND_CREATE begins a new identity. A handle first met without one takes its name from
 * the target's table. That table is about the present, so the name is taken back if a creation
 * further on shows that it belongs to a later owner of the handle. */
#include "read/native/state.h"

#include <inttypes.h>
#include <string.h>

static Space space_of(uint32_t type) {
    if (type == TKS_TYPE_TASK || type == TKS_TYPE_IDLE_TASK)
        return SPACE_TASK;
    return type == TKS_TYPE_ISR ? SPACE_ISR : SPACE_OBJECT;
}

static ObjectKind object_kind(uint32_t type) {
    static const ObjectKind kinds[] = {
        [TKS_TYPE_QUEUE] = OBJECT_QUEUE,
        [TKS_TYPE_SEMAPHORE] = OBJECT_SEMAPHORE,
        [TKS_TYPE_MUTEX] = OBJECT_MUTEX,
        [TKS_TYPE_EVENT_GROUP] = OBJECT_EVENT_GROUP,
        [TKS_TYPE_STREAM_BUFFER] = OBJECT_STREAM_BUFFER,
        [TKS_TYPE_TIMER] = OBJECT_TIMER,
    };
    return type < G_N_ELEMENTS(kinds) ? kinds[type] : OBJECT_OTHER;
}

static const char *name_or_number(Catalog *catalog, const char *text, const char *what,
                                  uint64_t handle) {
    if (text && *text)
        return text;
    return catalog_printf(catalog, handle > 0xFFFF ? "%s 0x%" PRIx64 : "%s %" PRIu64, what, handle);
}

static Identity *identity_at(Decoder *decoder, Space space, uint64_t handle) {
    Identity *identity = g_hash_table_lookup(decoder->identities[space], &handle);
    if (!identity) {
        identity = g_new0(Identity, 1);
        identity->handle = handle;
        identity->is_first = true;
        g_hash_table_insert(decoder->identities[space], &identity->handle, identity);
    }
    return identity;
}

/* Writes a description, or the lack of one, into the catalog. */
static void describe(Decoder *decoder, Space space, Identity *identity, Description what) {
    Catalog *catalog = decoder->catalog;
    bool has_detail = what.text && what.detail != TKS_NO_DETAIL;
    if (identity->is_first)
        identity->first = what;
    if (space == SPACE_TASK) {
        Context *context = &catalog->contexts[identity->id];
        context->name = name_or_number(catalog, what.text, "task", identity->handle);
        if (what.type == TKS_TYPE_IDLE_TASK || !what.text)
            context->kind = what.type == TKS_TYPE_IDLE_TASK ? CONTEXT_IDLE : CONTEXT_TASK;
        if (has_detail || !what.text)
            context->priority = has_detail ? what.detail : PRIORITY_UNKNOWN;
        return;
    }
    identity->is_named = what.text && *what.text;
    Object *object = &catalog->objects[identity->id];
    if (object_kind(what.type) != OBJECT_OTHER || !what.text)
        object->kind = object_kind(what.type);
    if (has_detail || !what.text)
        object->capacity = has_detail ? (uint32_t)what.detail : 0;
    const char *noun = object->kind == OBJECT_OTHER ? "object" : object_kind_names[object->kind];
    object->name = name_or_number(catalog, what.text, noun, identity->handle);
}

static void begin_identity(Decoder *decoder, Space space, Identity *identity, Description what) {
    identity->is_first = identity->id == 0;
    identity->id = space == SPACE_TASK
                       ? catalog_add_context(decoder->catalog, CONTEXT_TASK, "", identity->handle)
                       : catalog_add_object(decoder->catalog, OBJECT_OTHER, "", identity->handle);
    identity->notification = 0;
    identity->generation = what.generation;
    identity->gaps = decoder->gaps;
    identity->is_locked = identity->is_deleted = identity->has_offered_name = false;
    describe(decoder, space, identity, what);
}

/* A handle that is used after its deletion and a gap has been created again in that gap. */
static Identity *in_use(Decoder *decoder, Space space, Identity *identity) {
    if (identity->id && !(identity->is_deleted && identity->gaps != decoder->gaps))
        return identity;
    bool is_news = !identity->id || identity->offered.generation != identity->generation;
    begin_identity(decoder, space, identity, is_news ? identity->offered : (Description){0});
    identity->has_offered_name = is_news && identity->offered.text;
    return identity;
}

Identity *decoder_task(Decoder *decoder, uint64_t handle) {
    if (handle >= TKS_SMALL_TASKS)
        return in_use(decoder, SPACE_TASK, identity_at(decoder, SPACE_TASK, handle));
    if (!decoder->small_tasks[handle])
        decoder->small_tasks[handle] = identity_at(decoder, SPACE_TASK, handle);
    return in_use(decoder, SPACE_TASK, decoder->small_tasks[handle]);
}

Identity *decoder_object(Decoder *decoder, uint64_t handle) {
    return in_use(decoder, SPACE_OBJECT, identity_at(decoder, SPACE_OBJECT, handle));
}

static const char *interrupt_name(Decoder *decoder, uint64_t number) {
    const char *text = identity_at(decoder, SPACE_ISR, number)->offered.text;
    return name_or_number(decoder->catalog, text, "interrupt", number);
}

Id stream_interrupt(Stream *stream, uint32_t number) {
    if (!stream->interrupts)
        stream->interrupts = g_new0(Id, TKS_INTERRUPTS);
    if (!stream->interrupts[number])
        stream->interrupts[number] = catalog_add_context(
            stream->decoder->catalog, CONTEXT_ISR, interrupt_name(stream->decoder, number), number);
    return stream->interrupts[number];
}

static void name_interrupt(Decoder *decoder, uint64_t number, Description what) {
    if (number >= TKS_INTERRUPTS)
        return;
    Identity *identity = identity_at(decoder, SPACE_ISR, number);
    identity->offered = identity->first = what;
    for (guint i = 0; i < decoder->streams->len; i++) {
        const Stream *stream = decoder->streams->pdata[i];
        if (stream->interrupts && stream->interrupts[number])
            decoder->catalog->contexts[stream->interrupts[number]].name =
                interrupt_name(decoder, number);
    }
}

static Id add_main(Catalog *catalog, Id lane) {
    const char *core = catalog->lanes[lane].name;
    return catalog_add_context(
        catalog, CONTEXT_TASK,
        strcmp(core, "core 0") ? catalog_printf(catalog, "main on %s", core) : "main", 0);
}

Id stream_running(Stream *stream, uint64_t task) {
    bool is_thread = stream->decoder->id_bits == DECODER_WIDE; /* its lane implies its context */
    if (task == UNKNOWN_TASK || (task == TKS_NO_TASK && is_thread))
        return 0;
    if (task == TKS_NO_TASK && !stream->main)
        stream->main = add_main(stream->decoder->catalog, stream->lane);
    if (task == TKS_NO_TASK)
        return stream->main;
    if (task != TKS_IDLE)
        return decoder_task(stream->decoder, task)->id;
    if (!stream->idle)
        stream->idle = catalog_add_context(stream->decoder->catalog, CONTEXT_IDLE, "idle", 0);
    return stream->idle;
}

static Description read_description(Decoder *decoder, Payload *payload, uint64_t *handle) {
    uint32_t identity = payload_word(payload);
    *handle = payload_handle(payload);
    int32_t detail = (int32_t)payload_word(payload);
    const char *text = catalog_text(decoder->catalog, payload_text(payload), -1);
    return (Description){TKS_IDENTITY_TYPE(identity), TKS_IDENTITY_GENERATION(identity), detail,
                         text};
}

static void offer(Decoder *decoder, uint64_t handle, Description what) {
    Space space = space_of(what.type);
    decoder->changes++;
    if (what.type == TKS_TYPE_JOB) {
        decoder_state_contract(decoder, what.text);
        return;
    }
    if (what.type >= TKS_TYPE_NOTE) {
        decoder_note(decoder, handle, what);
        return;
    }
    if (space == SPACE_ISR) {
        name_interrupt(decoder, handle, what);
        return;
    }
    Identity *identity = identity_at(decoder, space, handle);
    /* Cores have a table each, and one may be behind another. */
    if (what.generation && what.generation < identity->offered.generation && !identity->id)
        return;
    identity->offered = what;
    if (!identity->id) {
        identity->first = what;
    } else if (identity->is_deleted) {
        /* it is about the next owner, or stale */
    } else if (identity->generation == 0 || identity->generation == what.generation) {
        identity->has_offered_name |= identity->generation != what.generation;
        identity->generation = what.generation;
        describe(decoder, space, identity, what);
    } else if (identity->gaps != decoder->gaps) {
        identity->is_deleted = true; /* in a gap; the next use begins the offered generation */
    }
}

void decoder_offer_name(Decoder *decoder, const uint32_t *words, size_t count) {
    Payload payload = {words, words + count, decoder->id_bits == DECODER_WIDE, false};
    uint64_t handle;
    Description what = read_description(decoder, &payload, &handle);
    if (payload.is_short)
        return;
    if (what.type != TKS_TYPE_NOTE + TKS_NOTE_JOB_STANDING)
        offer(decoder, handle, what);
    else if (!*what.text && 4 * (size_t)(payload.end - payload.at + 1) >= sizeof(tks_standing))
        decoder_note_standing(decoder, (const tks_standing *)(payload.at - 1));
}

void decoder_learn_names(Decoder *decoder, const Decoder *scout) {
    decoder_learn_jobs(decoder, scout);
    GHashTableIter notes;
    g_hash_table_iter_init(&notes, scout->notes);
    for (void *handle, *note; g_hash_table_iter_next(&notes, &handle, &note);)
        decoder_note(decoder, GPOINTER_TO_UINT(handle), *(Description *)note);
    for (Space space = 0; space < SPACES; space++) {
        GHashTableIter iterator;
        void *value;
        g_hash_table_iter_init(&iterator, scout->identities[space]);
        while (g_hash_table_iter_next(&iterator, NULL, &value)) {
            const Identity *known = value;
            Description what = known->first;
            if (what.text)
                what.text = catalog_text(decoder->catalog, what.text, -1);
            identity_at(decoder, space, known->handle)->offered = what;
        }
    }
}

void decoder_inherit(Decoder *heir, Decoder *from) {
    for (Space space = 0; space < SPACES; space++) {
        g_hash_table_unref(heir->identities[space]);
        heir->identities[space] = g_hash_table_ref(from->identities[space]);
    }
    for (guint i = 0; i < MIN(heir->streams->len, from->streams->len); i++) {
        Stream *stream = heir->streams->pdata[i], *old = from->streams->pdata[i];
        stream->idle = old->idle;
        stream->main = old->main;
        stream->interrupts = g_steal_pointer(&old->interrupts);
    }
    heir->heap = from->heap;
    heir->gaps = from->gaps;
    heir->is_heir = true;
}

static void create(Decoder *decoder, Space space, Identity *identity, Description what) {
    if (decoder->is_heir && identity->id && what.generation <= identity->generation) {
        identity->is_deleted = false;
        return;
    }
    if (identity->has_offered_name && identity->generation >= what.generation)
        describe(decoder, space, identity, (Description){0});
    begin_identity(decoder, space, identity, what);
}

static void rename_identity(Decoder *decoder, Space space, Identity *identity, Description what) {
    in_use(decoder, space, identity);
    bool missed_creation = !identity->has_offered_name && identity->generation && what.generation &&
                           identity->generation != what.generation;
    if (missed_creation)
        begin_identity(decoder, space, identity, what);
    if (identity->has_offered_name && identity->generation != what.generation && what.generation)
        describe(decoder, space, identity, (Description){0});
    identity->has_offered_name = false;
    identity->generation = what.generation ? what.generation : identity->generation;
    describe(decoder, space, identity, what);
}

static void decode_deletion(Stream *stream, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Space space = space_of(payload_word(payload));
    uint64_t handle = payload_handle(payload);
    if (payload->is_short || space == SPACE_ISR)
        return;
    Identity *identity = in_use(decoder, space, identity_at(decoder, space, handle));
    identity->is_deleted = true;
    identity->gaps = decoder->gaps;
    if (space == SPACE_TASK)
        stream_add(stream, EVENT_EXIT, identity->id, batch);
    else
        stream_add(stream, EVENT_META, catalog_label(decoder->catalog, "delete", -1), batch);
}

void decode_identity(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    stream->decoder->changes++;
    if (kind == TKS_KIND_DELETE) {
        decode_deletion(stream, payload, batch);
        return;
    }
    Decoder *decoder = stream->decoder;
    uint64_t handle;
    Description what = read_description(decoder, payload, &handle);
    Space space = space_of(what.type);
    if (payload->is_short || (kind == TKS_KIND_NAME && take_stated_type(decoder, handle, what)))
        return;
    Identity *identity = identity_at(decoder, space, handle);
    if (space == SPACE_ISR || what.type == TKS_TYPE_JOB || what.type >= TKS_TYPE_NOTE)
        offer(decoder, handle, what);
    else if (kind == TKS_KIND_CREATE)
        create(decoder, space, identity, what);
    else
        rename_identity(decoder, space, identity, what);

    if (kind == TKS_KIND_CREATE && space == SPACE_TASK)
        stream_add(stream, EVENT_CREATE, identity->id, batch);
    else
        stream_add(stream, EVENT_META,
                   catalog_label(decoder->catalog, kind == TKS_KIND_CREATE ? "create" : "name", -1),
                   batch);
}
