/* Output and exit through the emulator. */
#include "board.h"

enum {
    SYS_OPEN = 1,
    SYS_CLOSE = 2,
    SYS_WRITE0 = 4,
    SYS_WRITE = 5,
    SYS_EXIT_EXTENDED = 0x20
};

static int semihost(int operation, const void *argument) {
#ifdef __riscv
    register int result __asm__("a0") = operation;
    register const void *pointer __asm__("a1") = argument;
    __asm__ volatile(".balign 16\n .option push\n .option norvc\n"
                     "slli x0, x0, 0x1f\n ebreak\n srai x0, x0, 7\n .option pop"
                     : "+r"(result)
                     : "r"(pointer)
                     : "memory");
#else
    register int result __asm__("r0") = operation;
    register const void *pointer __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(result) : "r"(pointer) : "memory");
#endif
    return result;
}

void board_print(const char *text) {
    semihost(SYS_WRITE0, text);
}

void board_print_number(uint32_t value) {
    char digits[11];
    char *first = digits + sizeof digits - 1;
    *first = '\0';
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    board_print(first);
}

int board_create_file(const char *name) {
    const uintptr_t write_binary = 5;
    size_t length = 0;
    while (((const volatile char *)name)[length])
        length++;
    return semihost(SYS_OPEN, (uintptr_t[]){(uintptr_t)name, write_binary, length});
}

void board_append(int file, const void *data, size_t size) {
    semihost(SYS_WRITE, (uintptr_t[]){(uintptr_t)file, (uintptr_t)data, size});
}

void board_write_file(const char *name, const void *data, size_t size) {
    int file = board_create_file(name);
    board_append(file, data, size);
    semihost(SYS_CLOSE, &file);
}

void board_exit(int status) {
    const uintptr_t application_exit = 0x20026;
    for (;;)
        semihost(SYS_EXIT_EXTENDED, (uintptr_t[]){application_exit, (uintptr_t)status});
}
