/* Numbers as text at the speed that exports need, and text made safe to show. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define TEXT_NUMBER_SIZE 40

/* Each writes at most TEXT_NUMBER_SIZE bytes, with no terminator, and returns their end. */
char *text_put_uint(char *at, uint64_t value);
char *text_put_int(char *at, int64_t value);
char *text_put_fixed(char *at, int64_t value, int decimals); /* 1500, 3 gives 1.500 */
char *text_put_real(char *at, double value);                 /* reads back to the same value */
/* As printf's %.*f, but null if there are over 9 decimals or 9 digits before them. */
char *text_put_rounded(char *at, double value, int decimals);
char *text_put_hex(char *at, uint64_t value, bool is_upper_case);

/* Where `size` more bytes can be written. Give the end of those used to text_end_at(). */
static inline char *text_room(GString *text, size_t size) {
    if (G_UNLIKELY(text->len + size >= text->allocated_len))
        g_string_set_size(text, text->len + size)->len -= size;
    return text->str + text->len;
}

static inline GString *text_end_at(GString *text, char *end) {
    *end = 0;
    text->len = (size_t)(end - text->str);
    return text;
}

/* As g_string_append_len(), which before GLib 2.76 takes several calls. */
static inline GString *text_append(GString *text, const char *bytes, size_t size) {
    return text_end_at(text, (char *)memcpy(text_room(text, size), bytes, size) + size);
}

/* Appends the text before `stop` or a zero byte, and returns where that is. For a few words, this
 * is quicker than to search and then copy. */
static inline const char *text_append_until(GString *text, const char *from, char stop) {
    for (;;) {
        char *at = text_room(text, TEXT_NUMBER_SIZE), *end = at + TEXT_NUMBER_SIZE;
        while (at < end && *from && *from != stop)
            *at++ = *from++;
        text_end_at(text, at);
        if (at < end)
            return from;
    }
}

/* Null if the bytes are UTF-8 with no zero byte; else a copy that is. The caller frees it. */
char *text_mend(const char *text, gssize length);

/* Whether the name fits the pattern, in which * and ? match. The pattern may hold any bytes. */
bool text_matches(const char *pattern, const char *name);
/* Null ends the patterns, and stands for none. */
bool text_matches_any(char *const *patterns, const char *name);

/* Whether it is all ASCII that shows, and so needs no escaping. */
bool text_is_plain(const char *text, size_t size);
/* Appends UTF-8 text with its control characters spelt out, so that a terminal only shows it. */
void text_append_printable(GString *line, const char *text);

/* The terminal columns that printable text takes. */
size_t text_width(const char *text);
/* Shortens printable text to `width` columns, with an ellipsis in the middle. */
void text_shorten(GString *text, size_t width);

#endif
