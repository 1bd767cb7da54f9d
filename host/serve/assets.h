/* The files of viewer/, which cmake/embed.cmake builds into the tool. */
#ifndef SERVE_ASSETS_H
#define SERVE_ASSETS_H

typedef struct {
    const char *name, *text;
} Asset;

/* {0} ends it. */
extern const Asset assets[];

/* Null when there is none of that name. */
const Asset *asset_find(const char *name);
const char *asset_type(const Asset *asset);

#endif
