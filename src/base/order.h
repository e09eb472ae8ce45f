/* order.h: comparisons for qsort(). */
#ifndef IOTIDE_BASE_ORDER_H
#define IOTIDE_BASE_ORDER_H

/* -1, 0 or 1. A NaN equals everything. */
#define iotide_order(a, b) (((a) > (b)) - ((a) < (b)))

static inline int iotide_rising_reals(const void *a, const void *b)
{
    return iotide_order(*(const double *)a, *(const double *)b);
}

#endif
