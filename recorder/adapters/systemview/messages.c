/* SystemView's printf family. Strings are put into the format here, and numbers go as they are. As
 * in SystemView, a number is a 32-bit integer. */
#ifdef TKS_SYSTEMVIEW
#include "systemview.h"

#define TKS_SYSVIEW_ARGUMENTS 16

typedef struct {
    U8 *text;
    uint32_t size;
    U32 numbers[TKS_SYSVIEW_ARGUMENTS];
    uint32_t count;
} tks_sysview_message;

TKS_INLINE_ void tks_sysview_append(tks_sysview_message *message, char letter) {
    if (message->size < TKS_SYSVIEW_TEXT)
        message->text[message->size++] = (U8)letter;
}

TKS_INLINE_ void tks_sysview_insert(tks_sysview_message *message, const char *text) {
    for (; text && *text; text++) {
        if (*text == '%')
            tks_sysview_append(message, '%');
        tks_sysview_append(message, *text);
    }
}

/* Takes the conversion at `percent`, and returns what follows it. */
TKS_INLINE_ const char *tks_sysview_convert(tks_sysview_message *message, const char *percent,
                                            va_list *arguments) {
    const char *letter = percent + 1;
    while (*letter && *letter != '%' && (*letter < 'A' || *letter == 'l' || *letter == 'h'))
        letter++;
    if (!*letter)
        return letter;
    if (*letter == 's') {
        tks_sysview_insert(message, va_arg(*arguments, const char *));
        return letter + 1;
    }
    while (percent <= letter)
        tks_sysview_append(message, *percent++);
    U32 number = *letter == '%' ? 0 : va_arg(*arguments, unsigned);
    if (*letter != '%' && message->count < TKS_SYSVIEW_ARGUMENTS)
        message->numbers[message->count++] = number;
    return percent;
}

TKS_PRIVATE_ void tks_sysview_print(const char *format, U32 options, va_list *arguments) {
    _Alignas(4) U8 packet[SEGGER_SYSVIEW_INFO_SIZE + TKS_SYSVIEW_TEXT + 3 +
                          TKS_SYSVIEW_ARGUMENTS * SEGGER_SYSVIEW_QUANTA_U32];
    U8 *payload = SEGGER_SYSVIEW_PREPARE_PACKET(packet);
    tks_sysview_message message;
    message.text = payload + 1;
    message.size = message.count = 0;
    while (*format) {
        if (*format == '%')
            format = tks_sysview_convert(&message, format, arguments);
        else
            tks_sysview_append(&message, *format++);
    }
    if (!message.count) /* with no numbers at all, the text would not be read as a format */
        message.numbers[message.count++] = 0;
    payload[0] = (U8)message.size;
    U8 *end = message.text + message.size;
    *end++ = options & 0x7F;
    *end++ = (U8)message.count;
    for (uint32_t i = 0; i < message.count; i++)
        end = SEGGER_SYSVIEW_EncodeU32(end, message.numbers[i]);
    SEGGER_SYSVIEW_SendPacket(packet, end, TKS_SYSVIEW_PRINT);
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
