/* Programs and libraries that the tool brings with it. */
#ifndef LINK_COMPANION_H
#define LINK_COMPANION_H

#include <glib.h>

/* Found from the tool's own place, in the build folder or installed. The caller frees it. */
char *companion_path(const char *name, GError **error);

#endif
