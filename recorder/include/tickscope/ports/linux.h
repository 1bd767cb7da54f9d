/* The Linux back end. With nobody recording, a probe is one load and a branch. Otherwise it calls
 * libtickscope, which writes to memory that it shares with the reader: see arena.h. */
#ifndef TICKSCOPE_PORTS_LINUX_H
#define TICKSCOPE_PORTS_LINUX_H

#include "../category.h"
#include "../format.h"
#include "../overlap.h"

/* 0 until the library has looked for a reader, so that probes work before any constructor. */
TKS_EXTERN_ uint8_t tks_is_off_;

/* Each keeps its answer at `cache`. A site is copied out, so it outlives its shared object. */
TKS_EXTERN_ TKS_UNTRACED_ __attribute__((cold)) uint32_t
tks_find_site_(uint32_t *cache, uint32_t line_and_kind, uint32_t types, const char *name,
               const char *file, const char *category);
TKS_EXTERN_ TKS_UNTRACED_ __attribute__((cold)) const uint8_t *
tks_find_category_(const uint8_t **cache, const char *name);

TKS_EXTERN_ TKS_UNTRACED_ void tks_put0_(uint32_t id);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put1_(uint32_t id, uint32_t a);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put2_(uint32_t id, uint32_t a, uint32_t b);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put_words_(uint32_t id, const uint32_t *words, uint32_t count);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put_text_(uint32_t id, uint32_t types, const uint32_t *packed);
TKS_EXTERN_ TKS_UNTRACED_ void tks_port_identify(tks_kind kind, tks_type type, uintptr_t handle,
                                                 int32_t detail, const char *name);

/* It is settled before main, so a plain load will do, and the compiler can join two tests. */
#define TKS_IS_RECORDING_() __builtin_expect(!tks_is_off_, 0)
#define TKS_IF_RECORDING_(call) (TKS_IS_RECORDING_() ? (call) : (void)0)
#define tks_port_end() tks_port_put0(TKS_KIND_END)
#define tks_port_put0(id) TKS_IF_RECORDING_(tks_put0_(id))
#define tks_port_put1(id, a) TKS_IF_RECORDING_(tks_put1_(id, a))
#define tks_port_put2(id, a, b) TKS_IF_RECORDING_(tks_put2_(id, a, b))
#define tks_port_put_words(id, words, count) TKS_IF_RECORDING_(tks_put_words_(id, words, count))
#define tks_port_put_text(id, types, packed) TKS_IF_RECORDING_(tks_put_text_(id, types, packed))
#define tks_port_running(task) ((void)(task))

#define TKS_PORT_SITE(id, kind, name, types)                                                   \
    do {                                                                                       \
        static uint32_t tks_site_;                                                             \
        (id) = __atomic_load_n(&tks_site_, __ATOMIC_ACQUIRE);                                  \
        if (__builtin_expect(!(id), 0))                                                        \
            (id) = tks_find_site_(&tks_site_, __LINE__ << 8 | (kind), (uint32_t)(types), name, \
                                  __FILE__, TKS_CATEGORY_NAME_);                               \
    } while (0)

#define TKS_CATEGORY_IS_ON_()                                                        \
    __extension__({                                                                  \
        static const uint8_t *tks_cache_;                                            \
        const uint8_t *tks_muted_ = __atomic_load_n(&tks_cache_, __ATOMIC_ACQUIRE);  \
        if (__builtin_expect(!tks_muted_, 0))                                        \
            tks_muted_ = tks_find_category_(&tks_cache_, TKS_STRING_(TKS_CATEGORY)); \
        !__atomic_load_n(tks_muted_, __ATOMIC_RELAXED);                              \
    })
#define TKS_NO_CATEGORY_() 1
#define TKS_PORT_ON() \
    (TKS_IS_RECORDING_() && TKS_IF_CATEGORY_(TKS_CATEGORY_IS_ON_, TKS_NO_CATEGORY_)())

#endif
