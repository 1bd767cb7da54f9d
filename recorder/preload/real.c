#include "real.h"

#include <dlfcn.h>
#include <errno.h>
#include <tickscope/arena.h>

#pragma GCC visibility push(hidden)
extern real_function first_function[] __asm__("__start_real_functions");
extern real_function end_of_functions[] __asm__("__stop_real_functions");
#pragma GCC visibility pop

void *find_real(real_function *function) {
    void *address = TKS_LOAD(function->address);
    if (address)
        return address;
    int error = errno;
    /* Plain dlsym may give the condition variables from before glibc 2.3.2. */
    address = dlvsym(RTLD_NEXT, function->name, "GLIBC_2.3.2");
    address = address ? address : dlsym(RTLD_NEXT, function->name);
    TKS_STORE(function->address, address);
    errno = error;
    return address;
}

/* dlsym takes the loader's lock, so it must not be left to a signal handler, or to a thread for
 * which a plugin's constructor waits. */
__attribute__((constructor)) static void find_all(void) {
    for (real_function *function = first_function; function < end_of_functions; function++)
        find_real(function);
}
