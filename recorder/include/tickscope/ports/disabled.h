/* The back end of TKS_ENABLED=0. Calls are still parsed, so that their arguments count as used. */
#ifndef TICKSCOPE_PORTS_DISABLED_H
#define TICKSCOPE_PORTS_DISABLED_H

#define TKS_PORT_SITE(id, kind, name, types) ((id) = sizeof(name))
#define TKS_PORT_ON() 0
#define tks_port_end() ((void)0)
#define tks_port_put0(id) ((void)(id))
#define tks_port_put1(id, a) ((void)(id), (void)(a))
#define tks_port_put2(id, a, b) ((void)(id), (void)(a), (void)(b))
#define tks_port_put_words(id, words, count) tks_port_put2(id, words, count)
#define tks_port_put_text(id, types, packed) tks_port_put2(id, types, packed)
#define tks_port_running(task) ((void)(task))
#define tks_port_identify(kind, type, handle, detail, name) \
    (tks_port_put2(kind, type, handle), tks_port_put1(detail, name))

#endif
