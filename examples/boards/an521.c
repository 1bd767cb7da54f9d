/* Starts the second Cortex-M33 of mps2-an521. */
#include "board.h"

#define SECOND_VECTORS BOARD_REGISTER(0x50021114U)
#define CORES_WAITING BOARD_REGISTER(0x50021118U)

extern const uintptr_t flash_origin[];

void board_start_second_core(void (*entry)(void)) {
    enum {
        VECTORS = 48,
        STACK_WORDS = 512
    };
    static uint64_t stack[STACK_WORDS];
    static uintptr_t vectors[VECTORS] __attribute__((aligned(256)));
    for (unsigned i = 0; i < VECTORS; i++)
        vectors[i] = flash_origin[i];
    vectors[0] = (uintptr_t)(stack + STACK_WORDS);
    vectors[1] = (uintptr_t)entry;
    __asm__ volatile("dsb" ::: "memory");
    SECOND_VECTORS = (uintptr_t)vectors;
    CORES_WAITING = 0;
}
