/* The .tks file behind a view, which any number of threads may read and seek at once. */
#ifndef SERVE_STORE_H
#define SERVE_STORE_H

#include "base/input.h"
#include "trace/trace.h"

typedef struct {
    Input *input;
    char *title;
    char *format; /* of the user's file, and not of the copy */
} Store;

/* `trace` was opened from `paths`, and stays the caller's. Unless it is the whole of one plain .tks
 * file, it is copied to a temporary one. */
Store *store_new(Trace *trace, char *const *paths, bool is_whole, GError **error);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* The file as far as it was written when it was first opened, or last found to have grown. */
Trace *store_open(const Store *store, GError **error);
/* No other thread may open it meanwhile. */
bool store_grow(const Store *store);
bool store_has_events(const Store *store);

#endif
