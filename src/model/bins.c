/* bins.c: spreads amounts over bins of time. Positions are measured in bins from the origin. */
#include "model/bins.h"

#include <math.h>

/* A span that enters a bin by less than this share of a bin is taken to end on the bin's edge.
 * Otherwise rounding would leave a trace of each source bin in its neighbours. */
static const double EDGE_SLACK = 1e-6;
/* A span shorter than this share of a bin is an instant. */
static const double INSTANT = 1e-9;
/* What rounding leaves of a prefix sum after its terms have cancelled, relative to its peak. */
static const double RESIDUE = 1e-12;

static double position_of(const struct iotide_bins *bins, double time_s)
{
    return (time_s - bins->origin_s) / bins->width_s;
}

/* NaN gives `low`. fmin() and fmax() are calls into libm, and would be most of a span's cost. */
static double clamp(double value, double low, double high)
{
    return !(value > low) ? low : value < high ? value : high;
}

/* `from` and `to` are in order, and between 0 and the number of bins. */
static void spread(const struct iotide_bins *bins, double *steps, double from, double to,
                   double amount)
{
    double slack = EDGE_SLACK * clamp(to - from, 0, 1);
    size_t first = from + slack < (double)bins->count ? (size_t)(from + slack) : bins->count - 1;
    if (to - slack <= (double)first + 1 || to - from < INSTANT) {
        bins->values[first] += amount;
        return;
    }
    size_t last = to - slack < (double)bins->count ? (size_t)(to - slack) : bins->count - 1;
    double per_bin = amount / (to - from);
    bins->values[first] += per_bin * ((double)first + 1 - from);
    bins->values[last] += per_bin * (to - (double)last);
    if (steps && last > first + 1) {
        steps[first + 1] += per_bin;
        steps[last] -= per_bin;
    }
    for (size_t bin = first + 1; !steps && bin < last; bin++)
        bins->values[bin] += per_bin;
}

void iotide_bins_add(const struct iotide_bins *bins, double *steps, struct iotide_span span,
                     double amount)
{
    double from = clamp(position_of(bins, span.start_s), 0, (double)bins->count);
    double to = clamp(position_of(bins, span.end_s), from, (double)bins->count);
    spread(bins, steps, from, to, amount);
}

void iotide_bins_add_overlap(const struct iotide_bins *bins, double *steps, struct iotide_span span,
                             double amount)
{
    double from = position_of(bins, span.start_s), to = position_of(bins, span.end_s);
    double count = (double)bins->count;
    if (to < 0 || from > count)
        return;
    double inside_from = clamp(from, 0, count), inside_to = clamp(to, inside_from, count);
    if ((from < 0 || to > count) && to - from >= INSTANT)
        amount *= (inside_to - inside_from) / (to - from);
    spread(bins, steps, inside_from, inside_to, amount);
}

double iotide_step_sum_add(struct iotide_step_sum *sum, double step)
{
    sum->level += step;
    if (sum->level > sum->peak)
        sum->peak = sum->level;
    if (sum->level < RESIDUE * sum->peak)
        *sum = (struct iotide_step_sum){0};
    return sum->level;
}

void iotide_bins_apply_steps(const struct iotide_bins *bins, double *steps)
{
    struct iotide_step_sum sum = {0};
    for (size_t i = 0; i < bins->count; i++) {
        bins->values[i] += iotide_step_sum_add(&sum, steps[i]);
        steps[i] = 0;
    }
}

/* Rounds the cumulative sums, not the single parts, so that rounding errors cannot add up. */
int iotide_bins_apportion(const struct iotide_bins *bins, int64_t total, int64_t *parts)
{
    double sum = 0, cumulative = 0;
    for (size_t i = 0; i < bins->count; i++)
        sum += bins->values[i];
    if (!isnormal(sum))
        return -1;
    int64_t given = 0;
    for (size_t i = 0; i < bins->count; i++) {
        cumulative += bins->values[i];
        double due = cumulative / sum * (double)total;
        parts[i] = (due < (double)total ? llrint(due) : total) - given;
        given += parts[i];
    }
    return 0;
}
