/* Stream buffers, which wait by means of notifications. */
#include "inner.h"

typedef struct Pipe {
    size_t xLength; /* one more than it holds */
    size_t level;
    uint32_t uxStreamBufferNumber;
    Task *reader;
} StreamBuffer_t;

static size_t prvBytesInBuffer(const Pipe *pipe) {
    return pipe->level;
}

Pipe *pipe_create(size_t bytes) {
    Pipe *pipe = heap_alloc(sizeof *pipe);
    *pipe = (Pipe){.xLength = bytes + 1};
    traceSTREAM_BUFFER_CREATE(pipe, 0);
    return pipe;
}

static void xTaskGenericNotifyFromISR(Task *pxTCB) {
    traceTASK_NOTIFY_FROM_ISR(0);
    pxTCB->notifications++;
    if (uxSchedulerSuspended || pxTCB->state != TASK_WAITING) {
        kernel_wake(kernel_first_waiter(pxTCB));
        return;
    }
    traceMOVED_TASK_TO_READY_STATE(pxTCB);
    pxTCB->state = TASK_READY;
    kernel_preempt_for(pxTCB);
}

void pipe_write_from_isr(Pipe *pipe, size_t bytes) {
    MASKED();
    size_t room = pipe->xLength - 1 - pipe->level;
    bytes = bytes < room ? bytes : room;
    pipe->level += bytes;
    if (pipe->reader)
        xTaskGenericNotifyFromISR(pipe->reader);
    pipe->reader = NULL;
    traceSTREAM_BUFFER_SEND_FROM_ISR(pipe, bytes);
}

size_t pipe_read(Pipe *pipe, size_t most, uint32_t timeout) {
    MASKED();
    if (!pipe->level && timeout) {
        pipe->reader = pxCurrentTCB;
        traceBLOCKING_ON_STREAM_BUFFER_RECEIVE(pipe);
        task_take_notification(timeout);
        pipe->reader = NULL;
    }
    size_t bytes = pipe->level < most ? pipe->level : most;
    pipe->level -= bytes;
    if (bytes)
        traceSTREAM_BUFFER_RECEIVE(pipe, bytes);
    else
        traceSTREAM_BUFFER_RECEIVE_FAILED(pipe);
    return bytes;
}
