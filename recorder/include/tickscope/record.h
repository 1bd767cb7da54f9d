/* The two ways to write a record, on which every feature is built: from a site, or by kind alone.
 * The compiler picks the cheapest primitive for the arguments' types. */
#ifndef TICKSCOPE_RECORD_H
#define TICKSCOPE_RECORD_H

#include "port.h"

TKS_INLINE_ void tks_put_(uint32_t id, uint32_t types, const uint32_t *words, const uint32_t *end) {
    if (TKS_HAS_TEXT_(types))
        tks_port_put_text(id, types, words);
    else if (end == words + 1)
        tks_port_put1(id, words[0]);
    else if (end == words + 2)
        tks_port_put2(id, words[0], words[1]);
    else
        tks_port_put_words(id, words, (uint32_t)(end - words));
}

#define TKS_PUT_BARE_(id, ...) tks_port_put0(id)
#define TKS_PUT_ARGS_(id, types, ...)                          \
    do {                                                       \
        uint32_t tks_words_[2 * TKS_COUNT_(__VA_ARGS__)];      \
        uint32_t *tks_end_ = tks_words_;                       \
        TKS_EACH_(TKS_PACK_, __VA_ARGS__)                      \
        tks_put_(id, (uint32_t)(types), tks_words_, tks_end_); \
    } while (0)
#define TKS_PUTTER_(...) \
    TKS_PICK_(TKS_JOIN_(TKS_ZERO_, TKS_COUNT_(__VA_ARGS__)), TKS_PUT_BARE_, TKS_PUT_ARGS_)

/* TKS_PUT_(kind, values...): a record with no site. The values' C types must be those that
 * format.h gives for the kind. */
#define TKS_PUT_(...) \
    TKS_PUTTER_(__VA_ARGS__)(TKS_FIRST_(__VA_ARGS__, ~), TKS_TYPES_(__VA_ARGS__), __VA_ARGS__)

#define TKS_ON_() (TKS_CATEGORY_BUILT_ && TKS_PORT_ON())

#define TKS_PUT_SITE_(kind, ...) TKS_PUT_TYPED_SITE_(kind, TKS_TYPES_(__VA_ARGS__), __VA_ARGS__)
#define TKS_PUT_TYPED_SITE_(kind, types, ...)                            \
    do {                                                                 \
        uint32_t tks_id_;                                                \
        TKS_PORT_SITE(tks_id_, kind, TKS_FIRST_(__VA_ARGS__, ~), types); \
        TKS_PUTTER_(__VA_ARGS__)(tks_id_, types, __VA_ARGS__);           \
    } while (0)

/* TKS_SITE_(kind, name, values...): a site and its record, if its category is on. */
#define TKS_SITE_(kind, ...)                  \
    do {                                      \
        if (TKS_ON_())                        \
            TKS_PUT_SITE_(kind, __VA_ARGS__); \
    } while (0)

#endif
