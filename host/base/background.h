/* A thread that takes items in order. A caller that gets too far ahead of it waits. */
#ifndef BASE_BACKGROUND_H
#define BASE_BACKGROUND_H

#include <glib.h>

typedef struct Background Background;

/* `work` is called with each item and with `data`. */
Background *background_new(GFunc work, void *data);
void background_give(Background *background, void *item);
/* Waits for the last item. Takes null. */
void background_free(Background *background);

#endif
