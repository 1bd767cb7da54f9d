/* Measures stretches with interrupts masked, from QEMU's log of every instruction it runs. */
#ifndef BENCH_MASKED_H
#define BENCH_MASKED_H

typedef struct {
    unsigned most_common,
        longest; /* instructions after the one that masks, to the one that unmasks */
} Stretches;

Stretches masked_stretches(const char *board, const char *image);

#endif
