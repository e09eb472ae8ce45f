/* phases.c: puts the phases that were found in order, and judges whether they describe the job. */
#include <math.h>
#include <stdlib.h>

#include "analysis/period/detector/rhythm.h"
#include "base/order.h"

static const double LEAST_COVER = 0.42;
static const double SURE = 0.95;

static int earliest_first(const void *a, const void *b)
{
    double x = ((const struct iotide_phase *)a)->span.start_s;
    double y = ((const struct iotide_phase *)b)->span.start_s;
    return iotide_order(x, y);
}

static void join(struct iotide_phase *phase, const struct iotide_phase *next)
{
    double weight = (double)next->bursts / (double)(phase->bursts + next->bursts);
    phase->period_s += weight * (next->period_s - phase->period_s);
    phase->burst_s += weight * (next->burst_s - phase->burst_s);
    phase->burst_bytes += weight * (next->burst_bytes - phase->burst_bytes);
    phase->jitter += weight * (next->jitter - phase->jitter);
    phase->confidence = fmax(phase->confidence, next->confidence);
    phase->bursts += next->bursts - (next->span.start_s < phase->span.end_s);
    phase->missed_bursts += next->missed_bursts;
    phase->span.end_s = next->span.end_s;
    phase->last_burst_s = next->last_burst_s;
}

const struct iotide_phase *iotide_longest_phase(const struct iotide_period *result)
{
    const struct iotide_phase *longest = result->phases.items;
    for (size_t i = 1; i < result->phases.count; i++)
        if (iotide_span_length(result->phases.items[i].span) > iotide_span_length(longest->span))
            longest = &result->phases.items[i];
    return longest;
}

/* Drops what is only the inside of one burst, and joins phases that only a pause has parted. */
void iotide_phases_tidy(struct iotide_period *result)
{
    struct iotide_phase *phases = result->phases.items;
    qsort(phases, result->phases.count, sizeof *phases, earliest_first);
    struct iotide_phase main = *iotide_longest_phase(result);
    size_t kept = 0;
    for (size_t i = 0; i < result->phases.count; i++) {
        bool is_brief = iotide_span_length(phases[i].span) < 2 * main.period_s;
        if (is_brief && (phases[i].burst_bytes < 0.55 * main.burst_bytes ||
                         iotide_duty_cycle(&phases[i]) > 0.9))
            continue;
        if (kept && fabs(log(phases[i].period_s / phases[kept - 1].period_s)) < IOTIDE_SAME_PERIOD)
            join(&phases[kept - 1], &phases[i]);
        else
            phases[kept++] = phases[i];
    }
    result->phases.count = kept;
}

/* After a long set-up, a rhythm may take up little of the time and still be the job's. */
static bool matters_alone(const struct iotide_phase *phase, double time_share, double all_bytes)
{
    double byte_share = phase->burst_bytes * (double)phase->bursts / all_bytes;
    bool is_unbroken =
        (double)phase->bursts * phase->period_s > 0.8 * iotide_span_length(phase->span);
    return phase->confidence > SURE && is_unbroken && iotide_duty_cycle(phase) < 0.5 &&
           ((time_share > 0.05 && byte_share > 0.8) ||
            (time_share > 0.25 && phase->bursts > IOTIDE_LEAST_BURSTS + 1));
}

/* Any long signal has a regular stretch somewhere, so phases must cover a fair part of the time. A
 * short or doubtful one counts half. */
bool iotide_phases_matter(const struct iotide_period *result)
{
    double covered = 0;
    for (size_t i = 0; i < result->phases.count; i++) {
        const struct iotide_phase *phase = &result->phases.items[i];
        double cycles = (double)phase->bursts + (double)phase->missed_bursts / 2;
        double share = fmin(cycles * phase->period_s, iotide_span_length(phase->span)) /
                       iotide_span_length(result->window);
        if (result->phases.count == 1 && matters_alone(phase, share, result->bytes))
            return true;
        bool is_sure = phase->confidence > SURE && phase->bursts - phase->missed_bursts > 4;
        covered += is_sure || share > 0.65 ? share : share / 2;
    }
    return covered >= LEAST_COVER;
}
