/* The mock calls the function itself. */
#define SYS_INIT(function, level, priority) int (*const mock_init)(void) = function
