/* The two cores of mps2-an521. */
#define TKS_CORES 2
#define TKS_CORE_ID() (*(const volatile unsigned *)0x5001F000)
