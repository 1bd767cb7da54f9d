/* The frames that say what the target is, and name its tasks, objects and sites. */
#include "frame.h"
#include "names.h"

/* A frame takes no further entry once it is this long, so that it holds up records only briefly. */
#define TKS_LIST_FRAME_BYTES 160

/* Longer texts are cut, so that any one entry fits a frame. A path keeps its end. */
#define TKS_LONGEST_SITE_NAME 400
#define TKS_LONGEST_PATH 100
#define TKS_LONGEST_CATEGORY 60
#define TKS_ENTRY_NUMBERS_BYTES 20

TKS_PRIVATE_ uint32_t tks_text_length(const volatile char *text, uint32_t most) {
    uint32_t length = 0;
    while (length < most && text[length])
        length++;
    return length;
}

TKS_PRIVATE_ uint8_t *tks_frame_text(uint8_t *out, const volatile char *text, uint32_t most) {
    for (char letter; most > 0 && (letter = *text++); most--)
        *out++ = (uint8_t)letter;
    *out = 0;
    return out + 1;
}

TKS_PRIVATE_ uint8_t *tks_frame_entry(uint8_t *out, uint32_t a, uint32_t b, uint32_t c) {
    *out = 1;
    return tks_frame_number(tks_frame_number(tks_frame_number(out + 1, a), b), c);
}

TKS_PRIVATE_ uint8_t *tks_frame_target(tks_link_frame *frame, tks_frame_kind kind, bool is_first) {
    const tks_image *image = &tks_stream_of(0)->image;
    uint32_t fields[TKS_TARGET_FIELDS];
    fields[TKS_TARGET_VERSION] = TKS_FORMAT_VERSION;
    fields[TKS_TARGET_ID_BITS] = TKS_ID_BITS;
    fields[TKS_TARGET_CORES] = TKS_CORES;
    fields[TKS_TARGET_MODE] =
        image->mode == tks_current.config.mode ? image->mode : TKS_MODE_RESENT;
    fields[TKS_TARGET_BUILD] = image->build;
    fields[TKS_TARGET_SITES] = 0;
    for (const tks_site_entry *site = tks_first_site; TKS_NAMES_IN_FLASH && tks_is_site(site);
         site++)
        fields[TKS_TARGET_SITES]++;
    fields[TKS_TARGET_BUFFER_BYTES] = image->size * TKS_CORES;
    fields[TKS_TARGET_TURN] = image->turn;
    fields[TKS_TARGET_NAMES_LOST] = 0;
    for (unsigned core = 0; core < TKS_CORES; core++)
        fields[TKS_TARGET_NAMES_LOST] += tks_stream_of(core)->image.names_lost;
    frame->header.kind = (uint8_t)kind;
    frame->header.core = 0;
    frame->header.flags = is_first ? TKS_FRAME_FIRST : 0;
    uint8_t *out = tks_frame_number(tks_frame_body(frame), TKS_TARGET_FIELDS);
    for (unsigned i = 0; i < TKS_TARGET_FIELDS; i++)
        out = tks_frame_number(out, fields[i]);
    return out;
}

/* An entry that changes while it is copied is left for the next round. */
TKS_INLINE_ uint8_t *tks_frame_name(uint8_t *out, const volatile tks_name_entry *entry) {
    uint32_t identity = entry->identity;
    if (entry->state != TKS_NAME_LIVE)
        return out;
    tks_publish();
    uint8_t *end = tks_frame_entry(out, identity, entry->handle, (uint32_t)entry->detail);
    end = tks_frame_text(end, tks_name_text(entry), TKS_MAX_TEXT);
    tks_publish();
    return entry->state == TKS_NAME_LIVE && entry->identity == identity ? end : out;
}

uint8_t *tks_frame_names(tks_link_frame *frame, tks_lists *lists) {
    uint8_t *out =
        tks_frame_target(frame, TKS_FRAME_NAMES, lists->name_core == 0 && lists->name_offset == 0);
    for (; lists->name_core < TKS_CORES; lists->name_core++, lists->name_offset = 0) {
        tks_name_table table = tks_names_in(&tks_stream_of(lists->name_core)->image);
        for (volatile tks_name_entry *entry; (entry = tks_name_at(table, lists->name_offset));) {
            if (out > frame->bytes + TKS_LIST_FRAME_BYTES)
                return out;
            out = tks_frame_name(out, entry);
            lists->name_offset += entry->words;
        }
    }
    lists->name_core = 0;
    frame->header.flags |= TKS_FRAME_LAST;
    return out;
}

uint8_t *tks_frame_sites(tks_link_frame *frame, tks_lists *lists) {
    uint8_t *out = tks_frame_target(frame, TKS_FRAME_SITES, lists->site == 0);
    const tks_site_entry *first = tks_first_site + lists->site;
    for (const tks_site_entry *site = first; TKS_NAMES_IN_FLASH && tks_is_site(site);
         site++, lists->site++) {
        const char *name = tks_site_text(site->name);
        uint32_t most = TKS_ENTRY_NUMBERS_BYTES + tks_text_length(name, TKS_LONGEST_SITE_NAME) +
                        TKS_LONGEST_PATH + TKS_LONGEST_CATEGORY;
        if (out > frame->bytes + TKS_LIST_FRAME_BYTES || out + most > tks_frame_limit(frame))
            return out;
        /* An empty path stands for the one before it. A category's entry has none. */
        bool is_same_file = site > first && site->file == site[-1].file;
        const char *path = site->id == 0 || is_same_file ? "" : tks_site_text(site->file);
        uint32_t length = tks_text_length(path, UINT32_MAX);
        path += length > TKS_LONGEST_PATH ? length - TKS_LONGEST_PATH : 0;
        out = tks_frame_entry(out, site->id, site->kind_and_line, site->types);
        out = tks_frame_text(out, name, TKS_LONGEST_SITE_NAME);
        out = tks_frame_text(out, path, TKS_LONGEST_PATH);
        out = tks_frame_text(out, tks_site_text(site->category), TKS_LONGEST_CATEGORY);
    }
    lists->site = 0;
    frame->header.flags |= TKS_FRAME_LAST;
    return out;
}
