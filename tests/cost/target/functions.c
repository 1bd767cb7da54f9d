/* Every file but the board's is instrumented, the recorder too. */
#include "cost/calls.h"
#include "firmware/target/program.h"

__attribute__((no_instrument_function)) int main(void) {
    start(TKS_RING);
    return make_calls() == 55 ? finish() : 1;
}
