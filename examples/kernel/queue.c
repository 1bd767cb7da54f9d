/* Queues, and the semaphores and mutexes that are made of them. */
#include "inner.h"

enum {
    TYPE_QUEUE,
    TYPE_MUTEX,
    TYPE_SEMAPHORE
};

static Queue *create(const char *name, uint32_t length, uint8_t type) {
    Queue *queue = heap_alloc(sizeof *queue + length * sizeof(uint32_t));
    *queue = (Queue){.uxQueueType = type == TYPE_MUTEX ? NULL : (uint32_t *)(queue + 1),
                     .uxLength = length,
                     .ucQueueType = type};
    traceQUEUE_CREATE(queue);
    traceQUEUE_REGISTRY_ADD(queue, name);
    return queue;
}

Queue *queue_create(const char *name, uint32_t length) {
    return create(name, length, TYPE_QUEUE);
}

Queue *semaphore_create(const char *name, uint32_t most) {
    return create(name, most, TYPE_SEMAPHORE);
}

Queue *mutex_create(const char *name, bool inherits) {
    Queue *mutex = create(name, 1, TYPE_MUTEX);
    mutex->inherits = inherits;
    semaphore_give(mutex);
    return mutex;
}

static void inherit(Task *holder) {
    if (holder->uxPriority >= pxCurrentTCB->uxPriority)
        return;
    holder->uxPriority = pxCurrentTCB->uxPriority;
    if (holder->state == TASK_READY)
        kernel_make_ready(holder);
    traceTASK_PRIORITY_INHERIT(holder, holder->uxPriority);
}

static void disinherit(Task *holder, const Task *waiter) {
    uint32_t priority = holder->uxBasePriority;
    if (waiter && waiter->uxPriority > priority)
        priority = waiter->uxPriority;
    if (priority == holder->uxPriority)
        return;
    traceTASK_PRIORITY_DISINHERIT(holder, priority);
    holder->uxPriority = priority;
    if (holder->state == TASK_READY)
        kernel_make_ready(holder);
    kernel_yield();
}

/* Receivers wait on the queue, and senders on its length. */
static void put(Queue *queue, uint32_t item) {
    if (queue->uxQueueType != queueQUEUE_IS_MUTEX)
        queue->uxQueueType[(queue->first + queue->uxMessagesWaiting) % queue->uxLength] = item;
    else if (queue->inherits && queue->holder)
        disinherit(queue->holder, NULL);
    queue->holder = NULL;
    queue->uxMessagesWaiting++;
    kernel_wake(kernel_first_waiter(queue));
}

bool queue_send(Queue *queue, uint32_t item, uint32_t timeout) {
    MASKED();
    while (queue->uxMessagesWaiting == queue->uxLength) {
        if (!timeout) {
            traceQUEUE_SEND_FAILED(queue);
            return false;
        }
        traceBLOCKING_ON_QUEUE_SEND(queue);
        kernel_wait(&queue->uxLength, &timeout);
    }
    traceQUEUE_SEND(queue);
    put(queue, item);
    return true;
}

bool queue_send_from_isr(Queue *queue, uint32_t item) {
    MASKED();
    if (queue->uxMessagesWaiting == queue->uxLength) {
        traceQUEUE_SEND_FROM_ISR_FAILED(queue);
        return false;
    }
    traceQUEUE_SEND_FROM_ISR(queue);
    put(queue, item);
    return true;
}

bool queue_receive(Queue *queue, uint32_t *item, uint32_t timeout) {
    MASKED();
    while (!queue->uxMessagesWaiting) {
        if (!timeout) {
            if (queue->inherits)
                disinherit(queue->holder, kernel_first_waiter(queue));
            traceQUEUE_RECEIVE_FAILED(queue);
            return false;
        }
        traceBLOCKING_ON_QUEUE_RECEIVE(queue);
        if (queue->inherits)
            inherit(queue->holder);
        kernel_wait(queue, &timeout);
    }
    traceQUEUE_RECEIVE(queue);
    if (queue->uxQueueType == queueQUEUE_IS_MUTEX)
        queue->holder = pxCurrentTCB;
    else
        *item = queue->uxQueueType[queue->first++ % queue->uxLength];
    queue->uxMessagesWaiting--;
    kernel_wake(kernel_first_waiter(&queue->uxLength));
    return true;
}

bool semaphore_take(Queue *semaphore_or_mutex, uint32_t timeout) {
    uint32_t nothing;
    return queue_receive(semaphore_or_mutex, &nothing, timeout);
}

void semaphore_give(Queue *semaphore_or_mutex) {
    queue_send(semaphore_or_mutex, 0, 0);
}
