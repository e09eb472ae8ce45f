/* bursts.c: the detector tells how many bursts a phase has and how long they are. They are taken to
 * be the fullest stretches of that length that keep their distance. */
#include <math.h>
#include <stdlib.h>

#include "analysis/period/numbers.h"
#include "analysis/report/period_view.h"

enum { FEWEST_BINS_A_PERIOD = 4 };

/* The least distance between two bursts, in periods. */
static const double DISTANCE = 0.55;

static int add_span(struct iotide_bursts *bursts, struct iotide_span span)
{
    struct iotide_span *added = iotide_push(&bursts->spans);
    if (added)
        *added = span;
    return added ? 0 : -1;
}

static size_t bin_at(const struct iotide_bins *curve, double time_s)
{
    return (size_t)fmin(fmax((time_s - curve->origin_s) / curve->width_s, 0),
                        (double)curve->count - 1);
}

static int locate_in(const struct iotide_phase *phase, const struct iotide_bins *curve,
                     double *sums, struct iotide_bursts *bursts)
{
    double period = phase->period_s / curve->width_s;
    size_t length = (size_t)fmax(ceil(fmin(phase->burst_s / curve->width_s, period)), 1);
    size_t distance = (size_t)fmax(DISTANCE * period, (double)length);
    size_t first = bin_at(curve, phase->span.start_s - phase->period_s / 4);
    size_t past = bin_at(curve, phase->span.end_s) + 1;
    if (past <= first)
        return 0;
    for (size_t bin = first; bin < past; bin++)
        sums[bin] = iotide_sum(curve->values + bin,
                               length < curve->count - bin ? length : curve->count - bin);
    for (int64_t found = 0; found < phase->bursts; found++) {
        size_t best = first + iotide_index_of_most(sums + first, past - first);
        if (!(sums[best] > 0))
            break;
        for (size_t bin = first; bin < past; bin++)
            if (bin + distance > best && bin < best + distance)
                sums[bin] = 0;
        double start_s = curve->origin_s + (double)best * curve->width_s;
        if (add_span(bursts,
                     (struct iotide_span){start_s, start_s + (double)length * curve->width_s}) < 0)
            return -1;
    }
    return 0;
}

static int earliest_first(const void *left, const void *right)
{
    const struct iotide_span *a = left, *b = right;
    return (a->start_s > b->start_s) - (a->start_s < b->start_s);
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

int iotide_locate_bursts(const struct iotide_period *period, const struct iotide_bins *curve,
                         struct iotide_bursts *bursts)
{
    *bursts = (struct iotide_bursts){0};
    if (period->verdict != IOTIDE_VERDICT_PERIODIC || !curve->values)
        return 0;
    const struct iotide_phase *phases = period->phases.items;
    for (size_t i = 0; i < period->phases.count; i++)
        bursts->are_phases |= !(phases[i].period_s >= FEWEST_BINS_A_PERIOD * curve->width_s);
    double *sums = calloc(curve->count, sizeof *sums);
    int status = sums ? 0 : -1;
    for (size_t i = 0; status == 0 && i < period->phases.count; i++)
        status = bursts->are_phases ? add_span(bursts, phases[i].span)
                                    : locate_in(&phases[i], curve, sums, bursts);
    free(sums);
    if (bursts->spans.count)
        drop_repeats(bursts);
    return status;
}
