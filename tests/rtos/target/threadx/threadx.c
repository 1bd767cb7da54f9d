#include "../mock.h"
#include "tx_api.h"

void _tx_execution_initialize(void);
void _tx_execution_thread_enter(void);
void _tx_execution_thread_exit(void);
void _tx_execution_isr_enter(void);
void _tx_execution_isr_exit(void);

TX_THREAD *_tx_thread_current_ptr, *_tx_thread_execute_ptr;

static TX_THREAD high = {"high", 1, 1, NULL}, low = {"low", 5, 5, NULL};
static TX_SEMAPHORE semaphore = {"semaphore"};
static TX_MUTEX bus = {"bus", &low};

static void run(TX_THREAD *thread) {
    _tx_thread_execute_ptr = thread;
    _tx_execution_thread_exit();
    _tx_thread_current_ptr = thread;
    if (thread)
        _tx_execution_thread_enter();
}

static void set_priority(TX_THREAD *thread, unsigned priority) {
    TX_THREAD_STATE_CHANGE(thread, TX_PRIORITY_CHANGE)
    thread->tx_thread_priority = priority;
    TX_THREAD_STATE_CHANGE(thread, TX_READY)
}

void IRQ_Handler(void) {
    _tx_execution_isr_enter();
    TX_THREAD_STATE_CHANGE(&high, TX_READY)
    _tx_execution_isr_exit();
}

int main(void) {
    drained_start();
    TX_THREAD_STATE_CHANGE(&high, TX_READY)
    TX_THREAD_STATE_CHANGE(&low, TX_READY)
    _tx_execution_initialize();
    run(&high);
    high.tx_thread_suspend_control_block = &semaphore;
    TX_THREAD_STATE_CHANGE(&high, TX_SEMAPHORE_SUSP)
    run(&low);
    mock_interrupt();
    run(&high);

    set_priority(&low, 1);
    high.tx_thread_suspend_control_block = &bus;
    TX_THREAD_STATE_CHANGE(&high, TX_MUTEX_SUSP)
    run(&low);
    set_priority(&low, 5);
    TX_THREAD_STATE_CHANGE(&high, TX_READY)
    run(&high);

    TX_THREAD_STATE_CHANGE(&high, TX_COMPLETED)
    TX_THREAD_STATE_CHANGE(&high, TX_COMPLETED)
    run(&low);
    high.tx_thread_name = "second";
    TX_THREAD_STATE_CHANGE(&high, TX_READY)
    run(&high);
    TX_THREAD_STATE_CHANGE(&high, TX_SLEEP)
    run(&low);
    TX_THREAD_STATE_CHANGE(&low, TX_SLEEP)
    run(NULL);
    drained_save();
    return 0;
}
