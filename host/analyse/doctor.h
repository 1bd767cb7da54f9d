/* What is wrong with the way that a trace was recorded, and what to change. */
#ifndef ANALYSE_DOCTOR_H
#define ANALYSE_DOCTOR_H

#include "machine/machine.h"
#include "table/document.h"

typedef struct Doctor Doctor;

/* Observes the machine, which the caller feeds. `tick_hz` is the kernel's true rate, or 0. */
Doctor *doctor_start(Machine *machine, int64_t tick_hz);
void doctor_free(Doctor *doctor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Doctor, doctor_free)

/* Adds a fault that kept events from being read. */
void doctor_add_obstacle(Doctor *doctor, const char *message);

/* Call once, when the machine has finished. Doubts do not count as faults. */
Document *doctor_conclude(Doctor *doctor, size_t *faults);

#endif
