/* The pictures that the examples save. */
#ifndef FRAMES_PICTURE_H
#define FRAMES_PICTURE_H

#include "support/test.h"

/* The longest run of pixels in a PPM file that are within a few levels of that colour. */
static inline size_t picture_longest_run(const char *path, const char *colour) {
    g_autofree char *file = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(path, &file, &size, NULL));
    size_t longest = 0;
    size_t run = 0;
    for (const char *at = strchr(file, '\n') + 1; at + 3 <= file + size; at += 3) {
        bool is_same = true;
        for (int i = 0; i < 3; i++)
            is_same &= abs((uint8_t)at[i] - (uint8_t)colour[i]) < 8;
        run = is_same ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest;
}

#endif
