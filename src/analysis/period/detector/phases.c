/* phases.c: sorts and joins the phases that the searches found, and decides whether they cover
 * enough of the job for its I/O to be called periodic. */
#include <math.h>
#include <stdlib.h>

#include "analysis/period/detector/burst_train.h"

static const double LEAST_COVER = 0.42;     /* of the window */
static const double HIGH_CONFIDENCE = 0.95; /* a confidence */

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

static const struct iotide_phase *longest_phase(const struct iotide_period *result)
{
    const struct iotide_phase *longest = result->phases.items;
    for (size_t i = 1; i < result->phases.count; i++)
        if (iotide_span_length(result->phases.items[i].span) > iotide_span_length(longest->span))
            longest = &result->phases.items[i];
    return longest;
}

/* Drops brief phases that are only the pieces of one of the main phase's bursts, and joins
 * neighbours that have the same period. */
static void sort_and_join(struct iotide_period *result)
{
    struct iotide_phase *phases = result->phases.items;
    qsort(phases, result->phases.count, sizeof *phases, iotide_earliest_first);
    struct iotide_phase main = *longest_phase(result);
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

/* After a long set-up, the only phase may take up little of the time and still be the job's main
 * I/O. */
static bool is_enough_alone(const struct iotide_phase *phase, double time_share, double all_bytes)
{
    double byte_share = phase->burst_bytes * (double)phase->bursts / all_bytes;
    bool is_unbroken =
        (double)phase->bursts * phase->period_s > 0.8 * iotide_span_length(phase->span);
    return phase->confidence > HIGH_CONFIDENCE && is_unbroken && iotide_duty_cycle(phase) < 0.5 &&
           ((time_share > 0.05 && byte_share > 0.8) ||
            (time_share > 0.25 && phase->bursts > IOTIDE_LEAST_BURSTS + 1));
}

/* Any long signal has a regular stretch by chance, so phases must cover LEAST_COVER of the window.
 * One that is doubtful or has few bursts counts half, unless it covers most of the window. */
static bool cover_enough(const struct iotide_period *result)
{
    double covered = 0;
    for (size_t i = 0; i < result->phases.count; i++) {
        const struct iotide_phase *phase = &result->phases.items[i];
        double cycles = (double)phase->bursts + (double)phase->missed_bursts / 2;
        double share = fmin(cycles * phase->period_s, iotide_span_length(phase->span)) /
                       iotide_span_length(result->window);
        if (result->phases.count == 1 && is_enough_alone(phase, share, result->bytes))
            return true;
        bool is_confident =
            phase->confidence > HIGH_CONFIDENCE && phase->bursts - phase->missed_bursts > 4;
        covered += is_confident || share > 0.65 ? share : share / 2;
    }
    return covered >= LEAST_COVER;
}

const struct iotide_phase *iotide_settle_phases(struct iotide_period *result)
{
    if (result->phases.count > 0)
        sort_and_join(result);
    return cover_enough(result) ? longest_phase(result) : NULL;
}
