/* Traces that are extreme in one way each, to show costs that grow faster than the input. */
#ifndef SIM_SHAPES_H
#define SIM_SHAPES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Null past the last. */
const char *shape_name(size_t index);

/* Writes about that many events. `width` is how many it has of what makes it extreme: names,
 * levels, threads, and so on. */
bool shape_save(const char *name, int64_t events, uint32_t width, const char *path, GError **error);

#endif
