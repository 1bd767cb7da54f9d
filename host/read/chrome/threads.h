/* The processes and threads of a Chrome trace. Their ids may be numbers or any text. */
#ifndef READ_CHROME_THREADS_H
#define READ_CHROME_THREADS_H

#include "base/id_map.h"
#include "read/name_map.h"
#include "trace/catalog.h"

typedef struct {
    uint32_t process; /* an index into `ids` */
    const char *id, *name;
    Id context, lane; /* 0 until it has an event with a time */
    bool is_gpu;
    GArray *begun; /* the reader's */
} ChromeThread;

typedef struct {
    Catalog *catalog;
    NameMap indices;   /* the text of an id -> its index */
    GPtrArray *ids;    /* index -> that text */
    GHashTable *names; /* index of a process -> its name */
    IdMap pairs;       /* indices of a process and a thread -> position in `threads` + 1 */
    IdMap firsts;      /* index of a thread -> likewise, in whichever process came first */
    GPtrArray *threads;
} Threads;

Threads threads_new(Catalog *catalog);
/* Puts the names, which may come last in a file, in the catalog, and frees the rest. */
void threads_finish(Threads *threads);

ChromeThread *threads_find(Threads *threads, Text process, Text thread);
ChromeThread *threads_find_anywhere(Threads *threads, Text thread);
Id threads_lane(Threads *threads, ChromeThread *thread);
void threads_name_process(Threads *threads, const ChromeThread *thread, const char *name);
const char *threads_process_id(const Threads *threads, const ChromeThread *thread);

#endif
