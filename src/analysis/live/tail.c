/* tail.c: runs the period detector on ever shorter suffixes of the window; see tail.h. */
#include "analysis/live/tail.h"

#include <math.h>

/* Windows shrink by this ratio, so that one of them holds just the last four or five bursts. */
static const double SHRINK = 0.75;
enum { MOST_WINDOWS = 32 };

/* A period has changed if it moved by at least 4 %, and by DEVIATIONS standard errors. */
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

bool iotide_periods_differ(const struct iotide_phase *a, const struct iotide_phase *b)
{
    double jitter = fmax(jitter_of(a), jitter_of(b));
    double error = jitter * sqrt(1 / gaps_of(a) + 1 / gaps_of(b));
    return fabs(log(a->period_s / b->period_s)) > fmax(LEAST_CHANGE, DEVIATIONS * error);
}

static double length_of(struct iotide_span span)
{
    return span.end_s - span.start_s;
}

bool iotide_lies_within_a_burst(const struct iotide_phase *phase, const struct iotide_phase *usual)
{
    return length_of(phase->span) < 2 * usual->burst_s ||
           (length_of(phase->span) < usual->period_s &&
            phase->burst_bytes < 0.5 * usual->burst_bytes);
}

/* Whether one unbroken phase accounts for most of the window's bytes, up to its end. This
 * rejects small writes between the real bursts, which can look periodic by chance. */
static bool explains_window(const struct iotide_period *period, const struct iotide_phase *usual)
{
    const struct iotide_phase *phase = &period->main;
    bool is_faint = usual && phase->burst_bytes < 0.05 * usual->burst_bytes &&
                    length_of(phase->span) < 3 * usual->period_s;
    return period->phases.count == 1 && phase->missed_bursts == 0 && !is_faint &&
           phase->burst_bytes * (double)phase->bursts > 0.5 * period->bytes &&
           !(period->regularity.volume_deviation > 0.3) &&
           period->window.end_s - phase->last_burst_s < 1.25 * phase->period_s;
}

static const struct iotide_phase *usual_of(const struct iotide_tail_search *search)
{
    if (!search->found || !search->before)
        return search->found ? search->found : search->before;
    /* During a change, the whole window may yield only the spacing of transfers within a burst. */
    return search->found->period_s < search->before->burst_s ? search->before : search->found;
}

static bool is_new_period(const struct iotide_tail_search *search,
                          const struct iotide_period *period)
{
    const struct iotide_phase *usual = usual_of(search), *phase = &period->main;
    if (!explains_window(period, usual) || (usual && iotide_lies_within_a_burst(phase, usual)))
        return false;
    /* Many windows are tried, so with no earlier period a chance match is likely: be strict. */
    if (!usual)
        return phase->bursts >= 5 && phase->confidence > 0.98 &&
               length_of(phase->span) > length_of(search->window) / 10;
    if (phase->confidence < 0.7)
        return false;
    if (!search->found)
        return true;
    /* A window that spans a change yields the mean of both periods, with inflated jitter. */
    bool found_is_blurred = jitter_of(phase) < jitter_of(search->found) / 4 &&
                            fabs(log(phase->period_s / search->found->period_s)) > LEAST_CHANGE &&
                            phase->confidence > 0.98;
    return found_is_blurred || iotide_periods_differ(search->found, phase);
}

/* Sets `start_s` to `from_s` if a new period fills the window from then on. */
static int try_from(const struct iotide_tail_search *search, double from_s, double *start_s,
                    struct iotide_error *error)
{
    struct iotide_period_options options = iotide_period_defaults();
    struct iotide_period period;
    options.window = (struct iotide_span){from_s, search->window.end_s};
    int status = iotide_period_find(search->signal, &options, &period, error);
    if (status == 0 && is_new_period(search, &period))
        *start_s = from_s;
    iotide_period_free(&period);
    return status;
}

int iotide_find_new_period(const struct iotide_tail_search *search, double *start_s,
                           struct iotide_error *error)
{
    const struct iotide_phase *usual = usual_of(search);
    struct iotide_span tail = search->window;
    double shortest_s = usual ? 2 * usual->burst_s : length_of(tail) / 10;
    uint64_t searched_count = UINT64_MAX;
    *start_s = NAN;
    if (search->likely_start_s > tail.start_s && search->likely_start_s < tail.end_s &&
        try_from(search, search->likely_start_s, start_s, error) < 0)
        return -1;
    for (int i = 0; i < MOST_WINDOWS && isnan(*start_s); i++) {
        tail.start_s = tail.end_s - SHRINK * length_of(tail);
        if (!(length_of(tail) > shortest_s))
            break;
        uint64_t count = iotide_signal_extent(search->signal, tail).interval_count;
        if (count < 4)
            break;
        if (count != searched_count && try_from(search, tail.start_s, start_s, error) < 0)
            return -1;
        searched_count = count;
    }
    return 0;
}
