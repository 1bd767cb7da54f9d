/* SystemView's printf family. Strings are put into the format here, and numbers go as they are. As
 * in SystemView, a number is a 32-bit integer. */
#ifdef TKS_SYSTEMVIEW
#include "systemview.h"

#define TKS_SYSVIEW_ARGUMENTS 16

/* These return the place after what they wrote, which is never past `limit`. */
TKS_INLINE_ U8 *tks_sysview_append(U8 *out, const U8 *limit, char letter) {
    if (out < limit)
        *out++ = (U8)letter;
    return out;
}

TKS_INLINE_ U8 *tks_sysview_insert(U8 *out, const U8 *limit, const char *text) {
    for (; text && *text; text++) {
        if (*text == '%')
            out = tks_sysview_append(out, limit, '%');
        out = tks_sysview_append(out, limit, *text);
    }
    return out;
}

/* The letter that ends the conversion at `percent`, or the end of the format. */
TKS_INLINE_ const char *tks_sysview_conversion(const char *percent) {
    const char *letter = percent + 1;
    while (*letter && *letter != '%' && (*letter < 'A' || (*letter | 4) == 'l')) /* h or l */
        letter++;
    return letter;
}

TKS_PRIVATE_ void tks_sysview_print(const char *format, U32 options, va_list *arguments) {
    _Alignas(4) U8 packet[SEGGER_SYSVIEW_INFO_SIZE + TKS_SYSVIEW_TEXT + 3 +
                          TKS_SYSVIEW_ARGUMENTS * SEGGER_SYSVIEW_QUANTA_U32];
    U8 *const payload = SEGGER_SYSVIEW_PREPARE_PACKET(packet);
    const U8 *const limit = payload + 1 + TKS_SYSVIEW_TEXT;
    U8 *out = payload + 1;
    U32 numbers[TKS_SYSVIEW_ARGUMENTS];
    uint32_t count = 0;
    for (char next; (next = *format++);) {
        if (__builtin_expect(next != '%', 1)) {
            out = tks_sysview_append(out, limit, next);
            continue;
        }
        const char *end = tks_sysview_conversion(--format);
        const char letter = *end;
        if (!letter)
            break;
        if (letter == 's')
            out = tks_sysview_insert(out, limit, va_arg(*arguments, const char *));
        for (; letter != 's' && format <= end; format++)
            out = tks_sysview_append(out, limit, *format);
        format = end + 1;
        if (letter == 's' || letter == '%')
            continue;
        U32 number = va_arg(*arguments, unsigned);
        if (count < TKS_SYSVIEW_ARGUMENTS)
            numbers[count++] = number;
    }
    if (!count) /* with no numbers at all, the text would not be read as a format */
        numbers[count++] = 0;
    payload[0] = (U8)(out - payload - 1);
    *out++ = options & 0x7F;
    *out++ = (U8)count;
    for (uint32_t i = 0; i < count; i++)
        out = SEGGER_SYSVIEW_EncodeU32(out, numbers[i]);
    SEGGER_SYSVIEW_SendPacket(packet, out, TKS_SYSVIEW_PRINT);
}

#define TKS_SYSVIEW_PRINT_REST(format, options, last) \
    va_list arguments;                                \
    va_start(arguments, last);                        \
    tks_sysview_print(format, options, &arguments);   \
    va_end(arguments)

#define TKS_SYSVIEW_DEFINE_PRINT(name, level)                             \
    void SEGGER_SYSVIEW_##name(const char *format, ...) {                 \
        TKS_SYSVIEW_PRINT_REST(format, level, format);                    \
    }                                                                     \
    void SEGGER_SYSVIEW_V##name(const char *format, va_list *arguments) { \
        tks_sysview_print(format, level, arguments);                      \
    }

#define TKS_SYSVIEW_DEFINE_PRINTS(where)                                                          \
    TKS_SYSVIEW_DEFINE_PRINT(Printf##where, SEGGER_SYSVIEW_LOG)                                   \
    TKS_SYSVIEW_DEFINE_PRINT(Warnf##where, SEGGER_SYSVIEW_WARNING)                                \
    TKS_SYSVIEW_DEFINE_PRINT(Errorf##where, SEGGER_SYSVIEW_ERROR)                                 \
    void SEGGER_SYSVIEW_Printf##where##Ex(const char *format, U32 options, ...) {                 \
        TKS_SYSVIEW_PRINT_REST(format, options, options);                                         \
    }                                                                                             \
    void SEGGER_SYSVIEW_VPrintf##where##Ex(const char *format, U32 options, va_list *arguments) { \
        tks_sysview_print(format, options, arguments);                                            \
    }

TKS_SYSVIEW_DEFINE_PRINTS(Host)
TKS_SYSVIEW_DEFINE_PRINTS(Target)

TKS_PRIVATE_ void tks_sysview_say(tks_log_level level, const char *text) {
    if (tks_sysview_wants(TKS_SYSVIEW_PRINT))
        tks_log_text(level, text);
}

void SEGGER_SYSVIEW_Print(const char *text) {
    tks_sysview_say(TKS_INFO, text);
}

void SEGGER_SYSVIEW_Warn(const char *text) {
    tks_sysview_say(TKS_WARNING, text);
}

void SEGGER_SYSVIEW_Error(const char *text) {
    tks_sysview_say(TKS_ERROR, text);
}

#endif
