/* An OpenGL context with no window, through EGL. */
#ifndef HEADLESS_H
#define HEADLESS_H

#include <GL/glcorearb.h>
#include <stdbool.h>

/* Makes one current, with a framebuffer of that size. */
bool headless_open(int width, int height);
void headless_close(void);

#endif
