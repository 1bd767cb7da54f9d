/* Checks a port, or a choice of clock, on the board itself. Compile self_test.c into a build. */
#ifndef TICKSCOPE_SELF_TEST_H
#define TICKSCOPE_SELF_TEST_H

/* Returns null if all is well, or else what is wrong. Call it from privileged code with interrupts
 * enabled, while nothing else records. It ends any recording. */
const char *tks_self_test(void);

#endif
