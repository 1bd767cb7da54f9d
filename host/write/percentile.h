/* The SQL aggregate percentile(value, percent). */
#ifndef WRITE_PERCENTILE_H
#define WRITE_PERCENTILE_H

#include "write/database.h"

void percentile_add_to(Database *database);

#endif
