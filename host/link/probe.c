/* Each visit halts the target, reads, and lets it run again. A probe may return noise, as some do
 * while the processor sleeps, so everything is read twice and checked before it is believed. */
#include "link/probe.h"

#include "base/error.h"
#include "link/gdb.h"
#include "read/native/elf_sites.h"
#include "read/native/image_layout.h"

#include <tickscope/rtt_layout.h>

enum {
    MOST_RTT_CHANNELS = 32,
    LARGEST_BUFFER = 256 << 20,
    RETRY_US = 100000
};

typedef struct {
    Port port;
    Gdb *gdb;
    ElfSymbol symbol;
    bool is_rtt;
    int64_t poll_us, due;
    uint32_t name; /* the address of the RTT channel's name, once it has been found */
    GByteArray *unsent;
} Probe;

static bool read_steady(Probe *probe, uint64_t address, void *bytes, size_t size) {
    g_autofree uint8_t *again = g_malloc(size);
    if (!gdb_read(probe->gdb, address, bytes, size) || !gdb_read(probe->gdb, address, again, size))
        probe->port.trouble =
            "the GDB server cannot read that memory; is the ELF file the right one?";
    else if (size && memcmp(bytes, again, size) != 0)
        probe->port.trouble = "the probe returns noise; keep the debug clock running during sleep";
    else
        return true;
    return false;
}

static bool append_steady(Probe *probe, uint64_t address, size_t size, GByteArray *bytes) {
    guint before = bytes->len;
    g_byte_array_set_size(bytes, before + (guint)size);
    return size == 0 || read_steady(probe, address, bytes->data + before, size);
}

static bool copy_buffer(Probe *probe, GByteArray *bytes) {
    uint64_t buffer = 0;
    tks_image header;
    Share share;
    if (!read_steady(probe, probe->symbol.address, &buffer, probe->symbol.pointer_size))
        return false;
    probe->port.trouble =
        "the target has no recording in memory: tks_start has not been called, the "
        "ELF file is from another build, or the buffer is still in the data cache";
    return buffer && read_steady(probe, buffer, &header, sizeof header) &&
           share_find((const uint8_t *)&header, sizeof header, 0, &share) &&
           (uint64_t)header.size * header.cores <= LARGEST_BUFFER &&
           append_steady(probe, buffer, (size_t)header.size * header.cores, bytes);
}

static bool is_sound(const tks_rtt_channel *channel) {
    return channel->ring && channel->size <= LARGEST_BUFFER && channel->read < channel->size &&
           channel->write < channel->size;
}

static bool is_ours(Probe *probe, const tks_rtt_channel *channel) {
    char name[sizeof TKS_RTT_CHANNEL_NAME + 1] = {0};
    if (is_sound(channel) && channel->name && !probe->name &&
        read_steady(probe, channel->name, name, sizeof name - 1) &&
        (g_str_equal(name, TKS_RTT_CHANNEL_NAME) || g_str_equal(name, "SysView")))
        probe->name = channel->name;
    return is_sound(channel) && channel->name && channel->name == probe->name;
}

/* `at` is the address of the channel's description. */
static bool read_channel(Probe *probe, uint64_t at, const tks_rtt_channel *up, GByteArray *bytes) {
    bool is_wrapped = up->write < up->read;
    return up->write == up->read ||
           (append_steady(probe, up->ring + up->read,
                          (is_wrapped ? up->size : up->write) - up->read, bytes) &&
            append_steady(probe, up->ring, is_wrapped ? up->write : 0, bytes) &&
            gdb_write(probe->gdb, at + offsetof(tks_rtt_channel, read), &up->write, 4));
}

static void write_channel(Probe *probe, uint64_t at, const tks_rtt_channel *down) {
    uint32_t room = down->read > down->write ? down->read - down->write - 1
                                             : down->size - down->write - (down->read == 0);
    uint32_t count = MIN(room, probe->unsent->len), write = (down->write + count) % down->size;
    if (count && gdb_write(probe->gdb, down->ring + down->write, probe->unsent->data, count) &&
        gdb_write(probe->gdb, at + offsetof(tks_rtt_channel, write), &write, 4))
        g_byte_array_remove_range(probe->unsent, 0, count);
}

static bool exchange_rtt(Probe *probe, GByteArray *bytes) {
    tks_rtt_header header;
    tks_rtt_channel channels[2 * MOST_RTT_CHANNELS];
    const uint64_t first = probe->symbol.address + sizeof header;
    if (!read_steady(probe, probe->symbol.address, &header, sizeof header))
        return false;
    probe->port.trouble = "the target has no RTT channel for tracing: tks_rtt_start has not been "
                          "called, the ELF file is from another build, or RTT is in cached memory";
    if (strncmp(header.id, "SEGGER RTT", sizeof header.id) != 0 ||
        MAX(header.up_count, header.down_count) > MOST_RTT_CHANNELS ||
        !read_steady(probe, first, channels,
                     (header.up_count + header.down_count) * sizeof *channels))
        return false;
    for (size_t up = 0; up < header.up_count; up++) {
        size_t down = header.up_count + up;
        if (!is_ours(probe, &channels[up]))
            continue;
        if (up < header.down_count && is_ours(probe, &channels[down]))
            write_channel(probe, first + down * sizeof *channels, &channels[down]);
        return read_channel(probe, first + up * sizeof *channels, &channels[up], bytes);
    }
    probe->name = 0;
    return false;
}

static bool probe_read(Port *port, GByteArray *bytes, int64_t wait_us) {
    Probe *probe = (Probe *)port;
    int64_t early = probe->due - g_get_monotonic_time();
    g_usleep((gulong)CLAMP(early, 0, MAX(wait_us, 0)));
    if (early > wait_us)
        return true;
    guint before = bytes->len;
    bool is_read = probe->is_rtt ? exchange_rtt(probe, bytes) : copy_buffer(probe, bytes);
    gdb_resume(probe->gdb);
    if (is_read)
        port->trouble = NULL;
    else
        g_byte_array_set_size(bytes, before);
    probe->due =
        g_get_monotonic_time() + (is_read ? probe->poll_us : MIN(probe->poll_us, RETRY_US));
    return gdb_is_connected(probe->gdb);
}

static void probe_write(Port *port, const void *bytes, size_t size) {
    g_byte_array_append(((Probe *)port)->unsent, bytes, (guint)size);
}

static void probe_close(Port *port) {
    Probe *probe = (Probe *)port;
    gdb_free(probe->gdb);
    g_byte_array_unref(probe->unsent);
    g_free(probe);
}

Port *probe_open(Address address, const PortOptions *options, GError **error) {
    bool is_rtt = address.kind == ADDRESS_RTT;
    Probe probe = {.port = {.read = probe_read,
                            .write = is_rtt ? probe_write : NULL,
                            .close = probe_close,
                            .may_return = true},
                   .is_rtt = is_rtt,
                   .poll_us = options->poll_us};
    if (!options->elf) {
        error_set(error, "a GDB server needs --elf FILE, to find the %s in memory",
                  is_rtt ? "RTT channel" : "buffer");
        return NULL;
    }
    if (!elf_find_symbol(options->elf, is_rtt ? "_SEGGER_RTT" : "tks_current", &probe.symbol,
                         error))
        return NULL;
    probe.gdb = gdb_connect(address.place, error);
    if (!probe.gdb)
        return NULL;
    probe.unsent = g_byte_array_new();
    return g_memdup2(&probe, sizeof probe);
}
