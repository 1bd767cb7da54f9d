/* Sorts stored rows by a field that repeats, in time that follows the number of rows. */
#ifndef WRITE_SQL_ROW_SORT_H
#define WRITE_SQL_ROW_SORT_H

#include "write/sql/row_store.h"

/* Its text must be lasting. A copy in the order that SQL gives, with equal rows in their old order.
 * Null if the field has only one value, so that the store will do as it is. */
RowStore *row_store_sorted(RowStore *store, Field field, bool is_descending);

#endif
