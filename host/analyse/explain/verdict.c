/* The opening sentence: what happened to the instance. */
#include "analyse/explain/story.h"

#include <string.h>

/* "it took 2 ms", and for one that did not end, how far it got. */
static const char *phrase_outcome(const Story *story) {
    const Instance *instance = story->instance;
    const char *time = phrase_time(story, instance_response(instance));
    const char *state = instance->begin == NOT_BEGUN ? "started" : "finished";
    switch (instance->fate) {
    case FATE_LOST:
        return phrase(story, "had not %s %s later, where the trace breaks off", state, time);
    case FATE_UNFINISHED:
        return phrase(story, "had still not %s %s later", state, time);
    case FATE_SKIPPED:
        return "was never run, as the one before it was still due";
    case FATE_NO_RELEASE:
        return phrase(story, "took at least %s (its release is not in the trace)", time);
    default:
        return phrase(story, "took %s", time);
    }
}

static const char *phrase_against_typical(const Story *story) {
    if (!story->account->has_typical)
        return "";
    if (!story->is_unusual && story->instance->fate == FATE_DONE &&
        story->total.ns >= story->total.typical_ns - story->total.typical_ns / UNUSUAL_DIVISOR)
        return ", about as long as a typical one";
    return phrase(story, "%s a typical one takes %s",
                  story->instance->fate <= FATE_CROSSED ? ", where" : ";",
                  phrase_time(story, instance_response(&story->account->typical)));
}

static const char *phrase_standing(const Story *story) {
    const Instance *instance = story->instance;
    const Contract *contract = &instance->contract;
    const char *name = story->topic->name;
    const char *deadline = phrase_time(story, contract->deadline);
    int64_t lateness = instance_response(instance) - contract->deadline;
    if (instance_is_miss(instance) && instance->fate <= FATE_CROSSED)
        return phrase(story, "%s missed its %s deadline by %s", name, deadline,
                      phrase_time(story, lateness));
    if (instance_is_miss(instance))
        return phrase(story, "%s missed its %s deadline", name, deadline);
    if (instance->fate > FATE_CROSSED)
        return NULL;
    if (contract->deadline)
        return phrase(story, "%s met its %s deadline with %s to spare", name, deadline,
                      phrase_time(story, -lateness));
    return NULL;
}

static const char *phrase_subject(const Story *story) {
    const Topic *topic = story->topic;
    const char *context = phrase_name(story, story->instance->context);
    const char *number = phrase(story, "%" G_GINT64_FORMAT, story->instance->number);
    const char *at = phrase_moment(story, story->instance->release);
    switch (topic->kind) {
    case TOPIC_FRAME:
        return phrase(story, "Frame %s%s%s, at %s,", number,
                      strcmp(topic->name, "frame") ? " of " : "",
                      strcmp(topic->name, "frame") ? topic->name : "", at);
    case TOPIC_FLOW:
    case TOPIC_ASYNC_SPAN:
        return phrase(story, "The %s %s with id %" G_GINT64_FORMAT ", which began at %s,",
                      topic->kind == TOPIC_FLOW ? "flow" : "span", topic->name,
                      story->instance->key, at);
    case TOPIC_SPAN:
        return phrase(story, "The span %s that began at %s%s%s", topic->name, at,
                      *context ? " in " : "", context);
    case TOPIC_INTERRUPT:
        return phrase(story, "The interrupt %s that was entered at %s", topic->name, at);
    case TOPIC_WAIT:
        return phrase(story, "The wait of %s for a core, from %s,", topic->name, at);
    default:
        return phrase(story, "Instance %s of %s, %s at %s,", number, topic->name,
                      story->instance->job ? "released" : "made ready", at);
    }
}

const char *story_verdict(const Story *story) {
    const Instance *instance = story->instance;
    const char *standing = phrase_standing(story);
    if (!standing)
        return phrase(story, "%s %s%s.", phrase_subject(story), phrase_outcome(story),
                      phrase_against_typical(story));
    return phrase(story, "%s: instance %" G_GINT64_FORMAT ", %s at %s, %s%s.", standing,
                  instance->number, instance->is_implied ? "due" : "released",
                  phrase_moment(story, instance->release), phrase_outcome(story),
                  phrase_against_typical(story));
}
