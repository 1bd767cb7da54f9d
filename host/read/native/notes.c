/* Notes, and the records of SystemView's API, which are handed to the SystemView reader. */
#include "read/native/state.h"
#include "read/systemview/guest.h"

static SysviewGuest *guest_of(Decoder *decoder) {
    if (!decoder->guest)
        decoder->guest = sysview_guest_new(decoder->catalog, decoder->descriptions);
    return decoder->guest;
}

void decoder_use_descriptions(Decoder *decoder, char **paths) {
    decoder->descriptions = paths;
}

static void append_number(GByteArray *fields, uint32_t number) {
    do {
        uint8_t byte = (number & 0x7F) | (number > 0x7F ? 0x80 : 0);
        g_byte_array_append(fields, &byte, 1);
    } while (number >>= 7);
}

static Packet packet_of(uint32_t id, int64_t time, Fields fields) {
    Packet packet = {.id = id, .time = time, .fields = fields};
    packet.number = fields_number(&fields);
    return packet;
}

static void describe_to_guest(Decoder *decoder, tks_note note, Description what) {
    static const struct {
        SysviewId id;
        int first_field; /* -1 for none */
    } packets[] = {
        [TKS_NOTE_SYSVIEW_SYSTEM] = {SYSVIEW_SYSDESC, -1},
        [TKS_NOTE_SYSVIEW_MODULE] = {SYSVIEW_MODULEDESC, 0},
        [TKS_NOTE_SYSVIEW_RESOURCE] = {SYSVIEW_NAME_RESOURCE, -1},
        [TKS_NOTE_SYSVIEW_MARKER] = {SYSVIEW_EXTENDED, SYSVIEW_EX_NAME_MARKER},
        [TKS_NOTE_SYSVIEW_UNSIGNED] = {SYSVIEW_EXTENDED, SYSVIEW_EX_REGISTER_DATA},
    };
    tks_note like = MIN(note, TKS_NOTE_SYSVIEW_UNSIGNED);
    g_autoptr(GByteArray) fields = g_byte_array_new();
    if (packets[like].first_field >= 0)
        append_number(fields, (uint32_t)packets[like].first_field);
    if (note != TKS_NOTE_SYSVIEW_SYSTEM)
        append_number(fields, (uint32_t)what.detail);
    uint8_t size = (uint8_t)MIN(strlen(what.text), SYSVIEW_LONG_TEXT - 1);
    g_byte_array_append(fields, &size, 1);
    g_byte_array_append(fields, (const uint8_t *)what.text, size);
    if (note >= TKS_NOTE_SYSVIEW_UNSIGNED)
        append_number(fields, note - TKS_NOTE_SYSVIEW_UNSIGNED);
    Packet packet =
        packet_of(packets[like].id, 0, (Fields){fields->data, fields->data + fields->len});
    sysview_guest_describe(guest_of(decoder), &packet);
}

/* Notes are repeated, and one of an unknown kind is from a later version. */
void decoder_note(Decoder *decoder, uint64_t handle, Description what) {
    what.text = catalog_text(decoder->catalog, what.text, -1);
    const Description *known = g_hash_table_lookup(decoder->notes, GUINT_TO_POINTER(handle));
    if (known && known->text == what.text && known->detail == what.detail)
        return;
    g_hash_table_insert(decoder->notes, GUINT_TO_POINTER(handle), g_memdup2(&what, sizeof what));
    uint32_t note = what.type - TKS_TYPE_NOTE;
    if (note == TKS_NOTE_LOW_PRIORITY_FIRST)
        decoder->catalog->low_priority_first = true;
    else if (note == TKS_NOTE_CLOCK_STOPS)
        catalog_warn(decoder->catalog,
                     "the clock stops while the processor sleeps. The kernel's tick has made up "
                     "for that, so a time that spans idle is right only to one tick: name a timer "
                     "with TKS_CLOCK_ADDRESS");
    else if (note == TKS_NOTE_PROBE_COST)
        decoder->catalog->probe_cost_ps = MAX(what.detail, 0);
    else if (note <= TKS_NOTE_SYSVIEW_FLOAT)
        describe_to_guest(decoder, note, what);
}

/* A packet that is about a task has it in its first field. */
static void introduce_task(Decoder *decoder, const Packet *packet) {
    uint64_t handle = packet->number;
    if (packet->id == SYSVIEW_TASK_STOP_READY ||
        g_hash_table_contains(decoder->identities[SPACE_TASK], &handle))
        sysview_guest_know_task(guest_of(decoder), (uint32_t)handle,
                                decoder_task(decoder, handle)->id);
}

/* These would make lanes, tasks or interrupts of the guest's own. */
static bool is_scheduling(uint32_t id) {
    return (id <= SYSVIEW_TASK_INFO && id != SYSVIEW_TASK_STOP_READY) || id == SYSVIEW_IDLE ||
           id == SYSVIEW_ISR_TO_SCHEDULER || id == SYSVIEW_TASK_TERMINATE || id == SYSVIEW_INIT;
}

void decode_sysview(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    uint32_t head = payload_word(payload);
    const uint8_t *bytes = (const uint8_t *)payload->at;
    size_t size = TKS_SYSVIEW_BYTES(head);
    payload->is_short |= size > 4 * (size_t)(payload->end - payload->at);
    if (payload->is_short)
        return;
    if (kind == TKS_KIND_SYSVIEW_WORDS) {
        g_byte_array_set_size(decoder->args, 0);
        while (payload->at < payload->end)
            append_number(decoder->args, payload_word(payload));
        size = decoder->args->len;
        bytes = size ? decoder->args->data : bytes;
    }
    uint32_t id = is_scheduling(TKS_SYSVIEW_ID(head)) ? SYSVIEW_NOP : TKS_SYSVIEW_ID(head);
    Packet packet = packet_of(id, stream->time, (Fields){bytes, bytes + size});
    GuestPlace place = {stream->lane, 0, TKS_SYSVIEW_IN_INTERRUPT(head), decoder->gaps};
    if (stream->task < TKS_IDLE) {
        place.task = decoder_task(decoder, stream->task)->id;
        sysview_guest_know_task(guest_of(decoder), (uint32_t)stream->task, place.task);
    }
    introduce_task(decoder, &packet);
    sysview_guest_take(guest_of(decoder), place, &packet, batch);
}
