#ifndef COST_CALLS_H
#define COST_CALLS_H

#define FIBONACCI_CALLS 177

/* Returns 55. */
int make_calls(void);

#endif
