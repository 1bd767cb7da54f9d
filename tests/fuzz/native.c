/* Our own formats. Each harness mends or supplies the checks and the compression, so that changed
 * bytes reach the code behind them. */
#include "read/link/frames.h"
#include "support/qemu.h"
#include "target.h"
#include "write/tks.h"
#include "write/tks_chunks.h"

#include <stdio.h>
#include <zstd.h>

#define FIXTURE(name) (SOURCE_DIR "/tests/fixtures/v1/" name)

static void mend_chunk_headers(uint8_t *bytes, size_t size) {
    ChunkHeader header;
    for (size_t at = 0; at + sizeof header <= size; at++) {
        memcpy(&header, bytes + at, sizeof header);
        if (header.marker != CHUNK_MARKER)
            continue;
        header.check = chunk_check(header);
        memcpy(bytes + at, &header, sizeof header);
    }
}

/* Half of the chunks of events are padded, so that what follows `size` bytes is a second frame. */
static void add_chunk(ChunkWriter *writer, ChunkHeader header, Bytes body) {
    static const uint8_t padding[8192];
    size_t size = (size_t)(body.end - body.at), first = MIN(header.size, size);
    ChunkPart parts[] = {
        {body.at, first}, {body.at + first, size - first}, {padding, sizeof padding}};
    chunk_writer_add_events(writer, header, parts, 1,
                            header.type == CHUNK_EVENTS && header.check & 1 ? 3 : 2);
}

/* Each chunk is a header and then its bytes, not compressed. An index of its own ends the file. */
static void pack_chunks(Bytes plain, GString *file) {
    g_autoptr(Output) output = output_to_string(file);
    ChunkWriter *writer = chunk_writer_new(output);
    uint64_t index_at = 0;
    for (ChunkHeader header; !index_at && (size_t)(plain.end - plain.at) >= sizeof header;) {
        memcpy(&header, bytes_take(&plain, sizeof header).at, sizeof header);
        Bytes body = bytes_take(&plain, MIN(header.unpacked_size, plain.end - plain.at));
        output_flush(output);
        index_at = header.type == CHUNK_INDEX ? file->len : 0;
        add_chunk(writer, header, body);
    }
    output_flush(output);
    ChunkHeader end = {.type = CHUNK_END, .previous_index = index_at, .own_offset = file->len};
    if (index_at)
        chunk_writer_add(writer, end, &(ChunkPart){0}, 0);
    else
        chunk_writer_finish(writer);
    output_flush(output);
    chunk_writer_free(writer);
}

static void run_tks(uint8_t *bytes, size_t size) {
    g_autoptr(GString) file = g_string_new(NULL);
    if (bytes[0] == (uint8_t)FILE_MAGIC[0]) {
        mend_chunk_headers(bytes, size);
        g_string_append_len(file, (const char *)bytes, (gssize)size);
    } else {
        pack_chunks((Bytes){.at = bytes, .end = bytes + size}, file);
    }
    read_bytes_soundly(file->str, file->len, &(ReadOptions){.format = "tks"});
}

/* The file as it is, and its chunks unpacked, with the index and without. */
static void add_tks_forms(GPtrArray *seeds, const char *path) {
    GBytes *file = bytes_of_file(path);
    g_ptr_array_add(seeds, file);
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    g_autoptr(GByteArray) plain = g_byte_array_new();
    ChunkHeader header;
    for (size_t at = sizeof(FileHeader); at < size; at += sizeof header + header.size) {
        memcpy(&header, bytes + at, sizeof header);
        if (header.type == CHUNK_INDEX || header.type == CHUNK_END)
            g_ptr_array_add(seeds, g_bytes_new(plain->data, plain->len));
        guint start = g_byte_array_append(plain, bytes + at, sizeof header)->len;
        g_byte_array_set_size(plain, start + header.unpacked_size);
        ZSTD_decompress(plain->data + start, header.unpacked_size, bytes + at + sizeof header,
                        header.size);
    }
}

static void add_tks_seeds(GPtrArray *seeds) {
    g_assert_true(sim_save(SMALL_SYSTEM, scratch_path("seed.tks"), NULL));
    add_tks_forms(seeds, scratch_path("seed.tks"));
    add_tks_forms(seeds, FIXTURE("tour.tks"));
    add_tks_forms(seeds, FIXTURE("long-arguments.tks"));
    g_autoptr(Trace) costs = costs_trace();
    g_autoptr(Output) output = output_open(scratch_path("seed.tks"), NULL);
    g_autoptr(TksWriter) writer = tks_writer_new(output, costs->catalog);
    const Event *events = NULL;
    for (size_t count; (count = trace_next(costs, &events));)
        tks_writer_write(writer, events, count);
    tks_writer_finish(writer);
    g_assert_true(output_commit(output, NULL));
    add_tks_forms(seeds, scratch_path("seed.tks"));
}

const FuzzTarget tks_target = {"tks", run_tks, add_tks_seeds};

static void run_ram(uint8_t *bytes, size_t size) {
    char *elf = size % 4 == 1 ? NULL : (char *)firmware_path("tour-ram");
    read_bytes_soundly(bytes, size, &(ReadOptions){.format = "ram", .elf = elf});
}

static void add_ram_seeds(GPtrArray *seeds) {
    GBytes *image = bytes_of_file(saved_by("tour-ram"));
    g_ptr_array_add(seeds, image);
    g_ptr_array_add(seeds, g_bytes_new_from_bytes(image, 0, g_bytes_get_size(image) - 3));
}

const FuzzTarget ram_target = {"ram", run_ram, add_ram_seeds};

static void run_elf(uint8_t *bytes, size_t size) {
    const char *image = scratch_path("tour.ram");
    if (!g_file_test(image, G_FILE_TEST_EXISTS))
        g_assert_cmpint(rename(saved_by("tour-ram"), image), ==, 0);
    read_soundly(image, &(ReadOptions){.elf = (char *)scratch_file("elf", bytes, (gssize)size)});
}

static void add_elf_seeds(GPtrArray *seeds) {
    g_auto(Run) strip = RUN("arm-none-eabi-strip", "--strip-debug", "-o", scratch_path("seed.elf"),
                            firmware_path("tour-ram"));
    g_assert_cmpint(strip.status, ==, 0);
    g_ptr_array_add(seeds, bytes_of_file(scratch_path("seed.elf")));
}

const FuzzTarget elf_target = {"elf", run_elf, add_elf_seeds};

/* A frame with its top flag set keeps the check that it has, so damage is tried too. */
static void run_stream(uint8_t *bytes, size_t size) {
    tks_frame_header header;
    for (size_t at = 0; at + sizeof header <= size; at++) {
        memcpy(&header, bytes + at, sizeof header);
        size_t length = 4 * (size_t)header.words;
        if (header.sync[0] != TKS_FRAME_SYNC_0 || header.sync[1] != TKS_FRAME_SYNC_1 ||
            length <= sizeof header || length > size - at || header.flags & 0x80)
            continue;
        uint32_t check = TKS_CHECK_SEED, word = 0;
        for (size_t done = 0; done < length - 4; done += 4) {
            memcpy(&word, bytes + at + done, 4);
            check = tks_check_word(check, word);
        }
        memcpy(bytes + at + length - 4, &check, 4);
        at += length - 1;
    }
    read_bytes_soundly(bytes, size, &(ReadOptions){.format = "stream"});
}

static void add_stream_seeds(GPtrArray *seeds) {
    g_ptr_array_add(seeds, bytes_of_file(saved_by("tour-stream")));
    g_ptr_array_add(seeds, bytes_of_file(saved_by("freertos-v11")));
    g_ptr_array_add(seeds, bytes_of_file(saved_by("fuzz-costs")));
}

const FuzzTarget stream_target = {"stream", run_stream, add_stream_seeds};

/* The smallest flight recorder is nearly all zeros, so an input lists only the other parts. */
typedef struct {
    uint32_t number;
    uint8_t bytes[64];
} Patch;

#define FLIGHT_PATCHES (256 * 1024 / sizeof((Patch){0}.bytes))

static void run_flight(uint8_t *bytes, size_t size) {
    Patch patch;
    g_autofree uint8_t *file = g_malloc0_n(FLIGHT_PATCHES, sizeof patch.bytes);
    for (size_t at = 0; at + sizeof patch <= size; at += sizeof patch) {
        memcpy(&patch, bytes + at, sizeof patch);
        memcpy(file + patch.number % FLIGHT_PATCHES * sizeof patch.bytes, patch.bytes,
               sizeof patch.bytes);
    }
    size_t cut = size % sizeof patch * 3001;
    read_bytes_soundly(file, FLIGHT_PATCHES * sizeof patch.bytes - cut,
                       &(ReadOptions){.format = "flight"});
}

static void add_flight_seeds(GPtrArray *seeds) {
    g_autoptr(Input) input = input_open(FIXTURE("tour.flight.zst"), NULL);
    GByteArray *patches = g_byte_array_new();
    for (Patch patch = {0}; patch.number < FLIGHT_PATCHES; patch.number++) {
        input_read(input, patch.number * sizeof patch.bytes, patch.bytes, sizeof patch.bytes);
        if (memcmp(patch.bytes, (Patch){0}.bytes, sizeof patch.bytes) != 0)
            g_byte_array_append(patches, (const uint8_t *)&patch, sizeof patch);
    }
    g_ptr_array_add(seeds, g_byte_array_free_to_bytes(patches));
}

const FuzzTarget flight_target = {"flight", run_flight, add_flight_seeds};
