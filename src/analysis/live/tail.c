#include "analysis/live/tail.h"

#include <math.h>

/* Windows shrink by this ratio, so that one of them holds just the last four or five bursts. */
static const double SHRINK = 0.75;
enum { MOST_WINDOWS = 32 };

static const double LEAST_CHANGE = 0.04;
static const double DEVIATIONS = 4;

static double jitter_of(const struct iotide_phase *phase)
{
    return isnan(phase->jitter) ? 0 : phase->jitter;
}

static double gaps_of(const struct iotide_phase *phase)
{
    return phase->bursts > 2 ? (double)phase->bursts - 1 : 1;
}

bool iotide_rhythms_differ(const struct iotide_phase *a, const struct iotide_phase *b)
{
    double jitter = fmax(jitter_of(a), jitter_of(b));
    double error = jitter * sqrt(1 / gaps_of(a) + 1 / gaps_of(b));
    return fabs(log(a->period_s / b->period_s)) > fmax(LEAST_CHANGE, DEVIATIONS * error);
}

double iotide_lull_before(const struct iotide_phase *phase)
{
    return phase->span.start_s - 0.02 * phase->period_s;
}

static double length_of(struct iotide_span span)
{
    return span.end_s - span.start_s;
}

/* Pieces of one burst have a rhythm too, but it is short-lived, and each piece is small. */
static bool lies_within_a_burst(const struct iotide_phase *phase, const struct iotide_phase *usual)
{
    return length_of(phase->span) < 2 * usual->burst_s ||
           (length_of(phase->span) < usual->period_s &&
            phase->burst_bytes < 0.5 * usual->burst_bytes);
}

static bool is_new_rhythm(const struct iotide_tail_search *search, const struct iotide_phase *phase)
{
    const struct iotide_phase *usual = search->before ? search->before : search->found;
    bool reaches_end = search->window.end_s - phase->last_burst_s < 1.25 * phase->period_s;
    if (!reaches_end || phase->missed_bursts > 0 || (usual && lies_within_a_burst(phase, usual)))
        return false;
    /* Among many tries at irregular bursts, some few are regular by chance. */
    if (!usual)
        return phase->bursts >= 5 && phase->confidence > 0.98;
    if (phase->confidence < 0.7)
        return false;
    if (!search->found)
        return true;
    /* A window with both rhythms gives their mean, and takes the change for jitter. */
    bool found_is_blurred = search->before && jitter_of(phase) < jitter_of(search->found) / 4 &&
                            fabs(log(phase->period_s / search->found->period_s)) > LEAST_CHANGE &&
                            phase->confidence > 0.98;
    return found_is_blurred || iotide_rhythms_differ(search->found, phase);
}

int iotide_tail_rhythm(const struct iotide_tail_search *search, double *start_s,
                       struct iotide_error *error)
{
    struct iotide_period_options options = iotide_period_defaults();
    const struct iotide_phase *usual = search->before ? search->before : search->found;
    double length_s = length_of(search->window);
    uint64_t searched_count = UINT64_MAX;
    *start_s = NAN;
    for (int i = 0; i < MOST_WINDOWS && isnan(*start_s); i++) {
        length_s *= SHRINK;
        if (!(length_s > (usual ? 2 * usual->burst_s : 0)))
            break;
        options.window =
            (struct iotide_span){search->window.end_s - length_s, search->window.end_s};
        uint64_t count = iotide_signal_extent(search->signal, options.window).interval_count;
        if (count < 4)
            break;
        if (count == searched_count)
            continue;
        searched_count = count;
        struct iotide_period period;
        int status = iotide_period_find(search->signal, &options, &period, error);
        const struct iotide_phase *last =
            period.phases.count ? &period.phases.items[period.phases.count - 1] : NULL;
        if (status == 0 && last && is_new_rhythm(search, last))
            *start_s = iotide_lull_before(last);
        iotide_period_free(&period);
        if (status < 0)
            return -1;
    }
    return 0;
}
