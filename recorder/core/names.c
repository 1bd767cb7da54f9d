/* Task and object names, kept outside the ring.
 *
 * Each core has two tables. The one in its share of the buffer is what readers see. The static one
 * fills that at every start. A core adds entries only to its own tables, claiming the room under
 * the lock and filling it outside; any core may free an entry, which takes a single store. */
#include "names.h"

#include <tickscope/payload.h>

typedef struct {
    uint32_t identity, handle;
    int32_t detail;
    const char *text;
} tks_name;

static struct {
    uint32_t words[TKS_NAME_BYTES / 4];
    uint32_t generations;
    uint32_t lost;
} tks_kept[TKS_CORES];

/* Tables 0 to TKS_CORES - 1 are the static ones. Once a recording has ended, its own must not
 * change, and is returned as having no room. */
TKS_PRIVATE_ tks_name_table tks_table(unsigned index) {
    if (index < TKS_CORES)
        return (tks_name_table){tks_kept[index].words, TKS_NAME_BYTES / 4};
    tks_stream *stream = tks_cores[index - TKS_CORES].stream;
    if (!stream || (stream->image.mode == TKS_ONE_SHOT && stream->image.lost))
        return (tks_name_table){NULL, 0};
    return tks_names_in(&stream->image);
}

TKS_INLINE_ uint32_t tks_handle_space(uint32_t identity) {
    uint32_t type = TKS_IDENTITY_TYPE(identity);
    return type <= TKS_TYPE_IDLE_TASK ? TKS_TYPE_TASK
           : type == TKS_TYPE_ISR     ? type
                                      : TKS_TYPE_RESOURCE;
}

TKS_PRIVATE_ volatile tks_name_entry *tks_find_name(tks_name_table table, const tks_name *name) {
    const uint32_t handle = name->handle;
    uint32_t *at = table.words;
    for (uint32_t left = table.size, words; left; left -= words, at += words) {
        volatile tks_name_entry *entry = (tks_name_entry *)at;
        words = entry->words;
        if (!words)
            break;
        /* The handle is tested first for speed, and again once it is known to be settled. */
        if (__builtin_expect(entry->handle == handle, 0) && entry->state == TKS_NAME_LIVE &&
            entry->handle == handle &&
            tks_handle_space(entry->identity) == tks_handle_space(name->identity))
            return entry;
    }
    return NULL;
}

/* The first entry from `at` on that is free, or else the table's end. It takes no lock. */
TKS_INLINE_ uint32_t tks_skip_names(tks_name_table table, uint32_t at) {
    for (uint32_t words; at < table.size; at += words) {
        volatile tks_name_entry *entry = (tks_name_entry *)(table.words + at);
        words = entry->words;
        if (!words || entry->state == TKS_NAME_FREE)
            break;
    }
    return at;
}

/* Takes the entry at `at` if it is free and large enough, or makes one there at the table's end. */
TKS_INLINE_ bool tks_claim_name(tks_name_table table, uint32_t at, uint32_t words) {
    volatile tks_name_entry *entry = (tks_name_entry *)(table.words + at);
    uint32_t key = tks_lock();
    bool claimed = entry->words ? entry->state == TKS_NAME_FREE && entry->words >= words
                                : at + words <= table.size;
    if (claimed) {
        entry->state = TKS_NAME_BUSY;
        if (!entry->words) {
            if (at + words < table.size)
                ((volatile tks_name_entry *)(table.words + at + words))->words = 0;
            tks_publish();
            entry->words = (uint16_t)words;
        }
    }
    tks_unlock(key);
    return claimed;
}

TKS_INLINE_ uint32_t tks_text_words_of(const tks_name *name) {
    uint32_t words = 0;
    while (!tks_text_word_is_last(tks_text_word(name->text, words++))) {
    }
    return words;
}

/* Few sizes, so that a freed entry suits the next name. */
TKS_INLINE_ uint32_t tks_entry_words(uint32_t text_words) {
    return (TKS_NAME_HEADER_WORDS + text_words + 3) & ~3U;
}

TKS_PRIVATE_ bool tks_add_name(tks_name_table table, const tks_name *name) {
    uint32_t text_words = tks_text_words_of(name), words = tks_entry_words(text_words);
    uint32_t at = 0;
    while ((at = tks_skip_names(table, at)) < table.size && !tks_claim_name(table, at, words)) {
        if (!tks_name_at(table, at))
            return false;
        at += tks_name_at(table, at)->words;
    }
    if (at >= table.size)
        return false;
    volatile tks_name_entry *entry = (tks_name_entry *)(table.words + at);
    entry->identity = name->identity;
    entry->handle = name->handle;
    entry->detail = name->detail;
    for (uint32_t i = 0; i < text_words; i++)
        table.words[at + TKS_NAME_HEADER_WORDS + i] = tks_text_word(name->text, i);
    tks_publish();
    entry->state = TKS_NAME_LIVE;
    TKS_CACHE_CLEAN(table.words + at, 4 * (words + 1));
    return true;
}

/* Returns false if a name was lost. An idle task is made last, and its time would count as load,
 * so it takes the place of the last name that is as long. */
TKS_PRIVATE_ bool tks_keep_name(tks_name_table table, const tks_name *name) {
    if (tks_add_name(table, name))
        return true;
    if (TKS_IDENTITY_TYPE(name->identity) != TKS_TYPE_IDLE_TASK)
        return false;
    volatile tks_name_entry *entry, *last = NULL;
    for (uint32_t at = 0; (entry = tks_name_at(table, at)); at += entry->words) {
        uint32_t type = TKS_IDENTITY_TYPE(entry->identity);
        if (entry->state == TKS_NAME_LIVE && type != TKS_TYPE_IDLE_TASK && type < TKS_TYPE_JOB &&
            entry->words >= tks_entry_words(tks_text_words_of(name)))
            last = entry;
    }
    if (last) {
        last->state = TKS_NAME_FREE;
        tks_add_name(table, name);
    }
    return false;
}

TKS_PRIVATE_ void tks_show_name(unsigned core, const tks_name *name) {
    tks_name_table table = tks_table(TKS_CORES + core);
    if (table.size && !tks_keep_name(table, name)) {
        tks_image *image = &tks_stream_of(core)->image;
        image->names_lost++;
        TKS_CACHE_CLEAN(image, sizeof *image);
    }
}

TKS_INLINE_ tks_name tks_name_of(const volatile tks_name_entry *entry) {
    return (tks_name){entry->identity, entry->handle, entry->detail, tks_name_text(entry)};
}

TKS_PRIVATE_ void tks_restore_names(void) {
    for (unsigned core = 0; core < TKS_CORES; core++) {
        volatile tks_name_entry *entry;
        tks_stream_of(core)->image.names_lost = tks_kept[core].lost;
        for (uint32_t at = 0; (entry = tks_name_at(tks_table(core), at)); at += entry->words) {
            tks_name name = tks_name_of(entry);
            if (entry->state == TKS_NAME_LIVE)
                tks_show_name(core, &name);
        }
    }
}

TKS_PRIVATE_ void tks_record_name(tks_kind kind, const tks_name *name) {
    TKS_PUT_(kind, name->identity, name->handle, name->detail, name->text);
}

/* Takes the handle's present name out of every table. A new name inherits the rest of the entry.
 * Otherwise its owner is gone, and a ring may have overwritten its creation, so it is repeated. */
TKS_INLINE_ void tks_retire_name(tks_kind kind, tks_name *name) {
    bool repeat = kind != TKS_KIND_NAME && tks_current.config.mode == TKS_RING;
    for (unsigned index = 0; index < 2 * TKS_CORES; index++) {
        volatile tks_name_entry *entry = tks_find_name(tks_table(index), name);
        if (!entry)
            continue;
        tks_name old = tks_name_of(entry);
        if (kind == TKS_KIND_NAME) {
            name->identity = old.identity;
            if (name->detail == TKS_NO_DETAIL)
                name->detail = old.detail;
        } else if (repeat) {
            tks_record_name(TKS_KIND_NAME, &old);
            repeat = false;
        }
        entry->state = TKS_NAME_FREE;
        TKS_CACHE_CLEAN((const void *)(uintptr_t)entry, 4);
    }
}

void tks_port_identify(tks_kind kind, tks_type type, uintptr_t handle, int32_t detail,
                       const char *text) {
    tks_name name = {type, (uint32_t)handle, detail, text};
    bool safe = tks_can_lock();
    uint32_t key = tks_lock();
    unsigned core = tks_core_number();
    if (kind == TKS_KIND_CREATE)
        name.identity = TKS_IDENTITY(type, ++tks_kept[core].generations * TKS_CORES + core);
    tks_unlock(key);

    if (safe) {
        tks_current.restore_names = tks_restore_names;
        tks_retire_name(kind, &name);
    }
    if (kind == TKS_KIND_DELETE) {
        TKS_PUT_(kind, (uint32_t)type, name.handle);
        return;
    }
    if (safe) {
        tks_kept[core].lost += !tks_keep_name(tks_table(core), &name);
        tks_show_name(core, &name);
    }
    tks_record_name(kind, &name);
}
