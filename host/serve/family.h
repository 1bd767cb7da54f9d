/* A row of a table, seen as the pieces that it counts: the spans of one name, say. */
#ifndef SERVE_FAMILY_H
#define SERVE_FAMILY_H

#include "serve/index.h"

typedef struct Family Family;

typedef struct {
    TrackKey key;
    Piece piece;
} Item;

/* family.c lists the kinds. A null name stands for all. Null if there is no such kind. */
Family *family_new(const Catalog *catalog, const char *kind, const char *name);
void family_free(Family *family);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Family, family_free)

/* The items that end in the leaf, by their ends. None is cut, but for misses. */
GArray *family_items(const Family *family, Index *index, Cursor *cursor, size_t leaf);

/* The item whose end comes next after that of `from`, or last before it. */
bool family_step(const Family *family, Index *index, Cursor *cursor, Item from, bool is_forward,
                 Item *found);
/* The longest of the first items that begin at the time or, failing that, after it. */
bool family_locate(const Family *family, Index *index, Cursor *cursor, int64_t time, Item *found);

#endif
