/* The C library's functions that this library hides. */
#ifndef TICKSCOPE_PRELOAD_REAL_H
#define TICKSCOPE_PRELOAD_REAL_H

#pragma GCC visibility push(hidden)

typedef struct {
    const char *name;
    void *address;
} real_function;

void *find_real(real_function *function);

#define REAL(name)                                                                             \
    __extension__({                                                                            \
        static real_function function __attribute__((section("real_functions"))) = {#name, 0}; \
        (__typeof__(&(name)))find_real(&function);                                             \
    })

#pragma GCC visibility pop

#endif
