/* A terminal that is drawn again and again. */
#ifndef LINK_SCREEN_H
#define LINK_SCREEN_H

#include <stdbool.h>
#include <stddef.h>

/* Takes the terminal over until screen_leave, which puts back what it showed. */
void screen_enter(void);
void screen_leave(void);

size_t screen_height(void);

/* Shows as many of the text's lines as fit. */
void screen_draw(const char *text);

/* Whether q has been pressed. */
bool screen_is_dismissed(void);

#endif
