/* order.h: comparisons for qsort(). */
#ifndef IOTIDE_BASE_ORDER_H
#define IOTIDE_BASE_ORDER_H

#include <stdlib.h>

/* -1, 0 or 1. A NaN equals everything. */
#define iotide_order(a, b) (((a) > (b)) - ((a) < (b)))

/* Sorts an IOTIDE_ARRAY. An empty one has no `items`, which qsort() must not be given. */
#define iotide_sort_items(array, compare)                                                    \
    ((array)->count ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) \
                    : (void)0)

static inline int iotide_compare_doubles(const void *a, const void *b)
{
    return iotide_order(*(const double *)a, *(const double *)b);
}

#endif
