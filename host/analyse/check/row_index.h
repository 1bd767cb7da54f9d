/* Finds the rows of a report that a section of a budgets file is about. */
#ifndef ANALYSE_CHECK_ROW_INDEX_H
#define ANALYSE_CHECK_ROW_INDEX_H

#include "analyse/check/budgets.h"

typedef GHashTable RowIndex;

RowIndex *row_index_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowIndex, g_hash_table_unref)

/* Row numbers, as size_t. The table must outlive the index. The caller frees the array. */
GArray *row_index_find(RowIndex *index, const Table *table, const Budget *budget);

#endif
