/* time_unit.c: infers the unit of time.duration in a file that names none.
 *
 * Until 2.1 Caliper measured whole microseconds. From 2.2 to 2.9 it wrote either those or seconds,
 * by a setting. Since 2.10 it measures time.duration.ns, and time.duration is that scaled to
 * seconds. Aggregation drops an attribute's unit, and early json-split has no version.
 */
#include <math.h>
#include <stdlib.h>

#include "formats/cali/cali.h"

enum { FIRST_WITH_SECONDS = 202, FIRST_WITHOUT_MICROSECONDS = 210 };
/* Whole numbers that are all below this would make a run of under a millisecond. */
static const double SHORTEST_RUN_US = 1000;

/* 100 times the major version plus the minor one, or 0 if the file has none. */
static double version_of(const struct iotide_cali_profile *profile)
{
    const struct iotide_cali_cell *cell = iotide_cali_global_named(profile, "cali.caliper.version");
    if (!cell || !iotide_cali_is_text(cell->type))
        return 0;
    char *end;
    double major = (double)strtol(cell->text, &end, 10);
    return *end == '.' ? 100 * major + (double)strtol(end + 1, NULL, 10) : 0;
}

enum iotide_cali_time_unit iotide_cali_infer_time_unit(const struct iotide_cali_profile *profile,
                                                       const bool *is_evidence)
{
    double version = version_of(profile), largest = 0;
    if (version >= FIRST_WITHOUT_MICROSECONDS)
        return IOTIDE_CALI_SECONDS;
    for (size_t i = 0; i < profile->cells.count; i++) {
        const struct iotide_cali_cell *cell = &profile->cells.items[i];
        double time = is_evidence[cell->attribute] ? iotide_cali_number(cell) : 0;
        if (isfinite(time) && time != floor(time))
            return IOTIDE_CALI_SECONDS;
        largest = fmax(largest, time);
    }
    if (largest == 0)
        return IOTIDE_CALI_SECONDS;
    return largest >= SHORTEST_RUN_US || (version > 0 && version < FIRST_WITH_SECONDS)
               ? IOTIDE_CALI_PROBABLY_MICROSECONDS
               : IOTIDE_CALI_PROBABLY_SECONDS;
}
