/* Writes records. A thread owns its writers, so only its own signal handlers can get in the way. */
#include "../../cost/median.h"
#include "session.h"

#include <tickscope/payload.h>

#define HEAD_BYTES 8
#define GAP_BYTES (HEAD_BYTES + 4)
#define MOST_TEXT_WORDS (TKS_MAX_ARGS * (TKS_MAX_TEXT + 1) / 4)

/* The kernel puts more than this between a handler's stack and that of the code it interrupts. */
#define SIGNAL_FRAME_BYTES 512

#define FEW_WORDS 6
#define PREFETCH_BYTES 256

#define FENCED_RECORDS 16 /* in a row */
#define FENCED_BYTES (FENCED_RECORDS * (HEAD_BYTES + 4))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

#define KEEP_ORDER() __atomic_signal_fence(__ATOMIC_SEQ_CST)

TKS_INLINE_ uint64_t stack_address(void) {
    return (uintptr_t)__builtin_dwarf_cfa();
}

/* A block that is used again lies in the cache of the collector's core. The builtin would only
 * share the line on x86-64, unless the build names a processor. */
TKS_INLINE_ void claim_line(const uint8_t *address) {
#ifdef __x86_64__
    __asm__("prefetchw (%0)" ::"r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

TKS_INLINE_ uint32_t record_bytes(uint32_t count) {
    return HEAD_BYTES + 4 * count + (count >= TKS_SIZE_LONG ? 4 : 0);
}

/* Quicker than a call to memcpy, and out of ThreadSanitizer's sight. A few words were just stored
 * one by one, and a wider load of those would stall. */
TKS_INLINE_ void copy_words(uint32_t *to, const uint32_t *from, uint32_t count) {
    uint32_t i = 0;
    for (; count > 2 * FEW_WORDS && i + 4 <= count; i += 4) {
        memcpy(to + i, from + i, 4 * sizeof *to);
        KEEP_ORDER();
    }
    for (; i < count; i++)
        ((volatile uint32_t *)to)[i] = from[i];
}

/* `at` goes last: it shows the record to the reader. */
TKS_INLINE_ void append(tks_writer *writer, uint64_t at, uint64_t now, uint32_t delta, uint32_t id,
                        const uint32_t *words, uint32_t count) {
    uint8_t *record = (uint8_t *)writer + at;
    uint32_t tag = (count < TKS_SIZE_LONG ? count : TKS_SIZE_LONG) << TKS_SIZE_SHIFT | id;
    memcpy(record, &delta, 4);
    memcpy(record + 4, &tag, 4);
    if (count >= TKS_SIZE_LONG)
        memcpy(record + HEAD_BYTES, &count, 4);
    copy_words((uint32_t *)(void *)(record + record_bytes(count)) - count, words, count);
    writer->ticks = now;
    TKS_STORE(writer->at, at + record_bytes(count));
}

/* Whether the call that has the writer was left by a long jump out of a signal handler. */
static bool is_abandoned(const tks_writer *writer, uint64_t stack) {
    stack_t alternate;
    return stack + SIGNAL_FRAME_BYTES > writer->busy && sigaltstack(NULL, &alternate) == 0 &&
           !(alternate.ss_flags & SS_ONSTACK);
}

static void close_block(tks_writer *writer) {
    writer->quick_end = writer->end = 0;
}

static void pass_fences(tks_writer *writer) {
    if (writer->at >= writer->quick_end + FENCED_BYTES)
        writer->quick_end = writer->end;
}

static tks_writer *take_writer(tks_slot *slot, uint64_t stack) {
    for (tks_writer *writer = slot->writers; writer < slot->writers + TKS_WRITERS; writer++) {
        if (writer->busy && !is_abandoned(writer, stack))
            continue;
        if (writer->busy)
            close_block(writer); /* its ticks may be ahead of its last record */
        writer->busy = stack;
        return writer;
    }
    return NULL;
}

static void append_any(const tks_session *session, tks_slot *slot, tks_writer *writer, uint32_t id,
                       const uint32_t *words, uint32_t count) {
    if (writer->at + GAP_BYTES + record_bytes(count) > writer->end &&
        !tks_next_block(session, slot, writer)) {
        close_block(writer);
        TKS_STORE(writer->lost, writer->lost + 1);
        return;
    }
    uint64_t now = tks_ticks(session->counts_cycles);
    now = now < writer->ticks ? writer->ticks : now; /* cores may differ by a few cycles */
    uint64_t delta = now - writer->ticks;
    if (delta >> 32)
        append(writer, writer->at, now, (uint32_t)delta, TKS_KIND_GAP,
               &(uint32_t){(uint32_t)(delta >> 32)}, 1);
    append(writer, writer->at, now, (uint32_t)(now - writer->ticks), id, words, count);
    pass_fences(writer);
}

static __attribute__((noinline)) void put_slowly(uint32_t id, const uint32_t *words,
                                                 uint32_t count) {
    const tks_session *session = tks_session_get();
    tks_slot *slot = session->arena ? tks_this_slot(session) : NULL;
    if (!slot)
        return;
    tks_writer *writer = take_writer(slot, stack_address());
    if (!writer) {
        TKS_ADD(session->arena->homeless_events, 1);
        return;
    }
    KEEP_ORDER();
    append_any(session, slot, writer, id, words, count);
    KEEP_ORDER();
    writer->busy = 0;
}

/* For `report --compensate`: see overlap.h. */
static __attribute__((noinline)) bool put_fenced(tks_writer *writer, uint32_t id) {
    uint64_t now = tks_fenced_cycles(), delta = now - writer->ticks;
    bool fits = !(delta >> 32);
    if (fits) {
        append(writer, writer->at, now, (uint32_t)delta, id, &writer->fence_cost, 1);
        pass_fences(writer);
    }
    KEEP_ORDER();
    writer->busy = 0;
    tks_fence();
    return fits;
}

TKS_INLINE_ bool put_quickly(uint32_t id, const uint32_t *words, uint32_t count) {
    tks_writer *writer = tks_quick_writer;
    if (__builtin_expect(!writer || writer->busy, 0))
        return false;
    writer->busy = stack_address();
    KEEP_ORDER();
    uint64_t at = writer->at;
    bool has_room = at + record_bytes(count) <= writer->quick_end;
    if (__builtin_expect(!has_room && !count && at + record_bytes(1) <= writer->end, 0))
        return put_fenced(writer, id);
    uint64_t now = tks_ticks(true);
    uint64_t delta = now - writer->ticks;
    if (__builtin_expect(delta >> 32 || !has_room, 0)) {
        writer->busy = 0;
        return false;
    }
    claim_line((uint8_t *)writer + at + PREFETCH_BYTES);
    append(writer, at, now, (uint32_t)delta, id, words, count);
    KEEP_ORDER();
    writer->busy = 0;
    return true;
}

void tks_put0_(uint32_t id) {
    if (!put_quickly(id, NULL, 0))
        put_slowly(id, NULL, 0);
}

void tks_put1_(uint32_t id, uint32_t a) {
    if (!put_quickly(id, &a, 1))
        put_slowly(id, &a, 1);
}

void tks_put2_(uint32_t id, uint32_t a, uint32_t b) {
    const uint32_t words[] = {a, b};
    if (!put_quickly(id, words, 2))
        put_slowly(id, words, 2);
}

void tks_put_words_(uint32_t id, const uint32_t *words, uint32_t count) {
    if (!put_quickly(id, words, count))
        put_slowly(id, words, count);
}

/* The whole words that are left of a long text, for which the C library is quicker. */
static uint32_t copy_middle_of_text(tks_payload *payload, uint32_t *out) {
    const char *text = (const char *)((uintptr_t)payload->packed[1] << 32 | payload->packed[0]);
    size_t done = 4 * (size_t)payload->done;
    uint32_t count = (uint32_t)(strnlen(text + done, TKS_MAX_TEXT - done) / 4);
    memcpy(out, text + done, 4 * (size_t)count);
    payload->done += count;
    return count;
}

void tks_put_text_(uint32_t id, uint32_t types, const uint32_t *packed) {
    uint32_t words[MOST_TEXT_WORDS];
    tks_payload payload = {types, packed, 0};
    uint32_t count = tks_payload_read(&payload, words, FEW_WORDS);
    while (payload.types) {
        if ((payload.types & TKS_ARG_MASK) == TKS_ARG_TEXT && payload.done)
            count += copy_middle_of_text(&payload, words + count);
        count += tks_payload_read(&payload, words + count, FEW_WORDS);
    }
    tks_put_words_(id, words, count);
}

void tks_port_identify(tks_kind kind, tks_type type, uintptr_t handle, int32_t detail,
                       const char *name) {
    if (type == TKS_TYPE_JOB) /* the table of sites outlasts a ring */
        tks_find_site_(&(uint32_t){0}, TKS_KIND_NAME, 0, name, "", "");
    else if (kind == TKS_KIND_DELETE)
        TKS_PUT_((uint32_t)kind, (uint32_t)type, (uint64_t)handle);
    else
        TKS_PUT_((uint32_t)kind, (uint32_t)type, (uint64_t)handle, detail, name);
}

/* With the other clock a record takes the slow path, and nearly all its cost is the clock's. */
static __attribute__((noinline)) void put_for_nobody(bool is_quick) {
    if (is_quick)
        put_quickly(TKS_KIND_CALIBRATION, NULL, 0);
    else
        tks_monotonic_ns();
}

/* Anew for each run, since the processor's speed changes. The first half warms it. */
void tks_measure_fences(tks_writer *writer) {
    const unsigned half = FENCED_RECORDS / 2;
    struct {
        tks_writer writer;
        uint32_t records[FENCED_RECORDS][3]; /* delta, tag and word */
    } scratch = {.writer = {.at = sizeof(tks_writer),
                            .quick_end = sizeof(tks_writer),
                            .end = sizeof scratch,
                            .ticks = writer->ticks}};
    tks_writer *own = tks_quick_writer;
    tks_quick_writer = &scratch.writer;
    for (unsigned i = 0; i < FENCED_RECORDS; i++)
        put_for_nobody(true);
    tks_quick_writer = own;
    uint32_t least = UINT16_MAX, sum = half / 2;
    for (unsigned i = half; i < FENCED_RECORDS; i++)
        least = LESSER(least, scratch.records[i][0]);
    for (unsigned i = half; i < FENCED_RECORDS; i++) /* any one may have been interrupted */
        sum += LESSER(scratch.records[i][0], 2 * least);
    writer->fence_cost = sum / half;
}

uint32_t tks_measure_probe(const tks_session *session) {
    enum {
        ROUNDS = 31,
        RECORDS = 128
    };
    static struct {
        tks_writer writer;
        uint8_t records[RECORDS * HEAD_BYTES];
    } scratch;
    const bool is_quick = session->counts_cycles == TKS_HAS_CYCLES;
    uint32_t rounds[ROUNDS];
    tks_quick_writer = &scratch.writer;
    for (unsigned round = 0; round < ROUNDS; round++) {
        scratch.writer = (tks_writer){
            .at = sizeof scratch.writer, .quick_end = sizeof scratch, .ticks = tks_ticks(true)};
        uint64_t before = tks_monotonic_ns(), start = tks_monotonic_ns();
        for (unsigned i = 0; i < RECORDS; i++)
            put_for_nobody(is_quick);
        uint64_t with = tks_monotonic_ns() - start, without = start - before;
        rounds[round] = with > without ? (uint32_t)(with - without) : 0;
    }
    tks_quick_writer = NULL;
    return (uint32_t)(UINT64_C(1000) * tks_median(rounds, ROUNDS) / RECORDS);
}
