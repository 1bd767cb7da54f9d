/* Ports that read a target's memory through a GDB server, at places that its ELF file gives. */
#ifndef LINK_PROBE_H
#define LINK_PROBE_H

#include "link/port.h"

/* For ADDRESS_RTT and ADDRESS_GDB. */
Port *probe_open(Address address, const PortOptions *options, GError **error);

#endif
