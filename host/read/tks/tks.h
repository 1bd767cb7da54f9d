/* tickscope's own trace file. */
#ifndef READ_TKS_TKS_H
#define READ_TKS_TKS_H

#include "read/format.h"

extern const ReadFormat tks_format;

#endif
