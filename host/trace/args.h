/* An event's typed arguments, as one self-contained run of bytes with no alignment:
 * a 32-bit size that includes itself, then for each argument a type byte, a key that ends in a
 * zero byte, and either 8 bytes of value or text that ends in a zero byte. All text is UTF-8. */
#ifndef TRACE_ARGS_H
#define TRACE_ARGS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Stored in .tks files: append, never renumber. */
typedef enum {
    ARG_INT,
    ARG_UINT,
    ARG_REAL,
    ARG_POINTER,
    ARG_BOOL,
    ARG_TEXT,
    ARG_TYPES
} ArgType;

typedef struct {
    ArgType type;
    const char *key; /* "" for the arguments of a log */
    union {
        int64_t value;
        double real;
        const char *text;
    };
} Arg;

/* Building. The array is scratch that the caller reuses; batch_keep_args() stores the result. */
void args_reset(GByteArray *scratch);
void args_add_integer(GByteArray *scratch, const char *key, ArgType type, int64_t value);
void args_add_real(GByteArray *scratch, const char *key, double real);
/* The text may hold any bytes. A negative length means that it ends in a zero byte. */
void args_add_text(GByteArray *scratch, const char *key, const char *text, gssize length);
void args_add(GByteArray *scratch, const Arg *arg);
/* Starts from these arguments, which may be null, in place of none. */
void args_copy(GByteArray *scratch, const uint8_t *args);

/* Reading: for (ArgCursor at = args_first(event->args); args_next(&at, &arg);) */
typedef struct {
    const uint8_t *next, *end;
} ArgCursor;

static inline uint32_t args_size(const uint8_t *args) {
    uint32_t size = 0;
    if (args)
        memcpy(&size, args, sizeof size);
    return size;
}

static inline ArgCursor args_first(const uint8_t *args) {
    return args ? (ArgCursor){args + sizeof(uint32_t), args + args_size(args)} : (ArgCursor){0};
}

static inline bool args_next(ArgCursor *cursor, Arg *arg) {
    if (!cursor->next || cursor->next == cursor->end)
        return false;
    *arg = (Arg){.type = *cursor->next, .key = (const char *)cursor->next + 1};
    const char *value = arg->key + (*arg->key ? strlen(arg->key) : 0) + 1;
    if (arg->type == ARG_TEXT)
        arg->text = value;
    else
        memcpy(&arg->value, value, sizeof arg->value);
    cursor->next =
        (const uint8_t *)value + (arg->type == ARG_TEXT ? strlen(value) + 1 : sizeof arg->value);
    return true;
}

bool args_find(const uint8_t *args, const char *key, Arg *arg);

/* Whether bytes from a file are well-formed arguments of at most `available` bytes. */
bool args_valid(const uint8_t *args, size_t available);

/* Appends the value as a person would write it; text is not quoted or escaped. */
void arg_append_value(GString *text, const Arg *arg);

#endif
