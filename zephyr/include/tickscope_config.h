/* The recorder's options, from Kconfig. */
#ifndef TICKSCOPE_CONFIG_H
#define TICKSCOPE_CONFIG_H

#ifndef CONFIG_TICKSCOPE
#define TKS_ENABLED 0
#elif CONFIG_TICKSCOPE_CLOCK_ADDRESS
#define TKS_CLOCK_ADDRESS CONFIG_TICKSCOPE_CLOCK_ADDRESS
#if !CONFIG_TICKSCOPE_CLOCK_HZ
#error "Set CONFIG_TICKSCOPE_CLOCK_HZ to the rate of the counter at CONFIG_TICKSCOPE_CLOCK_ADDRESS"
#endif
#else
/* Not the cycle counter, which may stop whenever Zephyr idles. */
#include <zephyr/kernel.h>
#define TKS_CLOCK_READ() k_cycle_get_32()
#endif

/* Zephyr knows whether any code runs unprivileged. */
#if defined(CONFIG_CPU_CORTEX_M) && !defined(CONFIG_USERSPACE)
#define TKS_GUARDED 0
#endif

#endif
