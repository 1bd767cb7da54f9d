/* What application code records: spans, instants, counters, logs and flows.
 *
 * A name is a string literal. A value is an integer of up to 64 bits, a float, a double, a pointer,
 * or a `char *`, whose text is copied. A call takes up to ten. */
#ifndef TICKSCOPE_EVENTS_H
#define TICKSCOPE_EVENTS_H

#include "conversions.h"
#include "record.h"
#include "stopwatch.h"

#define TKS_LABELLED_(name, ...) name TKS_LABELS_MARK #__VA_ARGS__

/* Spans nest, and belong to the task, thread or interrupt that began them. */
#define TKS_BEGIN(name) TKS_BEGIN_(TKS_KIND_BEGIN, name)
#define TKS_END()           \
    do {                    \
        TKS_WATCH_END_();   \
        TKS_KEEP_END_();    \
        if (TKS_ON_())      \
            tks_port_end(); \
    } while (0)

/* A span that ends with the enclosing block. */
#define TKS_SCOPE(name) TKS_SCOPE_(TKS_KIND_BEGIN, name)
/* One that TKS_MIN_WEIGHT, or a stopwatch's own minimum, may leave out. */
#define TKS_SCOPE_WEIGHTED(name, weight) \
    TKS_SCOPE_IF_((weight) + 1 > TKS_MIN_WEIGHT, weight, TKS_KIND_BEGIN, name)

/* A moment in the running context, or one that concerns the whole system. */
#define TKS_INSTANT(name) TKS_SITE_(TKS_KIND_INSTANT, name)
#define TKS_GLOBAL_INSTANT(name) TKS_SITE_(TKS_KIND_GLOBAL_INSTANT, name)

/* An integer or floating-point value, which holds until the next. */
#define TKS_COUNTER(name, value) TKS_SITE_(TKS_KIND_COUNTER, name, value)

/* With values, each labelled by its source text: TKS_INSTANT_WITH("sample", channel, volts). */
#define TKS_BEGIN_WITH(name, ...) \
    TKS_BEGIN_(TKS_KIND_BEGIN, TKS_LABELLED_(name, __VA_ARGS__), __VA_ARGS__)
#define TKS_SCOPE_WITH(name, ...) \
    TKS_SCOPE_(TKS_KIND_BEGIN, TKS_LABELLED_(name, __VA_ARGS__), __VA_ARGS__)
#define TKS_INSTANT_WITH(name, ...) \
    TKS_SITE_(TKS_KIND_INSTANT, TKS_LABELLED_(name, __VA_ARGS__), __VA_ARGS__)

/* With a name made at run time. It is copied into every record. */
#define TKS_BEGIN_NAMED(text) \
    TKS_BEGIN_(TKS_KIND_BEGIN + TKS_NAMED_AT_RUN_TIME, "", tks_text_(text))
#define TKS_SCOPE_NAMED(text) \
    TKS_SCOPE_(TKS_KIND_BEGIN + TKS_NAMED_AT_RUN_TIME, "", tks_text_(text))
#define TKS_INSTANT_NAMED(text) \
    TKS_SITE_(TKS_KIND_INSTANT + TKS_NAMED_AT_RUN_TIME, "", tks_text_(text))
#define TKS_COUNTER_NAMED(text, value) \
    TKS_SITE_(TKS_KIND_COUNTER + TKS_NAMED_AT_RUN_TIME, "", tks_text_(text), value)

/* A span that may overlap others and end in another context. The name and the id, an integer or a
 * pointer, pair the two ends. */
#define TKS_ASYNC_BEGIN(name, id) TKS_SITE_(TKS_KIND_ASYNC_BEGIN, name, (uintptr_t)(id))
#define TKS_ASYNC_END(name, id) TKS_SITE_(TKS_KIND_ASYNC_END, name, (uintptr_t)(id))

/* One item of work on its way through contexts, paired in the same way. */
#define TKS_FLOW_BEGIN(name, id) TKS_SITE_(TKS_KIND_FLOW_BEGIN, name, (uintptr_t)(id))
#define TKS_FLOW_STEP(name, id) TKS_SITE_(TKS_KIND_FLOW_STEP, name, (uintptr_t)(id))
#define TKS_FLOW_END(name, id) TKS_SITE_(TKS_KIND_FLOW_END, name, (uintptr_t)(id))

/* Checked like printf and formatted on the host. */
#define TKS_LOG(...) TKS_LOG_(TKS_KIND_LOG_INFO, __VA_ARGS__)
#define TKS_LOG_WARNING(...) TKS_LOG_(TKS_KIND_LOG_WARNING, __VA_ARGS__)
#define TKS_LOG_ERROR(...) TKS_LOG_(TKS_KIND_LOG_ERROR, __VA_ARGS__)

typedef enum {
    TKS_INFO = TKS_KIND_LOG_INFO,
    TKS_WARNING = TKS_KIND_LOG_WARNING,
    TKS_ERROR = TKS_KIND_LOG_ERROR
} tks_log_level;

/* Logs text that the caller has formatted. */
TKS_INLINE_ void tks_log_text(tks_log_level level, const char *text) {
    TKS_PUT_((uint32_t)level, text);
}

/* Never called, so it has no definition. */
TKS_EXTERN_ int tks_check_format_(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define TKS_LOG_(kind, ...)                                                      \
    do {                                                                         \
        TKS_READ_FORMAT_(__VA_ARGS__);                                           \
        (void)(0 && tks_check_format_(__VA_ARGS__));                             \
        if (TKS_ON_())                                                           \
            TKS_PUT_TYPED_SITE_(kind, TKS_LOG_TYPES_(__VA_ARGS__), __VA_ARGS__); \
    } while (0)

TKS_INLINE_ const char *tks_text_(const char *text) {
    return text;
}

TKS_INLINE_ void tks_end_scope_(const int *begun) {
    if (*begun)
        tks_port_end();
}

/* For the history of frames.h. */
TKS_API_(void tks_history_enter_(const char *name, uint32_t colour), (void)name; (void)colour)
TKS_API_(void tks_history_leave_(void), )

TKS_INLINE_ void tks_end_zone_(const bool *is_kept) {
    if (*is_kept)
        tks_history_leave_();
}

#if TKS_HISTORY_SPANS && TKS_ENABLED
#define TKS_KEEP_BEGIN_(name) (TKS_CATEGORY_BUILT_ ? tks_history_enter_(name, 0) : (void)0)
#define TKS_KEEP_END_() (TKS_CATEGORY_BUILT_ ? tks_history_leave_() : (void)0)
#define TKS_AND_KEEP_SCOPE_(is_built, name)                                                        \
    ;                                                                                              \
    const bool TKS_JOIN_(tks_zone_, __COUNTER__) __attribute__((cleanup(tks_end_zone_), unused)) = \
        TKS_CATEGORY_BUILT_ && (is_built) && (tks_history_enter_(name, 0), true)
#else
#define TKS_KEEP_BEGIN_(name) (void)0
#define TKS_KEEP_END_() (void)0
#define TKS_AND_KEEP_SCOPE_(is_built, name)
#endif

#define TKS_BEGIN_(kind, ...)                         \
    do {                                              \
        TKS_SITE_(kind, __VA_ARGS__);                 \
        TKS_KEEP_BEGIN_(TKS_FIRST_(__VA_ARGS__, ~));  \
        TKS_WATCH_BEGIN_(TKS_FIRST_(__VA_ARGS__, ~)); \
    } while (0)

/* The scope remembers whether it began, in case its category is switched meanwhile. */
#define TKS_SCOPE_(...) TKS_SCOPE_IF_(1, TKS_UNWEIGHTED_, __VA_ARGS__)
#if TKS_ENABLED
#define TKS_SCOPE_IF_(is_built, weight, kind, ...)                                 \
    TKS_SCOPE_AS_(TKS_JOIN_(tks_scope_, __COUNTER__), is_built, kind, __VA_ARGS__) \
    TKS_AND_KEEP_SCOPE_(is_built, TKS_FIRST_(__VA_ARGS__, ~))                      \
    TKS_AND_WATCH_SCOPE_(is_built, TKS_FIRST_(__VA_ARGS__, ~), weight)
#define TKS_SCOPE_AS_(begun, is_built, ...)                                                     \
    const int begun __attribute__((cleanup(tks_end_scope_), unused)) = (is_built) && TKS_ON_(); \
    do {                                                                                        \
        if (begun)                                                                              \
            TKS_PUT_SITE_(__VA_ARGS__);                                                         \
    } while (0)
#else
#define TKS_SCOPE_IF_(is_built, weight, ...) TKS_SITE_(__VA_ARGS__)
#endif

#endif
