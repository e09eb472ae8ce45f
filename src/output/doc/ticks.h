/* ticks.h: round values along an axis. html/scales.js does the same for a zoomed one, with these
 * units. */
#ifndef IOTIDE_OUTPUT_DOC_TICKS_H
#define IOTIDE_OUTPUT_DOC_TICKS_H

#include "output/doc/chart.h"

enum { IOTIDE_MOST_TICKS = 32 };

struct iotide_axis_unit {
    const char *suffix;
    double size, from; /* the unit is used for values of `from` and above */
};

/* The quantity's units in rising order. The last entry has a NULL suffix. */
const struct iotide_axis_unit *iotide_axis_units(enum iotide_quantity quantity);
/* Three or four digits and the unit. */
struct iotide_number iotide_brief_text(enum iotide_quantity quantity, double value);

struct iotide_ticks {
    size_t count;
    struct iotide_tick {
        double value;
        struct iotide_number label;
    } items[IOTIDE_MOST_TICKS];
};

/* At most about `wanted` ticks, for a numeric axis of a finalised document. */
struct iotide_ticks iotide_ticks_of(const struct iotide_axis *axis, double wanted);

#endif
