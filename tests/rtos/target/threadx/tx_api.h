/* The little of ThreadX that the adapter uses. */
#ifndef TX_API_H
#define TX_API_H

#include "tickscope_threadx.h"

enum {
    TX_READY,
    TX_COMPLETED,
    TX_TERMINATED,
    TX_SUSPENDED,
    TX_SLEEP,
    TX_QUEUE_SUSP,
    TX_SEMAPHORE_SUSP,
    TX_EVENT_FLAG,
    TX_MUTEX_SUSP = 13,
    TX_PRIORITY_CHANGE
};

typedef struct TX_THREAD_STRUCT {
    const char *tx_thread_name;
    unsigned tx_thread_priority, tx_thread_user_priority;
    void *tx_thread_suspend_control_block;
} TX_THREAD;

typedef struct {
    const char *tx_mutex_name;
    TX_THREAD *tx_mutex_owner;
} TX_MUTEX;

typedef struct {
    const char *tx_queue_name;
} TX_QUEUE;

typedef struct {
    const char *tx_semaphore_name;
} TX_SEMAPHORE;

typedef struct {
    const char *tx_event_flags_group_name;
} TX_EVENT_FLAGS_GROUP;

#endif
