/* stft.c: the short-time Fourier transform: a frequency for each of many overlapping windows, and a
 * phase wherever consecutive windows agree. */
#include <math.h>

#include "analysis/period/ftio/methods.h"

enum { PEAKS_TRIED = 3, MOST_WINDOWS = 4096, LEAST_WINDOWS = 2 /* in a phase */ };

static const double OVERLAP = 0.5;
static const double SAME_FREQUENCY = 0.1;   /* the most that a phase's log frequency may vary */
static const double LEAST_CONFIDENCE = 0.3; /* a window below this belongs to no phase */

/* A window's confidence: its best correlation with itself at a lag within 5 % of the period. */
static double self_correlation(const struct iotide_bins *window, double period)
{
    double best = 0;
    size_t step = (size_t)(period / 200) + 1;
    for (size_t lag = (size_t)(0.95 * period); (double)lag < 1.05 * period + 1; lag += step)
        if (lag > 0 && lag + 2 < window->count)
            best = fmax(best, iotide_correlation(window->values, window->values + lag,
                                                 window->count - lag));
    return best;
}

static int examine(const struct iotide_bins *window, struct iotide_slice *slice)
{
    struct iotide_arena scratch = {0};
    struct iotide_periodogram shares = iotide_periodogram_of(&scratch, window, false);
    if (!shares.of)
        return -1;
    *slice = (struct iotide_slice){
        {window->origin_s, window->origin_s + iotide_duration_of(window)}, NAN, NAN, NAN, NAN, 0};
    /* In so short a window noise may exceed the true peak, so the next peaks are tried too. */
    shares.of[1] = 0;
    for (int tried = 0; tried < PEAKS_TRIED; tried++) {
        size_t peak = iotide_argmax(shares.of, shares.last + 1);
        if (peak == 0)
            break;
        double cycles = (double)iotide_fundamental_of(shares, peak);
        double hertz = iotide_wave_near(window, cycles).frequency_hz;
        double confidence = self_correlation(window, 1 / (hertz * window->width_s));
        if (tried == 0 || confidence > slice->confidence + 0.2) {
            slice->frequency_hz = hertz;
            slice->confidence = confidence;
        }
        shares.of[peak] = 0;
    }
    iotide_arena_free(&scratch);
    return 0;
}

static size_t window_length(const struct iotide_bins *samples,
                            const struct iotide_period_options *options)
{
    double length = options->stft_window / (options->stft_window_in_seconds ? samples->width_s : 1);
    if (length <= 0)
        length = (double)samples->count / 4;
    return (size_t)iotide_clamp(round(length), IOTIDE_FEWEST_SAMPLES, (double)samples->count);
}

static int add_phase(struct iotide_period *result, const struct iotide_slice *slices, size_t count)
{
    struct iotide_phase phase = iotide_unknown_phase();
    double hertz = 0;
    for (size_t i = 0; i < count; i++) {
        hertz += slices[i].frequency_hz / (double)count;
        phase.confidence += slices[i].confidence;
    }
    phase.confidence /= (double)count;
    phase.period_s = 1 / hertz;
    phase.span = (struct iotide_span){slices[0].span.start_s, slices[count - 1].span.end_s};
    struct iotide_phase *last =
        result->phases.count ? &result->phases.items[result->phases.count - 1] : NULL;
    if (last && fabs(log(last->period_s * hertz)) < SAME_FREQUENCY) {
        double weight = iotide_span_length(phase.span) / (phase.span.end_s - last->span.start_s);
        last->period_s += weight * (phase.period_s - last->period_s);
        last->span.end_s = phase.span.end_s;
        return 0;
    }
    return iotide_append(&result->phases, phase);
}

static int group_into_phases(struct iotide_period *result)
{
    const struct iotide_slice *slices = result->slices.items;
    size_t count = result->slices.count, grouped = 0;
    for (size_t first = 0, past; first < count; first = (past > first) ? past : first + 1) {
        for (past = first; past < count && slices[past].confidence >= LEAST_CONFIDENCE; past++)
            if (fabs(log(slices[past].frequency_hz / slices[first].frequency_hz)) > SAME_FREQUENCY)
                break;
        if (past - first < LEAST_WINDOWS && past - first < count)
            continue;
        grouped += past - first;
        if (add_phase(result, slices + first, past - first) != 0)
            return -1;
    }
    if (5 * grouped < 2 * count) /* under 40 % of the windows may agree by chance */
        result->phases.count = 0;
    result->verdict = result->phases.count ? IOTIDE_VERDICT_PERIODIC : IOTIDE_VERDICT_NO_PEAK;
    return 0;
}

int iotide_ftio_stft(struct iotide_ftio *ftio)
{
    const struct iotide_bins *samples = ftio->samples;
    size_t length = window_length(samples, ftio->options), room = samples->count - length;
    size_t hops = (size_t)fmin(ceil((double)room / ((1 - OVERLAP) * (double)length)), MOST_WINDOWS);
    for (size_t hop = 0; hop <= hops; hop++) {
        size_t first = hops ? hop * room / hops : 0;
        struct iotide_bins window = {samples->origin_s + (double)first * samples->width_s,
                                     samples->width_s, length, samples->values + first};
        struct iotide_slice *slice = iotide_push(&ftio->result->slices);
        if (!slice || examine(&window, slice) != 0)
            return -1;
    }
    return group_into_phases(ftio->result);
}
