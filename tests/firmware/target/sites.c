/* For every toolchain: the same records must come out, whatever was inlined, merged or dropped. */
#include "program.h"

void first_file(void);
void second_file(void);

#define NEGATIVE_FORMAT "%lx"

int main(void) {
    TKS_INSTANT("before the start");
    start(TKS_RING);
    first_file();
    tks_set_category("radio", false);
    second_file();
    TKS_LOG("100%% \"" NEGATIVE_FORMAT "\" {%ld|%llu}\t%.1f %p", -1L, -2L, 1ULL << 40, 0.5,
            (void *)0x1234);
    TKS_LOG("%s %p %s", "C", (char *)0x10, (const uint8_t *)"bytes");
    for (int channel = 0; channel < 2; channel++)
        TKS_INSTANT_WITH("sample", channel);
    return finish();
}
