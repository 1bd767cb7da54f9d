#include "trace/args.h"

#include "base/text.h"

enum {
    SIZE_BYTES = sizeof(uint32_t),
    VALUE_BYTES = sizeof(int64_t)
};

void args_reset(GByteArray *scratch) {
    g_byte_array_set_size(scratch, SIZE_BYTES);
    memcpy(scratch->data, &scratch->len, SIZE_BYTES);
}

static void add(GByteArray *scratch, ArgType type, const char *key, const void *value,
                size_t size) {
    g_autofree char *mended = text_mend(key, -1);
    key = mended ? mended : key;
    size_t key_size = strlen(key) + 1;
    size_t start = scratch->len;
    g_byte_array_set_size(scratch, (guint)(start + 1 + key_size + size + (type == ARG_TEXT)));
    uint8_t *at = scratch->data + start;
    *at++ = (uint8_t)type;
    memcpy(at, key, key_size);
    memcpy(at + key_size, value, size);
    if (type == ARG_TEXT)
        at[key_size + size] = 0;
    memcpy(scratch->data, &scratch->len, SIZE_BYTES);
}

void args_add_integer(GByteArray *scratch, const char *key, ArgType type, int64_t value) {
    add(scratch, type, key, &value, sizeof value);
}

void args_add_real(GByteArray *scratch, const char *key, double real) {
    add(scratch, ARG_REAL, key, &real, sizeof real);
}

void args_add_text(GByteArray *scratch, const char *key, const char *text, gssize length) {
    g_autofree char *mended = text_mend(text, length);
    if (mended)
        add(scratch, ARG_TEXT, key, mended, strlen(mended));
    else
        add(scratch, ARG_TEXT, key, text, length < 0 ? strlen(text) : (size_t)length);
}

void args_add(GByteArray *scratch, const Arg *arg) {
    if (arg->type == ARG_TEXT)
        args_add_text(scratch, arg->key, arg->text, -1);
    else
        args_add_integer(scratch, arg->key, arg->type, arg->value);
}

void args_copy(GByteArray *scratch, const uint8_t *args) {
    if (args)
        g_byte_array_append(g_byte_array_set_size(scratch, 0), args, args_size(args));
    else
        args_reset(scratch);
}

bool args_find(const uint8_t *args, const char *key, Arg *arg) {
    for (ArgCursor at = args_first(args); args_next(&at, arg);)
        if (strcmp(arg->key, key) == 0)
            return true;
    return false;
}

/* The byte after the text's terminator, or null. ASCII is passed over a word at a time. */
static inline const uint8_t *skip_text(const uint8_t *at, const uint8_t *end) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    for (uint64_t word = 0, stops = 0; !stops && end - at >= (ptrdiff_t)sizeof word;) {
        memcpy(&word, at, sizeof word);
        word = GUINT64_FROM_LE(word);
        stops = ((word - ones) | word) & ones << 7;
        at += stops ? (size_t)__builtin_ctzll(stops) / 8 : sizeof word;
    }
    if (at < end && *at)
        g_utf8_validate_len((const char *)at, (gsize)(end - at), (const char **)&at);
    return at < end && !*at ? at + 1 : NULL;
}

bool args_valid(const uint8_t *args, size_t available) {
    if (available < SIZE_BYTES || args_size(args) < SIZE_BYTES || args_size(args) > available)
        return false;
    const uint8_t *end = args + args_size(args);
    const uint8_t *at = args + SIZE_BYTES;
    while (at && at < end) {
        uint8_t type = *at++;
        at = at < end && !*at ? at + 1 : skip_text(at, args + available);
        if (!at || type >= ARG_TYPES)
            return false;
        if (type == ARG_TEXT)
            at = skip_text(at, args + available);
        else
            at = end - at >= VALUE_BYTES ? at + VALUE_BYTES : NULL;
    }
    return at == end;
}

void arg_append_value(GString *text, const Arg *arg) {
    char *at = text_room(text, sizeof "0x" + TEXT_NUMBER_SIZE);
    switch (arg->type) {
    case ARG_INT:
        text_end_at(text, text_put_int(at, arg->value));
        break;
    case ARG_UINT:
        text_end_at(text, text_put_uint(at, (uint64_t)arg->value));
        break;
    case ARG_REAL:
        text_end_at(text, text_put_real(at, arg->real));
        break;
    case ARG_POINTER:
        text_end_at(text, text_put_hex(stpcpy(at, "0x"), (uint64_t)arg->value, false));
        break;
    case ARG_BOOL:
        text_end_at(text, stpcpy(at, arg->value ? "true" : "false"));
        break;
    default:
        text_append(text, arg->text, strlen(arg->text));
    }
}
