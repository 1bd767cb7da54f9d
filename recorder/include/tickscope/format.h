/* The record format, shared by every port and by the host. docs/format.md is the specification.
 *
 * A record is a head and a payload of 32-bit words. The head holds a size class, an id, and the
 * ticks since the record before it in the block:
 *
 *   narrow (firmware)  one word:   size:2 | id:ID_BITS | delta:30-ID_BITS
 *   wide (Linux)       two words:  delta:32, then size:2 | id:30
 *
 * Size classes 0 to 2 are the number of payload words. Class 3 is followed by an extent word that
 * gives it. So a record can be skipped, or packed, with no table.
 *
 * A wide record with no payload of its own has one word if its probe was fenced (see overlap.h):
 * the ticks that such a probe takes. */
#ifndef TICKSCOPE_FORMAT_H
#define TICKSCOPE_FORMAT_H

#include <stdint.h>

#define TKS_FORMAT_VERSION 1

#define TKS_SIZE_SHIFT 30
#define TKS_SIZE_LONG 3U

/* The extent word. A payload too long to write with interrupts masked is split: TKS_KIND_PIECE
 * records carry its start, and the record proper its end. `before` counts the words in earlier
 * pieces, and all share a ticket. An unsplit record has 0 in both. */
#define TKS_EXTENT(words, before, ticket) ((words) | (before) << 10 | (ticket) << 20)
#define TKS_EXTENT_WORDS(extent) (0x3FFU & (extent))
#define TKS_EXTENT_BEFORE(extent) (0x3FFU & (extent) >> 10)
#define TKS_EXTENT_TICKET(extent) ((extent) >> 20)
#define TKS_MAX_PAYLOAD_WORDS 1023

/* Ids. One below TKS_ID_SWITCH is a kind, for a record that needs no site. The ranges after it put
 * a small task handle or an interrupt number in the head. From TKS_ID_SITE on, an id names a site:
 * a place in the source, with a kind, name, file, line, category and argument types. */
#define TKS_ID_SWITCH 128U
#define TKS_ID_READY 320U
#define TKS_ID_ISR_ENTER 512U
#define TKS_ID_ISR_EXIT 1024U
#define TKS_ID_ISR_EXIT_TO_SCHEDULER 1536U
#define TKS_ID_SITE 2048U
#define TKS_SMALL_TASKS (TKS_ID_READY - TKS_ID_SWITCH)
#define TKS_INTERRUPTS (TKS_ID_ISR_EXIT - TKS_ID_ISR_ENTER)

/* What a record means, and its payload. `args` are the site's arguments. A handle is one word
 * after a narrow head and two after a wide one. Numbers are for ever: add, never reuse. */
typedef enum {
    TKS_KIND_END = 0,   /* closes the context's innermost span */
    TKS_KIND_GAP = 1,   /* u32 the delta's next higher bits; not an event */
    TKS_KIND_PIECE = 2, /* part of a later record's payload; not an event */

    /* Kinds of site. */
    TKS_KIND_BEGIN = 3,          /* args */
    TKS_KIND_INSTANT = 4,        /* args */
    TKS_KIND_GLOBAL_INSTANT = 5, /* args */
    TKS_KIND_COUNTER = 6,        /* args: the value */
    TKS_KIND_LOG_INFO = 7,       /* args; the name is a printf format. With no site: text */
    TKS_KIND_LOG_WARNING = 8,
    TKS_KIND_LOG_ERROR = 9,
    TKS_KIND_ASYNC_BEGIN = 10, /* args: an integer that tells instances apart */
    TKS_KIND_ASYNC_END = 11,
    TKS_KIND_FLOW_BEGIN = 12,
    TKS_KIND_FLOW_STEP = 13,
    TKS_KIND_FLOW_END = 14,
    TKS_KIND_FRAME = 15, /* as TKS_KIND_JOB_END; the next frame of the set begins */

    /* Identities. */
    TKS_KIND_CREATE = 16, /* u32 TKS_IDENTITY, handle, i32 detail, text name */
    TKS_KIND_NAME = 17,   /* the same, about something that exists already */
    TKS_KIND_DELETE = 18, /* u32 tks_type, handle */

    /* Scheduling. */
    TKS_KIND_SWITCH = 19,   /* handle task */
    TKS_KIND_READY = 20,    /* handle task */
    TKS_KIND_BLOCK = 21,    /* handle task, u32 tks_block_cause */
    TKS_KIND_PRIORITY = 22, /* handle task, i32 base priority */
    TKS_KIND_INHERIT = 23,  /* handle task, i32 effective priority */
    TKS_KIND_IDLE = 24,
    TKS_KIND_TICK = 25, /* u32 the kernel's tick count */
    TKS_KIND_SCHEDULER_LOCK = 26,
    TKS_KIND_SCHEDULER_UNLOCK = 27,
    TKS_KIND_TIMER_BEGIN = 28, /* handle timer; TKS_KIND_END closes it */
    TKS_KIND_TIMER_FIRE = 29,  /* handle timer */
    TKS_KIND_NOTIFY = 30,      /* handle task */
    TKS_KIND_BLOCK_SELF = 124, /* up to 127: plus a tks_block_cause, about the running task */

    /* Objects and memory. */
    TKS_KIND_GIVE = 31,      /* handle object, u32 level afterwards */
    TKS_KIND_TAKE = 32,      /* handle object, u32 level afterwards */
    TKS_KIND_WAIT = 33,      /* handle object, handle holder or TKS_NO_TASK */
    TKS_KIND_FAIL = 34,      /* handle object */
    TKS_KIND_LOCK = 35,      /* handle mutex */
    TKS_KIND_UNLOCK = 36,    /* handle mutex */
    TKS_KIND_ALLOC = 37,     /* handle address, handle size */
    TKS_KIND_FREE = 38,      /* handle address */
    TKS_KIND_STACK = 39,     /* handle task, u32 bytes used, u32 bytes in all */
    TKS_KIND_PEAK = 61,      /* handle object, u32 its highest level so far */
    TKS_KIND_HEAP_PEAK = 62, /* u32 the most bytes in use so far */

    /* Done by an interrupt whose entry may not be recorded. */
    TKS_KIND_GIVE_BY_ISR = 64,   /* handle object, u32 level * TKS_INTERRUPTS + interrupt */
    TKS_KIND_TAKE_BY_ISR = 65,   /* the same */
    TKS_KIND_READY_BY_ISR = 66,  /* handle task, u32 interrupt */
    TKS_KIND_NOTIFY_BY_ISR = 67, /* the same */

    /* A call of SystemView's API: u32 TKS_SYSVIEW_HEAD, then the fields of its packet. */
    TKS_KIND_SYSVIEW_WORDS = 68, /* a word for each number */
    TKS_KIND_SYSVIEW_BYTES = 69, /* as SystemView encodes them, padded to a whole word */

    /* Time, and the recorder itself. */
    TKS_KIND_LAPSE = 51, /* whole turns of the clock may be missing before this; not an event */
    TKS_KIND_SLEEP = 40,
    TKS_KIND_WAKE = 41,         /* u32 1 if time may have passed unseen, else 0 */
    TKS_KIND_CLOCK_RATE = 42,   /* u32 hertz */
    TKS_KIND_SYNC_SEND = 43,    /* u32 number of the message */
    TKS_KIND_SYNC_RECEIVE = 44, /* u32 number of the message */
    TKS_KIND_CATEGORY = 45,     /* u32 on, text name */

    /* Jobs. The first four are kinds of site, whose name is the job's. */
    TKS_KIND_JOB_RELEASE = 46, /* u32 the instance's number + 1, or 0 */
    TKS_KIND_JOB_BEGIN = 47,
    TKS_KIND_JOB_END = 48,
    TKS_KIND_JOB_PAUSE = 49,
    /* u32 one of its sites, u32 hertz, u32 log2 of the buckets' width, u64 misses, u64 least and
     * u64 greatest response in ticks, then a u64 for each bucket that is not empty. */
    TKS_KIND_JOB_SUMMARY = 50,

    /* What code costs. */
    TKS_KIND_CALIBRATION = 90, /* begins a span; with its end right after it, neither is an event */
    TKS_KIND_COUNT = 91,  /* u32 state and TKS_COUNT_ flags, u64 count, u64 divisor, text name */
    TKS_KIND_SAMPLE = 92, /* handle address */
    TKS_KIND_WATCH = 93,  /* u32 1 as it starts or 0 as it stops, text name */
    /* Begins a span: handle address. As a kind of site it has no payload: the file is the program
     * or library, and the name is "ADDRESS@TIME", in hexadecimal: where in it, and when it was
     * written. */
    TKS_KIND_FUNCTION = 94,

    /* Frames and engines. The first four are kinds of site. */
    TKS_KIND_FRAME_BEGIN = 100, /* as for a job */
    TKS_KIND_FRAME_END = 101,
    TKS_KIND_ZONE = 102, /* u32 colour; a span, which TKS_KIND_END closes */
    /* u32 engine, u32 anchor, u32 colour, u32 flow or 0, u32 depth * 2 + 1 if it began after the
     * last outermost span ended, i64 ns from its begin to the anchor, u64 ns that it took, and
     * perhaps a u64 for each tks_pipeline_statistic. */
    TKS_KIND_ENGINE_SPAN = 103,
    TKS_KIND_ENGINE = 104,        /* u32 engine, u32 spans dropped since the last, text name */
    TKS_KIND_ENGINE_ANCHOR = 105, /* u32 engine, u32 number */

    /* A thread's own waits. */
    TKS_KIND_AWAIT = 80,   /* handle condition variable */
    TKS_KIND_DELAY = 81,   /* it goes to sleep */
    TKS_KIND_RESUME = 82,  /* i64 nanoseconds since its sleep was due to end, or 0 after a wait */
    TKS_KIND_CONTEND = 83, /* handle mutex, which another holds */
    /* Where a mutex or condition lies, or else the code that first used it; not an event. handle,
     * u32 TKS_ORIGIN_ flags, u64 address in a file, u64 when that was written, text its path. */
    TKS_KIND_ORIGIN = 84
} tks_kind;

/* A silence of this part of the clock's turn shows that the program can be silent for long. */
#define TKS_LONG_SILENCE(turn) (((turn)-1U) / 64)

/* What went through a graphics pipeline. */
typedef enum {
    TKS_VERTICES,
    TKS_PRIMITIVES,
    TKS_VERTEX_SHADERS,
    TKS_PRIMITIVES_DRAWN, /* that clipping let through */
    TKS_FRAGMENT_SHADERS,
    TKS_COMPUTE_SHADERS,
    TKS_PIPELINE_STATISTICS
} tks_pipeline_statistic;

/* A frame that takes more than this many times the median is a hitch. */
#define TKS_HITCH_FACTOR 2

/* Blocks that a ring passes over, by the numbers that they were given when they were opened. */
typedef struct {
    uint32_t first, blocks;
    uint32_t anchor; /* the block that was open when the window was placed */
} tks_window;
#define TKS_MOST_WINDOWS 8

/* A count's first word has a tks_count_state in its low bits. */
#define TKS_COUNT_STATE_MASK 3U
#define TKS_COUNT_IS_RATIO 4U
#define TKS_COUNT_IS_ALONE 8U  /* else it belongs to the innermost span */
#define TKS_COUNT_IS_TIMED 16U /* the divisor is the nanoseconds over which it was counted */

#define TKS_ORIGIN_IS_MUTEX 1U
#define TKS_ORIGIN_IS_STATIC 2U

/* A bucket's number lies above its count. */
#define TKS_SUMMARY_BUCKET_SHIFT 56

/* Added to a site's kind: its first argument is text, and is the name. */
#define TKS_NAMED_AT_RUN_TIME 0x80

/* In a site's name, what follows this byte is the source text of its arguments. */
#define TKS_LABELS_MARK "\037"

/* A site's argument types take 3 bits each, the first lowest. 64-bit values are stored low word
 * first. Text ends with a zero byte and is padded with zeros to a whole word. */
typedef enum {
    TKS_ARG_NONE,
    TKS_ARG_I32,
    TKS_ARG_U32,
    TKS_ARG_F32,
    TKS_ARG_I64,
    TKS_ARG_U64,
    TKS_ARG_F64,
    TKS_ARG_TEXT
} tks_arg_type;
#define TKS_ARG_BITS 3
#define TKS_ARG_MASK 7U
#define TKS_MAX_ARGS 10
#define TKS_MAX_TEXT 255 /* bytes; longer text is cut */

/* What a handle names. Tasks, interrupts and objects (all the rest) each have their own handles. */
typedef enum {
    TKS_TYPE_TASK,
    TKS_TYPE_IDLE_TASK,
    TKS_TYPE_ISR,
    TKS_TYPE_RESOURCE,
    TKS_TYPE_QUEUE,
    TKS_TYPE_SEMAPHORE,
    TKS_TYPE_MUTEX,
    TKS_TYPE_EVENT_GROUP,
    TKS_TYPE_STREAM_BUFFER,
    TKS_TYPE_TIMER,
    TKS_TYPE_JOB, /* its text is period, deadline and budget, in hexadecimal ns, then its name */
    TKS_TYPE_NOTE = 32 /* plus a tks_note */
} tks_type;

/* A note names nothing. It is a fact, of a number and a text, that is kept and repeated as names
 * are. The number is its detail, and a later note with its handle replaces it. */
typedef enum {
    TKS_NOTE_LOW_PRIORITY_FIRST, /* a smaller number is the more urgent priority */
    TKS_NOTE_SYSVIEW_SYSTEM,     /* the system description */
    TKS_NOTE_SYSVIEW_MODULE,     /* a module's first event, and its description */
    TKS_NOTE_SYSVIEW_RESOURCE,   /* the id and name of a resource */
    TKS_NOTE_SYSVIEW_MARKER,     /* of a marker */
    TKS_NOTE_SYSVIEW_UNSIGNED,   /* of a data channel, by the type of its samples */
    TKS_NOTE_SYSVIEW_SIGNED,
    TKS_NOTE_SYSVIEW_FLOAT,
    TKS_NOTE_CLOCK_STOPS = 10,  /* the kernel's tick makes up for a clock that stops in idle */
    TKS_NOTE_JOB_STANDING = 11, /* its text gives way to a tks_standing */
    TKS_NOTE_PROBE_COST = 12    /* picoseconds for one end of a span */
} tks_note;
#define TKS_NOTE_HANDLE(note, key) (0xF0000000U | (uint32_t)(note) << 24 | (key)*2654435761U >> 8)

/* A job's figures so far. Times are ticks. */
typedef struct {
    uint32_t no_text; /* 0 once the rest has been written */
    uint32_t site, hz;
    uint32_t ended; /* the number in the last end mark that these count */
    uint32_t count_low, count_high, misses, min, max_low, max_high;
    uint32_t latest_end; /* the number in the newest, which every end mark writes */
} tks_standing;

#define TKS_SYSVIEW_HEAD(id, in_interrupt, bytes) ((id) | (in_interrupt) << 15 | (bytes) << 16)
#define TKS_SYSVIEW_ID(head) (0x3FFFU & (head))
#define TKS_SYSVIEW_IN_INTERRUPT(head) (1U & (head) >> 15)
#define TKS_SYSVIEW_BYTES(head) ((head) >> 16)

/* A generation differs from that of every recent user of the handle. 0: not counted. */
#define TKS_IDENTITY(type, generation) ((type) | (generation) << 8)
#define TKS_IDENTITY_TYPE(identity) (0xFFU & (identity))
#define TKS_IDENTITY_GENERATION(identity) ((identity) >> 8)

/* The detail is a task's priority or an object's capacity. */
#define TKS_NO_DETAIL INT32_MIN

#define TKS_NO_TASK 0xFFFFFFFFU
#define TKS_IDLE 0xFFFFFFFEU /* in place of a task: the processor has nothing to run */

typedef enum {
    TKS_BLOCK_OTHER,
    TKS_BLOCK_DELAY,
    TKS_BLOCK_SUSPENDED,
    TKS_BLOCK_NOTIFICATION
} tks_block_cause;

#endif
