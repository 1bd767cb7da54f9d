/* Commands from the host. They are lines of text, so they can be typed, and can share a console. */
#include "drain.h"

#define TKS_LONGEST_COMMAND 72

/* What follows `start` in the text, or null if the text starts otherwise. */
TKS_PRIVATE_ const char *tks_text_after(const char *text, const char *start) {
    while (*start && *text == *start)
        text++, start++;
    return *start ? NULL : text;
}

TKS_PRIVATE_ bool tks_is_word(const char *text, const char *word) {
    const char *rest = tks_text_after(text, word);
    return rest && !*rest;
}

TKS_INLINE_ void tks_obey(const char *command) {
    if (*command == '+' || *command == '-')
        tks_set_category(command + 1, *command == '+');
    else if (tks_is_word(command, "stop"))
        tks_stop();
    else if (tks_is_word(command, "describe"))
        tks_drain_describe();
    else if (tks_is_word(command, "rearm") ||
             (tks_is_word(command, "start") && !tks_recording(&tks_cores[0])))
        tks_rearm();
}

void tks_receive(const void *bytes, size_t size) {
    static char line[TKS_LONGEST_COMMAND];
    static size_t length;
    for (const char *at = bytes; at < (const char *)bytes + size; at++) {
        if (*at != '\n' && *at != '\r') {
            if (length < sizeof line)
                line[length++] = *at;
            continue;
        }
        line[length < sizeof line ? length : 0] = '\0';
        length = 0;
        const char *command = tks_text_after(line, "tks ");
        if (command)
            tks_obey(command);
    }
}
