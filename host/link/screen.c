#include "link/screen.h"

#include "link/system.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define USUAL_HEIGHT 24

static struct termios saved;
static bool has_keys;

void screen_enter(void) {
    has_keys = tcgetattr(STDIN_FILENO, &saved) == 0;
    struct termios settings = saved;
    settings.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    settings.c_cc[VSUSP] = _POSIX_VDISABLE; /* which would leave the terminal as it is now */
    if (has_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &settings);
    /* The other screen, with no cursor and no wrapping. */
    fputs("\033[?1049h\033[?25l\033[?7l", stdout);
}

void screen_leave(void) {
    fputs("\033[?7h\033[?25h\033[?1049l", stdout);
    fflush(stdout);
    if (has_keys)
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &saved);
}

size_t screen_height(void) {
    struct winsize size = {0};
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row ? size.ws_row : USUAL_HEIGHT;
}

void screen_draw(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) page = g_string_new("\033[H");
    for (size_t row = 0, height = screen_height(); row < height && lines[row]; row++)
        g_string_append_printf(page, "%s\033[K%s", row ? "\n" : "", lines[row]);
    fputs(g_string_append(page, "\033[J")->str, stdout);
    fflush(stdout);
}

bool screen_is_dismissed(void) {
    g_autoptr(GByteArray) keys = g_byte_array_sized_new(1);
    return has_keys && system_read(STDIN_FILENO, keys, 0) && memchr(keys->data, 'q', keys->len);
}
