/* A game loop for the browser tests, with markup in every kind of name. With an argument, it goes
 * on until its standard input closes. */
#include <tickscope.h>

#include <poll.h>
#include <stdbool.h>
#include <unistd.h>

#define MARKUP "<img src=x onerror=alert(1)></script></pre><b>"

enum {
    FRAMES = 60,
    HITCH = 40
};

static void run_frame(unsigned frame) {
    TKS_FRAME();
    TKS_ASYNC_BEGIN("load " MARKUP, frame);
    TKS_COUNTER("enemies " MARKUP, frame % 17);
    TKS_BEGIN("update");
    TKS_BEGIN("physics " MARKUP);
    usleep(frame == HITCH ? 300000 : 1000);
    TKS_END();
    TKS_INSTANT("spawn " MARKUP);
    TKS_END();
    TKS_BEGIN("render");
    TKS_BEGIN("draw " MARKUP);
    usleep(2000);
    TKS_END();
    TKS_END();
    if (frame >= 2)
        TKS_ASYNC_END("load " MARKUP, frame - 2);
    if (frame == HITCH)
        TKS_LOG_WARNING("slow frame %u: %s", frame, MARKUP);
}

static bool has_input_ended(void) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}

int main(int count, char **words) {
    (void)words;
    for (unsigned frame = 0; count > 1 ? !has_input_ended() : frame < FRAMES; frame++)
        run_frame(frame);
    TKS_FRAME();
    return 0;
}
