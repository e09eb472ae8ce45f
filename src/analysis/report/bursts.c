/* bursts.c: sorts the detector's bursts for the report's timeline, and removes duplicates. */
#include <stdlib.h>

#include "analysis/report/period_view.h"

enum { MOST_MARKED = 500 };

static bool is_in_a_phase(const struct iotide_period *period, struct iotide_span burst)
{
    for (size_t i = 0; i < period->phases.count; i++)
        if (burst.end_s >= period->phases.items[i].span.start_s &&
            burst.start_s <= period->phases.items[i].span.end_s)
            return true;
    return false;
}

/* A burst at a change point is listed by both of its phases, and must be marked once. */
static void drop_repeats(struct iotide_bursts *bursts)
{
    struct iotide_span *spans = bursts->spans.items;
    size_t kept = 1;
    qsort(spans, bursts->spans.count, sizeof *spans, iotide_earliest_first);
    for (size_t i = 1; i < bursts->spans.count; i++)
        if ((spans[i].start_s + spans[i].end_s) / 2 > spans[kept - 1].end_s)
            spans[kept++] = spans[i];
    bursts->spans.count = kept;
}

int iotide_bursts_of(const struct iotide_period *period, struct iotide_bursts *bursts)
{
    int64_t count = 0;
    for (size_t i = 0; i < period->phases.count; i++)
        count += period->phases.items[i].bursts;
    *bursts = (struct iotide_bursts){.are_phases = count > MOST_MARKED};
    int status = 0;
    for (size_t i = 0; bursts->are_phases && i < period->phases.count; i++)
        status |= iotide_append(&bursts->spans, period->phases.items[i].span);
    for (size_t i = 0; !bursts->are_phases && i < period->bursts.count; i++)
        if (is_in_a_phase(period, period->bursts.items[i]))
            status |= iotide_append(&bursts->spans, period->bursts.items[i]);
    if (bursts->spans.count)
        drop_repeats(bursts);
    return status;
}
