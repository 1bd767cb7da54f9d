/* The instructions that each job mark takes, with windows on and block changes included. */
#include "measure.h"

#include <tickscope.h>

TKS_JOB(marked, .deadline = TKS_MS(1));
TKS_JOB(plain, .deadline = TKS_MS(1));
TKS_JOB(unserved, .deadline = TKS_MS(1));
TKS_JOB(unended, .deadline = TKS_MS(1));
TKS_JOB(periodic, .period = TKS_US(40));

static uint32_t buffer[8192];

static void spin_to_next_period(void) {
    static uint32_t due;
    uint32_t now = BOARD_REGISTER(0x40028018);
    due = now - due > 100000 ? now + 1000 : due + 1000;
    board_spin((due - now) * 5 / 32);
}

PAIR(releases, TKS_JOB_RELEASE(unserved), TKS_JOB_RELEASE(unserved))
PAIR(begins, TKS_JOB_BEGIN(unended), TKS_JOB_BEGIN(unended))
PAIR(begin_and_end, TKS_JOB_BEGIN(plain), TKS_JOB_END(plain))
PAIR(release_and_begin, TKS_JOB_RELEASE(marked), TKS_JOB_BEGIN(marked))

int main(void) {
    tks_keep_worst(2);
    tks_start(&(tks_config){buffer, sizeof buffer, BOARD_CLOCK_HZ, TKS_RING});
    print_instructions("releases", releases);
    print_instructions("begins", begins);
    print_instructions("begin_and_end", begin_and_end);
    print_instructions("release_and_begin", release_and_begin);
    return 0;
}
