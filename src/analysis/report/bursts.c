/* bursts.c: the detector's list of bursts, in order and with each burst once. */
#include <stdlib.h>

#include "analysis/report/period_view.h"
#include "base/order.h"

enum { MOST_MARKED = 500 };

static int add_span(struct iotide_bursts *bursts, struct iotide_span span)
{
    struct iotide_span *added = iotide_push(&bursts->spans);
    if (added)
        *added = span;
    return added ? 0 : -1;
}

static bool is_in_a_phase(const struct iotide_period *period, struct iotide_span burst)
{
    for (size_t i = 0; i < period->phases.count; i++)
        if (burst.end_s >= period->phases.items[i].span.start_s &&
            burst.start_s <= period->phases.items[i].span.end_s)
            return true;
    return false;
}

static int earliest_first(const void *left, const void *right)
{
    const struct iotide_span *a = left, *b = right;
    return iotide_order(a->start_s, b->start_s);
}

/* The burst at a change of period belongs to both phases. */
static void drop_repeats(struct iotide_bursts *bursts)
{
    struct iotide_span *spans = bursts->spans.items;
    size_t kept = 1;
    qsort(spans, bursts->spans.count, sizeof *spans, earliest_first);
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
        status |= add_span(bursts, period->phases.items[i].span);
    for (size_t i = 0; !bursts->are_phases && i < period->bursts.count; i++)
        if (is_in_a_phase(period, period->bursts.items[i]))
            status |= add_span(bursts, period->bursts.items[i]);
    if (bursts->spans.count)
        drop_repeats(bursts);
    return status;
}
