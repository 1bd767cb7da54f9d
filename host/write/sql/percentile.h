/* The SQL aggregate percentile(value, percent). */
#ifndef WRITE_SQL_PERCENTILE_H
#define WRITE_SQL_PERCENTILE_H

#include "write/sql/database.h"

void percentile_add_to(Database *database);

#endif
