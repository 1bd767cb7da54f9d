/* An open .tks file: its chunks, where they lie, and the names that they use. */
#ifndef READ_TKS_FILE_H
#define READ_TKS_FILE_H

#include "base/id_map.h"
#include "base/input.h"
#include "read/tks/layout.h"
#include "trace/catalog.h"
#include "trace/read_ahead.h"
#include "trace/source.h"

/* The most bytes of names, and of chunks held at one time. */
#define UNPACKED_LIMIT (UINT64_C(1) << 30)

#define CHUNK_SLACK 64

/* A chunk of events, or the place of some that are missing. */
typedef struct {
    uint64_t offset;
    int64_t first, last;
    uint32_t stream;
    uint32_t count : 30;
    uint32_t is_missing : 1;
    uint32_t is_reported : 1;
} Place;

/* The first to be decoded with arguments. */
typedef struct {
    bool is_known;
    int64_t time;
} FirstLog;

typedef struct {
    const Input *input;
    Catalog *catalog;
    Source *ahead;          /* to catch up with before the catalog changes; null while opening */
    GThreadPool *unpackers; /* null until wanted */
    bool has_few_tracks;    /* so that each can hold several chunks */
    GArray *places;         /* Place, in the order of the file */
    IdMap ids[LISTS];       /* the file's ids to the catalog's */
    Id same_up_to[LISTS];   /* the ids up to this one map to themselves, and need no look-up */
    GArray *stream_lanes;  /* uint64_t: stream << 32 | the file's lane id; sorted once all are in */
    uint64_t omitted_args; /* KIND_BITs */
    GArray *first_logs;    /* FirstLog, by label and level */
    uint64_t held_size;
    uint64_t hidden_problems;
} TksFile;

typedef enum {
    UNPACK_ALL,
    UNPACK_BUT_ARGS /* which are left out only if they have a frame to themselves */
} UnpackExtent;

/* chunks.c, for any thread. Both are false for a chunk that is damaged or cut. CHUNK_SLACK bytes
 * can be read past the end. */
bool chunk_read_header(const TksFile *file, uint64_t offset, ChunkHeader *header);
bool chunk_unpack(const TksFile *file, uint64_t offset, const ChunkHeader *header,
                  UnpackExtent extent, GByteArray *bytes);
bool chunk_header_is_valid(const ChunkHeader *header);

/* directory.c. Finds every chunk of events, and reads every chunk of names. */
bool directory_read(TksFile *file, GError **error);

/* names.c */
bool names_read(TksFile *file, Bytes bytes);
/* Makes a stand-in if this is the first that the file says of the id. */
Id names_entry(TksFile *file, List list, uint64_t id);

/* The catalog's id. */
static inline Id names_id(TksFile *file, List list, uint64_t id) {
    return list == LIST_NONE || id <= file->same_up_to[list] ? (Id)id : names_entry(file, list, id);
}

/* track.c. Reads chunks that follow one another in time. The places stay the caller's. */
Source *track_new(TksFile *file, Place *places, size_t count, size_t batch_size);

#endif
