/* mps2-an521, with the board's one counter made to look like two that are a second apart. */
#define TKS_CORES 2
#define TKS_CORE_ID() (*(volatile uint32_t *)0x5001F000U)
#define TKS_CLOCK_READ() (*(volatile uint32_t *)0x50302018U + TKS_CORE_ID() * 20000000U)
