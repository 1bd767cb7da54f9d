/* The calls that -finstrument-functions makes. Each function becomes a site when it is first
 * called, so that a call costs what a span does. The reader looks its name up in the file. */
#include "session.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

#define TABLE_BITS 18
#define MOST_PROBES 64

typedef struct {
    uintptr_t address;
    uint64_t site; /* its id, and above that the last count of `closes_begun` for which it holds */
} known_function;

/* Calls of dlclose, after which another function may be loaded at a known address. Counts start at
 * 1, so that a site of 0 does not hold. */
static uint32_t closes_begun = 1, closes_ended = 1;

/* Only the pages that are used take memory. */
static known_function table[(1U << TABLE_BITS) + MOST_PROBES];

/* Functions that are near each other stay so. */
TKS_INLINE_ known_function *home_of(uintptr_t address) {
    return &table[(address >> 5 ^ address >> (5 + TABLE_BITS)) % (1U << TABLE_BITS)];
}

typedef struct {
    uintptr_t wanted, base;
    const char *name;
    unsigned long long unloads; /* by the whole process, so far */
} module;

typedef struct {
    module module;
    tks_module_file file;
} known_module;

static int find_module(struct dl_phdr_info *loaded, size_t size, void *data) {
    module *found = data;
    (void)size;
    for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            found->wanted - loaded->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            *found =
                (module){found->wanted, loaded->dlpi_addr, loaded->dlpi_name, loaded->dlpi_subs};
            return 1;
        }
    }
    return 0;
}

/* The last file is remembered, since asking the kernel takes far longer than the rest. */
static uint64_t make_site(uintptr_t address) {
    static known_module remembered;
    static bool is_in_use;
    tks_shelter shelter = tks_shelter_enter();
    uint64_t holds_until = TKS_LOAD(closes_ended);
    module found = {.wanted = address, .name = "unknown"};
    known_module own;
    own.module = (module){.name = "none"};
    known_module *last = __atomic_test_and_set(&is_in_use, __ATOMIC_ACQUIRE) ? &own : &remembered;
    dl_iterate_phdr(find_module, &found);
    if (last->module.name != found.name || last->module.unloads != found.unloads)
        tks_find_module_file(&last->file, found.name);
    last->module = found;
    char name[40];
    snprintf(name, sizeof name, "%zx@%llx", (size_t)(address - found.base),
             (unsigned long long)last->file.written_at);
    uint32_t id = tks_find_site_(&(uint32_t){0}, TKS_KIND_FUNCTION, 0, name, last->file.path, "");
    if (last == &remembered)
        __atomic_clear(&is_in_use, __ATOMIC_RELEASE);
    tks_shelter_leave(&shelter);
    return (*found.name ? holds_until : UINT32_MAX) << 32 | id; /* the program itself stays */
}

TKS_INLINE_ bool holds(uint64_t site) {
    return site >> 32 >= TKS_LOAD(closes_begun);
}

static __attribute__((noinline)) uint64_t find_site(uintptr_t address) {
    known_function *entry = home_of(address);
    for (const known_function *end = entry + MOST_PROBES; entry < end; entry++) {
        uintptr_t there = TKS_LOAD(entry->address);
        if (!(there == 0 && TKS_SWAP_IF(entry->address, &there, address)) && there != address)
            continue;
        uint64_t site = TKS_LOAD(entry->site);
        if (!holds(site))
            TKS_STORE(entry->site, site = make_site(address));
        return site;
    }
    return make_site(address);
}

/* Whoever finds the hooks below before the C library's empty ones finds this before its dlclose. A
 * program that is linked statically has no other, and keeps what it has loaded. */
__attribute__((visibility("default"), weak)) TKS_UNTRACED_ int dlclose(void *handle) {
    int (*next)(void *) = __extension__(int (*)(void *)) dlsym(RTLD_NEXT, "dlclose");
    TKS_ADD(closes_begun, 1);
    int result = next ? next(handle) : 0;
    TKS_ADD(closes_ended, 1);
    return result;
}

/* Protected: other libraries of the program find them, and one with its own copy uses that. */
#define HOOK __attribute__((visibility("protected"), used)) TKS_UNTRACED_
HOOK void tks_enter_function(void *function, void *caller) __asm__("__cyg_profile_func_enter");
HOOK void tks_exit_function(void *function, void *caller) __asm__("__cyg_profile_func_exit");

void tks_enter_function(void *function, void *caller) {
    (void)caller;
    if (tks_is_off_)
        return;
    const known_function *entry = home_of((uintptr_t)function);
    uint64_t site = TKS_LOAD(entry->address) == (uintptr_t)function ? TKS_LOAD(entry->site) : 0;
    tks_put0_((uint32_t)(holds(site) ? site : find_site((uintptr_t)function)));
}

void tks_exit_function(void *function, void *caller) {
    (void)function;
    (void)caller;
    tks_port_end();
}
