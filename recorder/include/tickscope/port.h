/* The contract between the recording macros and a back end, and the choice of back end. There are
 * two: ports/linux.h, and ports/firmware.h, which has a small port per processor beneath it.
 *
 * A back end defines these, as macros or functions. Each record is stamped and stored as one step,
 * or dropped whole and counted. An id is a site's, or one of those below TKS_ID_SITE in format.h.
 *
 *   TKS_PORT_SITE(id, kind, name, types)
 *       A statement that sets the uint32_t `id` to that of the site made of the three constants,
 *       __FILE__, __LINE__ and TKS_CATEGORY_NAME_.
 *   TKS_PORT_ON()
 *       An expression: may a site of the current category record? If not, its arguments are not
 *       evaluated.
 *   tks_port_end()                            the same as tks_port_put0(TKS_KIND_END)
 *   tks_port_put0(id), _put1(id, a), _put2(id, a, b)
 *   tks_port_put_words(id, words, count)      more than two words
 *   tks_port_put_text(id, types, packed)      arguments with text among them: see payload.h
 *   tks_port_running(task)                    notes what must be restated after a gap
 *   tks_port_identify(kind, type, handle, detail, name)
 *       Records TKS_KIND_CREATE, _NAME or _DELETE, and keeps the name for a reader that comes late.
 *
 * It also implements the functions of control.h that apply to it. */
#ifndef TICKSCOPE_PORT_H
#define TICKSCOPE_PORT_H

#include "arguments.h"
#include "category.h"

#if !TKS_ENABLED
#include "ports/disabled.h"
#elif defined(__linux__) && !defined(TKS_PROCESSOR_HEADER)
#define TKS_LINUX_ 1
#include "ports/linux.h"
#else
#define TKS_FIRMWARE_ 1
#include "ports/firmware.h"
#endif

/* An address, or any other number, that stands for a task or an object. */
#ifdef TKS_FIRMWARE_
typedef uint32_t tks_handle;
#else
typedef uintptr_t tks_handle;
#endif

#endif
