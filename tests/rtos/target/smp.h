/* Which of the two cores of mps2-an521 this is. */
#ifndef SMP_H
#define SMP_H

static inline unsigned smp_core(void) {
    return *(const volatile unsigned *)0x5001F000;
}

#endif
