/* An open link to a target, as the user names it. docs/links.md lists the forms of address. */
#ifndef LINK_PORT_H
#define LINK_PORT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ADDRESS_PATH, /* a serial port, pipe or file; "-" is standard input */
    ADDRESS_TCP,
    ADDRESS_SYSTEMVIEW, /* TCP, with SystemView's greeting */
    ADDRESS_RTT,        /* an RTT channel, through a GDB server */
    ADDRESS_GDB         /* the recorder's buffer, through a GDB server */
} AddressKind;

typedef struct {
    AddressKind kind;
    const char *place; /* a path, or HOST:PORT */
} Address;

Address address_parse(const char *text);

/* Whether the text names a link, and not a stored trace. */
bool address_is_live(const char *text);

typedef struct {
    int64_t baud;
    int64_t poll_us; /* between two visits through a GDB server */
    const char *elf;
    bool writes;
} PortOptions;

typedef struct Port Port;

struct Port {
    /* Appends what arrives within `wait_us`: from ADDRESS_GDB, a whole copy of the buffer or
     * nothing. False once the link has closed. */
    bool (*read)(Port *port, GByteArray *bytes, int64_t wait_us);
    /* Null if there is no way back. */
    void (*write)(Port *port, const void *bytes, size_t size);
    void (*close)(Port *port);
    bool is_serial;
    bool may_return;     /* after closing, it may open again */
    const char *trouble; /* why nothing arrives, if that is known */
};

/* An error of this kind may pass: the other end is not there yet. */
#define PORT_ABSENT g_quark_from_static_string("port-absent")

Port *port_open(Address address, const PortOptions *options, GError **error);

#endif
