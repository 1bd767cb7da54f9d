/* Switching categories at run time. ports/sites.h defines their switches. */
#include "core.h"
#include "same_text.h"

bool tks_set_category(const char *name, bool on) {
    for (const tks_site_entry *site = tks_first_site; tks_is_site(site);
         site = tks_next_site(site)) {
        if (site->id != 0 || !tks_same_text(tks_site_text(site->name), name))
            continue;
        volatile uint8_t *muted = (uint8_t *)(uintptr_t)site->file;
        if (*muted == on) {
            *muted = !on;
            /* The host must know, because spans that are open now may lack one end. */
            TKS_PUT_(TKS_KIND_CATEGORY, (uint32_t)on, name);
        }
        return true;
    }
    return false;
}
