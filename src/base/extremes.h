/* extremes.h: fmax() and fmin() for hot loops, where those are calls into libm. */
#ifndef IOTIDE_BASE_EXTREMES_H
#define IOTIDE_BASE_EXTREMES_H

#include <math.h>

static inline double iotide_max(double a, double b)
{
    return b > a || isnan(a) ? b : a;
}

static inline double iotide_min(double a, double b)
{
    return b < a || isnan(a) ? b : a;
}

#endif
