/* Copies sites into the arena. Equal sites get one id, so loading a library again, or running a
 * program again, takes no more room. A category is a site too, and its number picks its switch. */
#include "session.h"

#define TEXTS 3
#define NO_SITE UINT32_MAX

typedef struct {
    tks_arena_site site;
    const char *texts[TEXTS];
    size_t lengths[TEXTS];
    uint32_t hash;
} wanted_site;

static wanted_site describe(uint32_t line_and_kind, uint32_t types, const char *name,
                            const char *file, const char *category) {
    wanted_site wanted = {{line_and_kind, types, 0}, {name, file, category}, {0}, line_and_kind};
    for (int i = 0; i < TEXTS; i++) {
        wanted.lengths[i] = strnlen(wanted.texts[i], TKS_SITE_TEXT_BYTES);
        wanted.site.text_bytes += (uint32_t)wanted.lengths[i] + 1;
        for (size_t at = 0; at < wanted.lengths[i]; at++)
            wanted.hash = (wanted.hash ^ (uint8_t)wanted.texts[i][at]) * 16777619U;
    }
    return wanted;
}

static bool matches(const tks_plan *plan, uint32_t number, const wanted_site *wanted) {
    const uint8_t *entry = plan->base + tks_plan_words(plan, plan->directory_at)[number];
    if (memcmp(entry, &wanted->site, sizeof wanted->site) != 0)
        return false;
    entry += sizeof wanted->site;
    for (int i = 0; i < TEXTS; entry += wanted->lengths[i++] + 1)
        if (memcmp(entry, wanted->texts[i], wanted->lengths[i]) != 0 || entry[wanted->lengths[i]])
            return false;
    return true;
}

static uint32_t add(const tks_plan *plan, const wanted_site *wanted) {
    tks_arena *arena = tks_plan_header(plan);
    uint64_t size = sizeof wanted->site + wanted->site.text_bytes;
    uint64_t offset = plan->texts_at + TKS_ADD(arena->site_bytes, size);
    uint32_t number = offset + size <= plan->slots_at ? TKS_ADD(arena->sites_begun, 1) : NO_SITE;
    if (number >= plan->sites) {
        TKS_STORE(arena->has_lost_sites, 1);
        return NO_SITE;
    }
    uint8_t *entry = plan->base + offset;
    memcpy(entry, &wanted->site, sizeof wanted->site);
    entry += sizeof wanted->site;
    for (int i = 0; i < TEXTS; entry += wanted->lengths[i++] + 1)
        memcpy(entry, wanted->texts[i], wanted->lengths[i]);
    TKS_STORE(tks_plan_words(plan, plan->directory_at)[number], (uint32_t)offset);
    TKS_ADD(arena->sites_done, 1);
    return number;
}

static uint32_t find_or_add(const tks_plan *plan, const wanted_site *wanted) {
    uint32_t *table = tks_plan_words(plan, plan->hash_at);
    uint32_t added = NO_SITE;
    for (uint32_t at = wanted->hash;; at++) {
        uint32_t *place = &table[at % (2 * plan->sites)];
        uint32_t there = TKS_LOAD(*place);
        if (!there) {
            added = added == NO_SITE ? add(plan, wanted) : added;
            if (added == NO_SITE || TKS_SWAP_IF(*place, &there, added + 1))
                return added;
        }
        if (matches(plan, there - 1, wanted))
            return there - 1;
    }
}

static uint32_t number_of(wanted_site wanted) {
    const tks_session *session = tks_session_get();
    if (!session->arena)
        return NO_SITE;
    tks_shelter shelter = tks_shelter_enter();
    uint32_t number = find_or_add(&session->plan, &wanted);
    tks_shelter_leave(&shelter);
    return number;
}

uint32_t tks_find_site_(uint32_t *cache, uint32_t line_and_kind, uint32_t types, const char *name,
                        const char *file, const char *category) {
    uint32_t number = number_of(describe(line_and_kind, types, name, file, category));
    /* The reader takes an id that it does not know for a loss, and so keeps the spans straight. */
    uint32_t id = TKS_ID_SITE + (number == NO_SITE ? tks_session_get()->plan.sites : number);
    TKS_STORE(*cache, id);
    return id;
}

static uint8_t *find_switch(const char *name) {
    uint32_t number = number_of(describe(TKS_KIND_CATEGORY, 0, "", "", name));
    return number == NO_SITE ? NULL : &tks_session_get()->muted[number];
}

const uint8_t *tks_find_category_(const uint8_t **cache, const char *name) {
    static const uint8_t never_muted = 0;
    const uint8_t *muted = find_switch(name);
    muted = muted ? muted : &never_muted;
    TKS_STORE(*cache, muted);
    return muted;
}

/* Any name is taken, since a library that uses it may be loaded later. */
bool tks_set_category(const char *name, bool on) {
    uint8_t *muted = find_switch(name);
    if (muted && __atomic_exchange_n(muted, !on, __ATOMIC_RELAXED) == on)
        TKS_PUT_(TKS_KIND_CATEGORY, (uint32_t)on, name);
    return true;
}
