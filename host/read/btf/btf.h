/* Best Trace Format, 2.1 to 2.3, and its dialects. */
#ifndef READ_BTF_BTF_H
#define READ_BTF_BTF_H

#include "read/format.h"

/* What tickscope's own files add. The stimulus marks the start of a gap on the core that is its
 * source, and its note is the number of events lost. The prefixes are not part of a name.
 * An idle core runs an idle task, so an empty one is in the scheduler. */
#define BTF_OWN_CREATOR "tickscope"
#define BTF_LOSS_STIMULUS "tickscope_lost"
#define BTF_TASK_PREFIX "TASK_"
#define BTF_ISR_PREFIX "ISR_"
#define BTF_IDLE_PREFIX "IDLE_"

extern const ReadFormat btf_format;

#endif
