#include "mock.h"

#define CH_CFG_USE_REGISTRY 1
#define CH_CFG_USE_MUTEXES 1
#include <tickscope_chibios.h>

typedef enum {
    CH_STATE_READY,
    CH_STATE_CURRENT,
    CH_STATE_WTSTART,
    CH_STATE_WTSEM = 5,
    CH_STATE_WTMTX,
    CH_STATE_WTCOND,
    CH_STATE_SLEEPING,
    CH_STATE_FINAL = 15
} tstate_t;

typedef struct Mutex {
    struct Thread *owner;
} Mutex;

typedef struct Thread {
    const char *name;
    struct {
        struct {
            uint32_t prio;
        } pqueue;
    } hdr;
    tstate_t state;
    union {
        void *wtobjp;
        Mutex *wtmtxp;
    } u;
} Thread;

static Thread high = {"noname", {{130}}, CH_STATE_WTSTART, {0}};
static Thread low = {"low", {{128}}, CH_STATE_CURRENT, {0}};
static Thread idle = {"idle", {{1}}, CH_STATE_WTSTART, {0}};
static Thread *current = &low;
static Mutex bus = {&low};
static int semaphore;

static void make_ready(Thread *thread) {
    __trace_ready(thread, 0);
    thread->state = CH_STATE_READY;
}

static void leave(tstate_t state, void *object, Thread *next) {
    Thread *last = current;
    if (state == CH_STATE_READY)
        make_ready(last);
    last->state = state;
    last->u.wtobjp = object;
    current = next;
    next->state = CH_STATE_CURRENT;
    __trace_switch(next, last);
}

void IRQ_Handler(void) {
    __trace_isr_enter(__func__);
    make_ready(&high);
    __trace_isr_leave(__func__);
}

int main(void) {
    drained_start();
    tks_object_name((uintptr_t)&semaphore, "semaphore");
    tks_object_name((uintptr_t)&bus, "bus");
    make_ready(&idle);
    leave(CH_STATE_READY, NULL, &high);
    high.name = "high";
    leave(CH_STATE_WTSEM, &semaphore, &low);
    mock_interrupt();
    leave(CH_STATE_READY, NULL, &high);
    leave(CH_STATE_WTMTX, &bus, &low);
    leave(CH_STATE_READY, NULL, &high);

    leave(CH_STATE_FINAL, NULL, &low);
    high.name = "second";
    leave(CH_STATE_READY, NULL, &high);
    leave(CH_STATE_SLEEPING, NULL, &low);
    leave(CH_STATE_SLEEPING, NULL, &idle);
    __trace_halt("stack overflow");
    TKS_INSTANT("after the halt");
    drained_save();
    return 0;
}
