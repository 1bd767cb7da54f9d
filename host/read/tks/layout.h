/* The layout of a .tks file, shared by its reader and writer. docs/format-file.md specifies it. */
#ifndef READ_TKS_LAYOUT_H
#define READ_TKS_LAYOUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <zlib.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define FILE_MAGIC "\x89TKS\r\n\x1A\n"
#define FILE_VERSION 1

typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t reserved;
} FileHeader;

#define CHUNK_MARKER 0x4B4E48C3U
#define CHUNK_SIZE_LIMIT (4U << 20)

typedef enum {
    CHUNK_EVENTS = 1,
    CHUNK_NAMES,
    CHUNK_INDEX,
    CHUNK_END
} ChunkType;

typedef struct {
    uint32_t marker, type;
    uint32_t size, unpacked_size; /* of the zstd frames that follow */
    uint32_t stream, count;
    uint32_t before; /* the stream's events in earlier chunks, modulo 2^32 */
    uint32_t check;
    union {
        struct {
            int64_t first, last;
        };
        struct {
            uint64_t previous_index, own_offset; /* of an index or the end */
        };
    };
} ChunkHeader;

typedef struct {
    uint64_t offset;
    ChunkHeader header;
} IndexEntry;

static inline uint32_t chunk_check(ChunkHeader header) {
    header.check = 0;
    return (uint32_t)crc32(0, (const Bytef *)&header, sizeof header);
}

/* Ends a chunk whose arguments have a frame to themselves. It is a skippable frame, and lets a
 * reader that has no use for them find damage without unpacking them. */
typedef struct {
    uint32_t magic, size, check;
} ChunkSeal;

static inline ChunkSeal chunk_seal(const uint8_t *frames, size_t size) {
    return (ChunkSeal){0x184D2A50, sizeof(uint32_t), (uint32_t)crc32_z(0, frames, size)};
}

/* The records of a chunk of names. The first six have the numbers of their List. */
typedef enum {
    RECORD_LABEL = 1,
    RECORD_CONTEXT,
    RECORD_LANE,
    RECORD_OBJECT,
    RECORD_JOB,
    RECORD_CALL,
    RECORD_FACT = 32,
    RECORD_PROBLEM,
    RECORD_SETTINGS,
    RECORD_STREAM_LANE
} RecordType;

#define RECORD_NUMBERS 6
#define RECORD_TEXTS 3

/* As much of a record as this version knows. */
typedef struct {
    uint64_t numbers[RECORD_NUMBERS];
    const char *texts[RECORD_TEXTS];
} NameRecord;

/* A chunk of events starts with the number of columns and the size of each, as 32-bit words. */
typedef enum {
    COLUMN_DICTIONARY,
    COLUMN_CODE_LOW,
    COLUMN_CODE_HIGH, /* empty when the dictionary has at most 256 entries */
    COLUMN_DELTA_LOW,
    COLUMN_DELTA_HIGH,
    COLUMN_LONG_DELTAS,
    COLUMN_VALUES,
    COLUMN_ARGS,
    COLUMN_ARG_STEPS,
    COLUMN_ARG_CHANGES,
    COLUMNS
} ColumnIndex;

#define DICTIONARY_LIMIT 65536U
#define LONG_DELTA 0xFFFFU

/* What the events of a dictionary entry take from the columns after the times. */
enum {
    FIELD_VALUE = 1,
    FIELD_ARGS = 2
};

/* The first step of an event's arguments. A repeat has one more for each number. */
enum {
    ARGS_WHOLE,
    ARGS_REPEATED
};

#define VARINT_SIZE 10

static inline uint8_t *varint_put(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint64_t zigzag(uint64_t value) {
    return value << 1 ^ -(value >> 63);
}

static inline uint64_t unzigzag(uint64_t value) {
    return value >> 1 ^ -(value & 1);
}

/* Bytes being read. Reading past their end gives 0 and sets `has_failed`. */
typedef struct {
    const uint8_t *at, *end;
    bool has_failed;
} Bytes;

static inline uint64_t bytes_varint(Bytes *bytes) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && bytes->at < bytes->end; shift += 7) {
        uint8_t byte = *bytes->at++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    bytes->has_failed = true;
    return 0;
}

static inline Bytes bytes_take(Bytes *bytes, uint64_t size) {
    if (size > (uint64_t)(bytes->end - bytes->at)) {
        bytes->has_failed = true;
        size = 0;
    }
    bytes->at += size;
    return (Bytes){bytes->at - size, bytes->at, bytes->has_failed};
}

#endif
