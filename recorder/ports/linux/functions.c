/* The calls that -finstrument-functions makes. Each function becomes a site when it is first
 * called, so that a call costs what a span does. The reader looks its name up in the file. */
#include "session.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define TABLE_BITS 18
#define MOST_PROBES 64

typedef struct {
    uintptr_t address;
    uint32_t id; /* 0 while it is being looked up */
} known_function;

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
    unsigned long long written_at;
    char path[PATH_MAX];
} module_file;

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

static void find_file(module_file *file, module found) {
    if (file->module.name == found.name && file->module.unloads == found.unloads)
        return;
    struct stat status = {0};
    if (!realpath(*found.name ? found.name : "/proc/self/exe", file->path))
        snprintf(file->path, sizeof file->path, "%s", found.name);
    stat(file->path, &status);
    file->written_at = status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec;
    file->module = found;
}

/* The last file is remembered, since asking the kernel takes far longer than the rest. */
static uint32_t make_site(uint32_t *cache, uintptr_t address) {
    static module_file remembered;
    static bool is_in_use;
    tks_shelter shelter = tks_shelter_enter();
    module found = {.wanted = address, .name = "unknown"};
    module_file own;
    own.module = (module){.name = "none"};
    module_file *file = __atomic_test_and_set(&is_in_use, __ATOMIC_ACQUIRE) ? &own : &remembered;
    dl_iterate_phdr(find_module, &found);
    find_file(file, found);
    char name[40];
    snprintf(name, sizeof name, "%zx@%llx", (size_t)(address - found.base), file->written_at);
    uint32_t id = tks_find_site_(cache, TKS_KIND_FUNCTION, 0, name, file->path, "");
    if (file == &remembered)
        __atomic_clear(&is_in_use, __ATOMIC_RELEASE);
    tks_shelter_leave(&shelter);
    return id;
}

static __attribute__((noinline)) uint32_t find_site(uintptr_t address) {
    known_function *entry = home_of(address);
    for (const known_function *end = entry + MOST_PROBES; entry < end; entry++) {
        uintptr_t there = TKS_LOAD(entry->address);
        if ((there == 0 && TKS_SWAP_IF(entry->address, &there, address)) || there == address)
            return TKS_LOAD(entry->id) ? TKS_LOAD(entry->id) : make_site(&entry->id, address);
    }
    return make_site(&(uint32_t){0}, address);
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
    uint32_t id = TKS_LOAD(entry->address) == (uintptr_t)function ? TKS_LOAD(entry->id) : 0;
    tks_put0_(id ? id : find_site((uintptr_t)function));
}

void tks_exit_function(void *function, void *caller) {
    (void)function;
    (void)caller;
    tks_port_end();
}
