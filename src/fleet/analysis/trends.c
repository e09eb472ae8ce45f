/* trends.c: bins a population's jobs by start date; see trends.h. */
#include "fleet/analysis/trends.h"

#include <math.h>

enum { DAY_S = 24 * 3600, FIRST_MONDAY_S = 4 * DAY_S };

static const struct {
    double seconds;
    const char *name;
} WIDTHS[] = {{60, "minute"},
              {3600, "hour"},
              {DAY_S, "day"},
              {7 * DAY_S, "week"},
              {28 * DAY_S, "4 weeks"},
              {91 * DAY_S, "quarter"},
              {364 * DAY_S, "52 weeks"},
              {3640 * DAY_S, "decade"}};

static void choose_bins(struct iotide_trends *trends)
{
    size_t at = 0;
    while (at + 1 < IOTIDE_COUNT_OF(WIDTHS) &&
           iotide_span_length(trends->starts) >= WIDTHS[at].seconds * (IOTIDE_TREND_BINS - 1))
        at++;
    trends->width_s = WIDTHS[at].seconds;
    trends->unit = WIDTHS[at].name;
    trends->origin =
        FIRST_MONDAY_S +
        trends->width_s * floor((trends->starts.start_s - FIRST_MONDAY_S) / trends->width_s);
}

void iotide_trends_of(const struct iotide_population *population, struct iotide_trends *trends)
{
    const struct iotide_fleet_job *members = population->members.items;
    size_t first = 0, count = population->members.count;
    *trends = (struct iotide_trends){.unit = ""};
    while (first < count && members[first].start_time < 0)
        first++;
    if (first == count)
        return;
    trends->starts = (struct iotide_span){members[first].start_time, members[count - 1].start_time};
    choose_bins(trends);
    for (const struct iotide_fleet_job *member = members + first; member < members + count;
         member++) {
        size_t bin = (size_t)fmin(fmax((member->start_time - trends->origin) / trends->width_s, 0),
                                  IOTIDE_TREND_BINS - 1);
        const double amounts[IOTIDE_TREND_COUNT] = {(double)member->bytes[IOTIDE_READING],
                                                    (double)member->bytes[IOTIDE_WRITING], 1,
                                                    (double)member->metadata_ops, member->io_s};
        for (size_t i = 0; i < IOTIDE_TREND_COUNT; i++)
            trends->sums[i][bin] += fmax(amounts[i], 0);
        trends->bin_count = bin + 1;
    }
}
