#include "serve/assets.h"

#include <glib.h>

const Asset *asset_find(const char *name) {
    for (const Asset *asset = assets; asset->name; asset++)
        if (g_str_equal(asset->name, name))
            return asset;
    return NULL;
}

const char *asset_type(const Asset *asset) {
    if (g_str_has_suffix(asset->name, ".js"))
        return "text/javascript; charset=utf-8";
    if (g_str_has_suffix(asset->name, ".css"))
        return "text/css; charset=utf-8";
    return g_str_has_suffix(asset->name, ".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}
