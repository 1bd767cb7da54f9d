#include "read/text_input.h"

#include "base/error.h"

#include <math.h>

enum {
    SMALL_FILE_LIMIT = 16 << 20
};

static bool starts_with(const uint8_t *bytes, size_t size, const char *mark) {
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

GBytes *text_of_bytes(const uint8_t *bytes, size_t size, GError **error) {
    if (starts_with(bytes, size, "\xFF\xFE") || starts_with(bytes, size, "\xFE\xFF")) {
        gsize used = 0;
        char *text =
            g_convert((const char *)bytes, (gssize)size, "UTF-8", "UTF-16", &used, &size, error);
        if (!text)
            g_prefix_error(error, "byte %zu: bad UTF-16: ", used);
        return text ? g_bytes_new_take(text, size) : NULL;
    }
    size_t mark = starts_with(bytes, size, "\xEF\xBB\xBF") ? 3 : 0;
    return g_bytes_new_static(bytes + mark, size - mark);
}

GBytes *text_of_input(Input *input, GError **error) {
    const uint8_t *bytes = input->size ? input_map(input, error) : (const uint8_t *)"";
    return bytes ? text_of_bytes(bytes, input->size, error) : NULL;
}

char *text_of_file(const char *path, GError **error) {
    g_autoptr(Input) input = input_open(path, error);
    if (input && input->size > SMALL_FILE_LIMIT) {
        error_set(error, "%s is too large for a list of names: the limit is %d MiB", path,
                  SMALL_FILE_LIMIT >> 20);
        return NULL;
    }
    g_autoptr(GBytes) text = input ? text_of_input(input, error) : NULL;
    if (!text)
        return NULL;
    size_t size = g_bytes_get_size(text);
    return g_utf8_make_valid(size ? g_bytes_get_data(text, NULL) : "", (gssize)size);
}

Text text_take_word(Text *text) {
    Text word = text_trim(*text);
    size_t size = 0;
    while (size < word.size && (uint8_t)word.text[size] > ' ')
        size++;
    *text = text_trim(text_after(word, size));
    return (Text){word.text, size};
}

bool text_to_real(Text text, double *real) {
    char copy[G_ASCII_DTOSTR_BUF_SIZE + 1] = {0};
    if (!text.size || text.size >= sizeof copy)
        return false;
    memcpy(copy, text.text, text.size);
    char *end = NULL;
    *real = g_ascii_strtod(g_strdelimit(copy, ",", '.'), &end);
    return end == copy + text.size && isfinite(*real);
}
