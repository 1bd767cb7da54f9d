/* SystemView packets that come inside our own records, from firmware that calls SystemView's API
 * on our recorder. They mean what they would in a SystemView stream, but the lanes, tasks and
 * interrupts are those of the recording around them. */
#ifndef READ_SYSTEMVIEW_GUEST_H
#define READ_SYSTEMVIEW_GUEST_H

#include "read/systemview/packet.h"
#include "trace/batch.h"

typedef struct SysviewGuest SysviewGuest;

/* `descriptions` are paths of SYSVIEW_<OS>.txt files, or null. */
SysviewGuest *sysview_guest_new(Catalog *catalog, char **descriptions);
void sysview_guest_free(SysviewGuest *guest);

/* Takes a packet that only describes, and adds no event. */
void sysview_guest_describe(SysviewGuest *guest, const Packet *packet);

/* From now on, packets mean that context by that id. */
void sysview_guest_know_task(SysviewGuest *guest, uint32_t id, Id context);

typedef struct {
    Id lane, task;
    bool is_in_interrupt;
    uint32_t gaps; /* so far, on any lane */
} GuestPlace;

void sysview_guest_take(SysviewGuest *guest, GuestPlace place, const Packet *packet, Batch *batch);

#endif
