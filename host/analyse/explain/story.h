/* An account on its way to being words. Shared by the files that write them. */
#ifndef ANALYSE_EXPLAIN_STORY_H
#define ANALYSE_EXPLAIN_STORY_H

#include "analyse/explain/explain.h"
#include "base/units.h"

/* An instance is unusual if it is slower than a typical one by this share. */
#define UNUSUAL_DIVISOR 20

typedef struct {
    const Catalog *catalog;
    const Topic *topic;
    const Account *account;
    const Instance *instance;
    GStringChunk *phrases;
    GArray *order;   /* uint32_t: the parts as a tree, each before its children, by weight */
    bool is_unusual; /* clearly slower than a typical instance */
    Part total;
} Story;

/* What ranks a part: its growth, or where the instance is not unusual, its size. */
static inline int64_t story_weight(const Story *story, const Part *part) {
    return story->is_unusual ? part->ns - part->typical_ns : part->ns;
}

static inline const Part *story_part(const Story *story, guint position) {
    return account_part(story->account, g_array_index(story->order, uint32_t, position));
}

/* phrases.c. The texts last as long as the story. */
Story story_open(const Catalog *catalog, const Topic *topic, const Account *account);
void story_close(Story *story);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Story, story_close)

const char *phrase(const Story *story, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *phrase_time(const Story *story, int64_t ns);
const char *phrase_moment(const Story *story, int64_t time);
const char *phrase_name(const Story *story, Id context);
const char *phrase_context(const Story *story, Id context, int32_t priority); /* "a (priority 2)" */
const char *phrase_object(const Story *story, Id object);                     /* "mutex bus" */
const char *phrase_source(const Story *story, Id label);                      /* "a.c:12", or "" */
const char *phrase_span(const Story *story, Id label);         /* "filter (a.c:12)" */
const char *phrase_part(const Story *story, const Part *part); /* its row in the table */
/* The child with the most time, or null. */
const Part *story_largest_child(const Story *story, const Part *part);
bool story_has_own_spans(const Story *story);
bool story_is_lock(const Story *story, const Part *blocking);
/* Whoever releases one last may not have held it throughout the wait. */
bool story_is_read_write_lock(const Story *story, const Part *blocking);
bool story_is_join(const Story *story, const Part *blocking);
/* False unless both are known. */
bool story_is_less_urgent(const Story *story, int32_t priority, int32_t than);

/* verdict.c: what happened, in one sentence. */
const char *story_verdict(const Story *story);

/* causes.c: why. */
typedef struct {
    const char *kind; /* "priority_inversion" and so on */
    const char *text;
    const char *advice; /* or null */
} Cause;

#define CAUSE_LIMIT 3
/* The weightiest first. Returns how many. */
size_t story_causes(const Story *story, Cause causes[CAUSE_LIMIT]);

/* timeline.c */
void story_add_timeline(const Story *story, Document *document);

#endif
