/* For a program that is recorded: it runs the scenario that its first argument names. */
#ifndef LINUX_SCENARIO_H
#define LINUX_SCENARIO_H

#include <string.h>

typedef struct {
    const char *name;
    void (*run)(void);
} Scenario;

#define SCENARIO(name) \
    { #name, name }

/* Returns the program's status. */
static inline int run_scenario(const Scenario *scenarios, size_t count, int argc, char **argv) {
    for (size_t i = 0; argc > 1 && i < count; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}

#endif
