/* Programs that run beside a test, and the sockets on loopback that join them. */
#ifndef LINK_RIG_H
#define LINK_RIG_H

#include "firmware/decoded.h"

typedef struct {
    int descriptor; /* which programs started from now on inherit */
    int port;
} Listener;

/* On a port of 127.0.0.1 that the system chooses. */
Listener rig_listen(void);
/* "SCHEME:127.0.0.1:PORT", which lasts until the program ends. */
const char *rig_address(const char *scheme, Listener listener);

/* Null ends the words. If `output` is not null, it gets a descriptor of the standard output. */
GPid rig_start(const char *const *words, int *output);
#define START_TOOL(...) rig_start((const char *const[]){TOOL_PATH, __VA_ARGS__, NULL}, NULL)
/* Sends the signal, unless it is 0, and returns the exit status or 128 plus the fatal signal. */
int rig_end(GPid process, int signal_number);
/* Ends whatever a failed test has left running. */
int rig_teardown(void **state);
#define RIG_TEST(name) cmocka_unit_test_teardown(name, rig_teardown)

/* What a trace shows of counter "n". */
typedef struct {
    int64_t count, first, last; /* since the last reset */
    int64_t jumps;              /* places where it does not go up by one, and no gap lies between */
    int64_t resets;
} Sequence;

Sequence sequence_of(const Decoded *decoded);
/* Waits until a growing file has that many resets, and that many values after the last. */
void rig_await(const char *path, int64_t resets, int64_t values);

#endif
