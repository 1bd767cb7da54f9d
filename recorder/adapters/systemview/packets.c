/* SystemView's calls, markers, data and heaps. Each is recorded as the fields of its packet, for
 * the host's SystemView reader. */
#ifdef TKS_SYSTEMVIEW
#include "systemview.h"

/* The most that one record holds, less its head. */
#define TKS_SYSVIEW_MOST_BYTES (4 * (TKS_MAX_PAYLOAD_WORDS - 1))

#define TKS_SYSVIEW_WORDS(id, ...)                                                  \
    do {                                                                            \
        if (tks_sysview_wants(id))                                                  \
            TKS_PUT_(TKS_KIND_SYSVIEW_WORDS, tks_sysview_head(id, 0), __VA_ARGS__); \
    } while (0)

TKS_INLINE_ uint32_t tks_sysview_head(uint32_t id, uint32_t bytes) {
    return TKS_SYSVIEW_HEAD(TKS_SYSVIEW_ID(id), (uint32_t)tks_sysview_is_in_interrupt(), bytes);
}

void SEGGER_SYSVIEW_RecordVoid(unsigned id) {
    if (tks_sysview_wants(id))
        TKS_PUT_(TKS_KIND_SYSVIEW_WORDS, tks_sysview_head(id, 0));
}

void SEGGER_SYSVIEW_RecordU32(unsigned id, U32 a) {
    TKS_SYSVIEW_WORDS(id, a);
}

void SEGGER_SYSVIEW_RecordU32x2(unsigned id, U32 a, U32 b) {
    TKS_SYSVIEW_WORDS(id, a, b);
}

void SEGGER_SYSVIEW_RecordU32x3(unsigned id, U32 a, U32 b, U32 c) {
    TKS_SYSVIEW_WORDS(id, a, b, c);
}

void SEGGER_SYSVIEW_RecordU32x4(unsigned id, U32 a, U32 b, U32 c, U32 d) {
    TKS_SYSVIEW_WORDS(id, a, b, c, d);
}

void SEGGER_SYSVIEW_RecordU32x5(unsigned id, U32 a, U32 b, U32 c, U32 d, U32 e) {
    TKS_SYSVIEW_WORDS(id, a, b, c, d, e);
}

void SEGGER_SYSVIEW_RecordU32x6(unsigned id, U32 a, U32 b, U32 c, U32 d, U32 e, U32 f) {
    TKS_SYSVIEW_WORDS(id, a, b, c, d, e, f);
}

void SEGGER_SYSVIEW_RecordU32x7(unsigned id, U32 a, U32 b, U32 c, U32 d, U32 e, U32 f, U32 g) {
    TKS_SYSVIEW_WORDS(id, a, b, c, d, e, f, g);
}

void SEGGER_SYSVIEW_RecordU32x8(unsigned id, U32 a, U32 b, U32 c, U32 d, U32 e, U32 f, U32 g,
                                U32 h) {
    TKS_SYSVIEW_WORDS(id, a, b, c, d, e, f, g, h);
}

void SEGGER_SYSVIEW_RecordU32x9(unsigned id, U32 a, U32 b, U32 c, U32 d, U32 e, U32 f, U32 g, U32 h,
                                U32 i) {
    TKS_SYSVIEW_WORDS(id, a, b, c, d, e, f, g, h, i);
}

void SEGGER_SYSVIEW_RecordU32x10(unsigned id, U32 a, U32 b, U32 c, U32 d, U32 e, U32 f, U32 g,
                                 U32 h, U32 i, U32 j) {
    const uint32_t words[] = {tks_sysview_head(id, 0), a, b, c, d, e, f, g, h, i, j};
    if (tks_sysview_wants(id))
        tks_port_put_words(TKS_KIND_SYSVIEW_WORDS, words, sizeof words / 4);
}

void SEGGER_SYSVIEW_RecordEndCall(unsigned id) {
    SEGGER_SYSVIEW_RecordU32(TKS_SYSVIEW_END_CALL, id);
}

void SEGGER_SYSVIEW_RecordEndCallU32(unsigned id, U32 result) {
    SEGGER_SYSVIEW_RecordU32x2(TKS_SYSVIEW_END_CALL, id, result);
}

void SEGGER_SYSVIEW_RecordEnterTimer(U32 timer) {
    SEGGER_SYSVIEW_RecordU32(TKS_SYSVIEW_TIMER_ENTER, timer);
}

void SEGGER_SYSVIEW_RecordExitTimer(void) {
    SEGGER_SYSVIEW_RecordVoid(TKS_SYSVIEW_TIMER_EXIT);
}

void SEGGER_SYSVIEW_Mark(unsigned marker) {
    SEGGER_SYSVIEW_RecordU32x2(TKS_SYSVIEW_EXTENDED, TKS_SYSVIEW_EX_MARK, marker);
}

void SEGGER_SYSVIEW_MarkStart(unsigned marker) {
    SEGGER_SYSVIEW_RecordU32(TKS_SYSVIEW_MARK_START, marker);
}

void SEGGER_SYSVIEW_MarkStop(unsigned marker) {
    SEGGER_SYSVIEW_RecordU32(TKS_SYSVIEW_MARK_STOP, marker);
}

void SEGGER_SYSVIEW_SampleData(const SEGGER_SYSVIEW_DATA_SAMPLE *sample) {
    typedef U32 __attribute__((may_alias)) any_word;
    U32 bits = *(const any_word *)sample->pValue.pU32;
    SEGGER_SYSVIEW_RecordU32x2(TKS_SYSVIEW_DATA_SAMPLE, sample->ID, bits);
}

void SEGGER_SYSVIEW_HeapDefine(void *heap, void *base, unsigned size, unsigned block_overhead) {
    SEGGER_SYSVIEW_RecordU32x5(TKS_SYSVIEW_EXTENDED, TKS_SYSVIEW_EX_HEAP_DEFINE, (uintptr_t)heap,
                               (uintptr_t)base, size, block_overhead);
}

void SEGGER_SYSVIEW_HeapAlloc(void *heap, void *block, unsigned size) {
    SEGGER_SYSVIEW_RecordU32x4(TKS_SYSVIEW_EXTENDED, TKS_SYSVIEW_EX_HEAP_ALLOC, (uintptr_t)heap,
                               (uintptr_t)block, size);
}

void SEGGER_SYSVIEW_HeapAllocEx(void *heap, void *block, unsigned size, unsigned tag) {
    SEGGER_SYSVIEW_RecordU32x5(TKS_SYSVIEW_EXTENDED, TKS_SYSVIEW_EX_HEAP_ALLOC_EX, (uintptr_t)heap,
                               (uintptr_t)block, size, tag);
}

void SEGGER_SYSVIEW_HeapFree(void *heap, void *block) {
    SEGGER_SYSVIEW_RecordU32x3(TKS_SYSVIEW_EXTENDED, TKS_SYSVIEW_EX_HEAP_FREE, (uintptr_t)heap,
                               (uintptr_t)block);
}

U32 SEGGER_SYSVIEW_ShrinkId(U32 id) {
    return id;
}

U8 *SEGGER_SYSVIEW_EncodeU32(U8 *out, U32 value) {
    for (; value > 0x7F; value >>= 7)
        *out++ = (U8)(value | 0x80);
    *out++ = (U8)value;
    return out;
}

U8 *SEGGER_SYSVIEW_EncodeId(U8 *out, U32 id) {
    return SEGGER_SYSVIEW_EncodeU32(out, id);
}

U8 *SEGGER_SYSVIEW_EncodeData(U8 *out, const char *bytes, unsigned size) {
    const U8 long_form = 0xFF;
    if (size >= long_form) {
        *out++ = long_form;
        *out++ = (U8)(size >> 8);
    }
    *out++ = (U8)size;
    for (unsigned i = 0; i < size; i++)
        ((volatile U8 *)out)[i] = (U8)bytes[i]; /* volatile, or a compiler may call memcpy */
    return out + size;
}

U8 *SEGGER_SYSVIEW_EncodeString(U8 *out, const char *text, unsigned most) {
    unsigned size = 0;
    while (text && size < most && text[size])
        size++;
    return SEGGER_SYSVIEW_EncodeData(out, text, size);
}

/* The four bytes before the payload take the head. To be whole words, a packet that is not aligned
 * is moved into the spare bytes after it, and back. */
int SEGGER_SYSVIEW_SendPacket(U8 *packet, U8 *payload_end, unsigned id) {
    volatile U8 *payload = SEGGER_SYSVIEW_PREPARE_PACKET(packet);
    uint32_t size = (uint32_t)(payload_end - payload);
    uint32_t shift = -(uintptr_t)packet % 4;
    if (!tks_sysview_wants(id))
        return 0;
    if (size > TKS_SYSVIEW_MOST_BYTES) {
        tks_log_text(TKS_WARNING, "a SystemView packet was too long to record");
        return 0;
    }
    for (uint32_t i = size; shift && i--;)
        payload[i + shift] = payload[i];
    uint32_t *words = (uint32_t *)(void *)(packet + shift);
    __asm__ volatile("" ::: "memory");
    words[0] = tks_sysview_head(id, size);
    tks_port_put_words(TKS_KIND_SYSVIEW_BYTES, words, 1 + (size + 3) / 4);
    __asm__ volatile("" ::: "memory");
    for (uint32_t i = 0; shift && i < size; i++)
        payload[i] = payload[i + shift];
    return 0;
}

void SEGGER_SYSVIEW_RecordString(unsigned id, const char *text) {
    _Alignas(4) U8 packet[SEGGER_SYSVIEW_INFO_SIZE + 1 + TKS_SYSVIEW_TEXT];
    U8 *end =
        SEGGER_SYSVIEW_EncodeString(SEGGER_SYSVIEW_PREPARE_PACKET(packet), text, TKS_SYSVIEW_TEXT);
    SEGGER_SYSVIEW_SendPacket(packet, end, id);
}

#endif
