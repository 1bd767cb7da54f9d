#include "base/background.h"

#include <stdbool.h>

enum {
    BACKLOG = 8
};

struct Background {
    GFunc work;
    void *data;
    GThreadPool *thread;
    GAsyncQueue *tickets; /* one for each item that may yet be given */
};

static void do_item(void *item, void *data) {
    Background *background = data;
    background->work(item, background->data);
    g_async_queue_push(background->tickets, background);
}

Background *background_new(GFunc work, void *data) {
    Background *background = g_new(Background, 1);
    *background = (Background){work, data, g_thread_pool_new(do_item, background, 1, true, NULL),
                               g_async_queue_new()};
    for (int i = 0; i < BACKLOG; i++)
        g_async_queue_push(background->tickets, background);
    return background;
}

void background_give(Background *background, void *item) {
    g_async_queue_pop(background->tickets);
    g_thread_pool_push(background->thread, item, NULL);
}

void background_free(Background *background) {
    if (!background)
        return;
    g_thread_pool_free(background->thread, false, true);
    g_async_queue_unref(background->tickets);
    g_free(background);
}
