#include <stdint.h>

uint32_t interrupted_clock(void);
#define TKS_CLOCK_READ() interrupted_clock()
