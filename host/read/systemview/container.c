#include "read/systemview/container.h"

#include "base/error.h"

#include <inttypes.h>
#include <string.h>

enum {
    HEADER_LIMIT = 1 << 16,
    CORE_LIMIT = 1024,
    /* RTT's control block, on a 32-bit target. */
    RTT_ID_SIZE = 16,
    RTT_DESCRIPTORS_AT = 24,
    RAM_DUMP_LIMIT = 64 << 20
};

static const char rtt_id[RTT_ID_SIZE] = "SEGGER RTT";

typedef struct {
    uint32_t name, buffer, size, written, read, flags;
} RttDescriptor;

/* Ten zeros and a 10 occur in any memory, so INIT must follow. */
static const uint8_t *find_recording(const uint8_t *at, const uint8_t *end) {
    for (; (at = sysview_find_sync(at, end)); at++) {
        Fields fields = {at + SYSVIEW_SYNC_ZEROS + 1, end};
        fields_number(&fields);
        uint32_t id = fields_number(&fields);
        uint32_t size = fields_number(&fields);
        if (id == SYSVIEW_INIT && size >= 4 && fields_number(&fields))
            return at;
    }
    return NULL;
}

bool container_recognise(const uint8_t *head, size_t size) {
    if (size && head[0] == ';' && memmem(head, size, "SystemView", strlen("SystemView")))
        return true;
    return find_recording(head, head + size) || memmem(head, size, rtt_id, sizeof rtt_id);
}

/* The ring's unread bytes in order; all of its bytes if a probe has drained it. */
static GByteArray *unwind_ring(const uint8_t *ring, RttDescriptor channel) {
    uint32_t from = channel.read;
    uint32_t size =
        from < channel.written ? channel.written - from : channel.size - (from - channel.written);
    uint32_t first = MIN(size, channel.size - from);
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), ring + from, first);
    return g_byte_array_append(bytes, ring, size - first);
}

/* A dump does not say at which address it starts. RAM starts at a round one, so those below the
 * ring are tried, the roundest first. */
static bool open_channel(const uint8_t *dump, size_t size, RttDescriptor channel, Stream *stream) {
    if (channel.written >= channel.size || channel.read >= channel.size)
        return false;
    for (uint32_t mask = (1U << 28) - 1; mask >= 0xFF; mask >>= 1) {
        uint64_t offset = channel.buffer & mask;
        if (offset + channel.size > size)
            continue;
        g_autoptr(GByteArray) bytes = unwind_ring(dump + offset, channel);
        if (find_recording(bytes->data, bytes->data + bytes->len)) {
            stream->framer.at = stream->copy = bytes->data;
            stream->framer.end = bytes->data + bytes->len;
            stream->framer.end_offset = offset + channel.read + bytes->len;
            g_byte_array_free(g_steal_pointer(&bytes), false);
            return true;
        }
    }
    return false;
}

static void look_for_ring(const uint8_t *dump, size_t size, Stream *stream) {
    const uint8_t *block =
        size <= RAM_DUMP_LIMIT ? memmem(dump, size, rtt_id, sizeof rtt_id) : NULL;
    if (!block || (size_t)(dump + size - block) < RTT_DESCRIPTORS_AT)
        return;
    size_t count = (size_t)(dump + size - block - RTT_DESCRIPTORS_AT) / sizeof(RttDescriptor);
    for (size_t i = 0; i < MIN(count, block[RTT_ID_SIZE]); i++) {
        RttDescriptor channel;
        memcpy(&channel, block + RTT_DESCRIPTORS_AT + i * sizeof channel, sizeof channel);
        if (open_channel(dump, size, channel, stream))
            return;
    }
}

static void take_header_line(char *line, Catalog *catalog, Stream *stream, GArray *offsets) {
    static const Fact titles[] = {
        {"RecordTime", "recorded"}, {"Title", "title"}, {"Description", "description"}};
    char *value = line + strcspn(line, " \t");
    if (*value)
        *value++ = 0;
    g_strstrip(value);
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (*value && g_ascii_strcasecmp(line, titles[i].key) == 0)
            catalog_set_fact(catalog, titles[i].value, value);
    stream->framer.has_core_bit |= g_ascii_strcasecmp(line, "ESP_Extension") == 0;
    stream->is_espressif |= stream->framer.has_core_bit || strstr(value, "Espressif");
    if (g_ascii_strcasecmp(line, "Offset") == 0) {
        uint64_t offset = g_ascii_strtoull(value + strcspn(value, " \t"), NULL, 10);
        g_array_append_val(offsets, offset);
    }
}

static void take_header(Catalog *catalog, Stream *stream, GArray *offsets) {
    Framer *framer = &stream->framer;
    const uint8_t *limit = framer->at + MIN(framer->end - framer->at, HEADER_LIMIT);
    for (const uint8_t *end; framer->at < limit && *framer->at == ';' &&
                             (end = memchr(framer->at, '\n', (size_t)(limit - framer->at))) &&
                             !memchr(framer->at, 0, (size_t)(end - framer->at));
         framer->at = end + 1) {
        g_autofree char *line = g_strndup((const char *)framer->at + 1, (size_t)(end - framer->at));
        take_header_line(g_strstrip(line), catalog, stream, offsets);
    }
}

bool container_open(Input *input, Catalog *catalog, GArray *streams, GError **error) {
    const uint8_t *bytes = input_map(input, error);
    if (!bytes)
        return false;
    Stream whole = {.framer = {bytes, bytes + input->size, input->size, catalog, .is_last = true}};
    g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(uint64_t));
    take_header(catalog, &whole, offsets);
    if (offsets->len > CORE_LIMIT)
        return error_set(error, "byte 0: the header lists more than %d cores", CORE_LIMIT);
    if (whole.framer.at == bytes && find_recording(bytes, bytes + MIN(input->size, 32)) != bytes)
        look_for_ring(bytes, input->size, &whole);
    if (!offsets->len)
        g_array_append_val(streams, whole);
    uint64_t size = (uint64_t)(whole.framer.end - whole.framer.at);
    for (guint i = 0; i < offsets->len; i++) {
        uint64_t from = g_array_index(offsets, uint64_t, i);
        uint64_t to = i + 1 < offsets->len ? g_array_index(offsets, uint64_t, i + 1) : size;
        if (from >= size) {
            catalog_damage(catalog, "byte %" PRIu64 ": the file ends before the stream of core %u",
                           input->size, i);
            return i ||
                   error_set(error, "byte %" PRIu64 ": nothing follows the header", input->size);
        }
        if (to < from)
            return error_set(error, "byte 0: the header's offsets of cores are not in order");
        Stream stream = whole;
        stream.framer.at = whole.framer.at + from;
        stream.framer.end = whole.framer.at + MIN(to, size);
        stream.framer.end_offset = (uint64_t)(stream.framer.end - bytes);
        g_array_append_val(streams, stream);
    }
    return true;
}
