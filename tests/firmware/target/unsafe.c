/* Records from unprivileged code, from inside a critical section, and from a fault. */
#include "program.h"

void SVC_Handler(void) {
    TKS_INSTANT("system call");
}

void HardFault_Handler(void) {
    TKS_LOG_ERROR("fault %s", "handler");
    board_exit(finish());
}

int main(void) {
    start(TKS_RING);
    TKS_INSTANT("privileged");
    __asm__ volatile("cpsid i" ::: "memory");
    TKS_INSTANT("masked");
    if (!tks_cpu_primask_())
        return 2;
    __asm__ volatile("cpsie i\n msr control, %0\n isb" ::"r"(1) : "memory");
    TKS_INSTANT("unprivileged");
    TKS_LOG("%s", "unprivileged");
    tks_task_create(1, "unprivileged", 1);
    tks_keep_time();
    __asm__ volatile("svc 0\n udf 0" ::: "memory");
    return 3;
}
