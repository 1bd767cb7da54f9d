/* Opens the file of a flight recorder.
 *
 * Every process that maps it holds a shared lock, which lasts as long as the mapping. So a process
 * that finds no lock starts a new run, and moves the last one aside: after a crash and a restart,
 * that is the one that matters. */
#include "session.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/mman.h>

#define DEFAULT_SIZE (UINT64_C(16) << 20)

typedef struct {
    char path[PATH_MAX];
    uint64_t size;
    const char *fault; /* if errno does not tell */
} flight_file;

/* "64M", "64 MiB" or "67108864"; 0 for anything else. */
static uint64_t parse_size(const char *text) {
    static const char units[] = "KMG";
    char *unit;
    uint64_t number = strtoull(text, &unit, 10);
    unit += strspn(unit, " ");
    const char *found = *unit ? strchr(units, toupper((unsigned char)*unit)) : NULL;
    unit += found != NULL;
    if (number > TKS_ARENA_LARGEST ||
        (*unit && strcasecmp(unit, "B") != 0 && strcasecmp(unit, "iB") != 0))
        return 0;
    return found ? number << 10 * (found - units + 1) : number;
}

static bool parse_setting(const char *setting, flight_file *file) {
    const char *comma = strrchr(setting, ',');
    bool has_size = comma && isdigit((unsigned char)comma[1 + strspn(comma + 1, " ")]);
    int length = has_size ? (int)(comma - setting) : (int)strlen(setting);
    file->size = has_size ? parse_size(comma + 1) / 4096 * 4096 : DEFAULT_SIZE;
    if (file->size < TKS_ARENA_SMALLEST || file->size > TKS_ARENA_LARGEST)
        file->fault = "the size must be a whole number from 256K to 16G";
    if (snprintf(file->path, sizeof file->path, "%.*s", length, setting) >= PATH_MAX)
        file->fault = "the path is too long";
    return !file->fault;
}

static tks_arena *map(int descriptor, uint64_t size) {
    flock(descriptor, LOCK_SH);
    void *arena = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return arena == MAP_FAILED ? NULL : arena;
}

/* The process's number and the time at which it began, which both outlast exec. */
static uint64_t process_identity(void) {
    char status[1024] = "";
    int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    const char *field = read(file, status, sizeof status - 1) > 0 ? strrchr(status, ')') : NULL;
    close(file);
    for (int i = 0; field && i < 20; i++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) << 24 | (uint32_t)getpid() : 0;
}

/* Exec drops the lock, but does not begin a new run. A reboot can repeat an identity. */
static bool is_own_run(const tks_arena *header) {
    return header->creator && header->creator == process_identity() &&
           llabs(tks_boot_time() - header->booted) <= 2;
}

/* The space is taken now, since a full disk would later kill the program with SIGBUS. */
static tks_arena *create(const flight_file *file, int descriptor) {
    int error = posix_fallocate(descriptor, 0, (off_t)file->size);
    if (error) {
        errno = ftruncate(descriptor, 0) == 0 ? error : errno;
        return NULL;
    }
    tks_arena *arena = map(descriptor, file->size);
    if (arena) {
        arena->creator = process_identity();
        tks_arena_format(arena, file->size, TKS_ARENA_FLIGHT, tks_cycles_are_trusted());
    }
    return arena;
}

static tks_arena *open_file(flight_file *file, bool may_move) {
    int descriptor = open(file->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return NULL;
    tks_arena header;
    tks_arena *arena = NULL;
    char older[PATH_MAX + 4];
    snprintf(older, sizeof older, "%s.old", file->path);
    ssize_t size = read(descriptor, &header, sizeof header);
    if (size == 0)
        arena = create(file, descriptor);
    else if (size != sizeof header || !tks_arena_is_valid(&header))
        file->fault = "it holds something else";
    else if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 || is_own_run(&header))
        arena = map(descriptor, header.size);
    else if (may_move && rename(file->path, older) == 0)
        arena = open_file(file, false);
    close(descriptor);
    return arena;
}

/* Processes that start together take turns, by a lock on the folder. */
static int lock_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash - path + 1) : 0, path);
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    for (int naps = 0; descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && naps < 5000;
         naps++)
        tks_nap();
    return descriptor;
}

tks_arena *tks_flight_map(const char *setting) {
    flight_file file = {.fault = NULL};
    int folder = parse_setting(setting, &file) ? lock_folder(file.path) : -1;
    tks_arena *arena = file.fault ? NULL : open_file(&file, true);
    if (!arena)
        fprintf(stderr, "tickscope: cannot record to %s: %s\n", setting,
                file.fault ? file.fault : strerror(errno));
    if (folder >= 0)
        close(folder);
    return arena;
}
