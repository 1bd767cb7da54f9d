/* A library that is built twice, alike but for the name of a function. */
void twin_work(void);

static __attribute__((noinline)) void TWIN(void) {
    __asm__ volatile("");
}

void twin_work(void) {
    TWIN();
}

__attribute__((destructor)) static void leave(void) {
    TWIN();
}
