/* autocorrelation.c: estimates the period as the mean distance between the autocorrelation's peaks,
 * and merges that estimate with the method's. */
#include <math.h>

#include "analysis/period/ftio/methods.h"

static const double LEAST_HEIGHT = 0.15;    /* lower peaks are taken for noise */
static const double LEAST_CONFIDENCE = 0.2; /* of the merged answer, to be a period */

struct peak_distances {
    double *lengths, *weights;
    size_t count;
};

/* Each run above zero is one peak, at its centroid, so that noise on a peak does not split it. */
static void find_distances(const double *correlation, size_t count,
                           struct peak_distances *distances)
{
    double previous = 0;
    size_t lag = 0;
    while (lag < count && correlation[lag] > 0)
        lag++;
    for (; lag < count; lag++) {
        double height = 0, area = 0, moment = 0;
        for (; lag < count && correlation[lag] > 0; lag++) {
            height = fmax(height, correlation[lag]);
            area += correlation[lag];
            moment += correlation[lag] * (double)lag;
        }
        if (height >= LEAST_HEIGHT && lag < count) {
            distances->lengths[distances->count] = moment / area - previous;
            distances->weights[distances->count++] = height;
            previous = moment / area;
        }
    }
}

/* The weighted mean of the distances that lie within `reach` of `centre`, and their deviation. */
static double mean_near(const struct peak_distances *distances, double centre, double reach,
                        double *deviation)
{
    double weight = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < distances->count; i++) {
        double off = distances->lengths[i] - centre;
        if (fabs(off) <= reach) {
            weight += distances->weights[i];
            sum += distances->weights[i] * off;
            squares += distances->weights[i] * off * off;
        }
    }
    *deviation = sqrt(fmax(squares / weight - iotide_square(sum / weight), 0));
    return centre + sum / weight;
}

static double agreement(double period_s, const struct iotide_period *result)
{
    return fmax(1 - fabs(period_s / result->autocorrelation_period_s - 1), 0);
}

/* Switches to the method's candidate that agrees best with the autocorrelation, and averages three
 * confidences: the method's, the autocorrelation's, and their agreement. */
static void merge(const struct iotide_bins *samples, struct iotide_period *result)
{
    struct iotide_phase *main = &result->main;
    bool had_period = result->verdict == IOTIDE_VERDICT_PERIODIC;
    for (size_t i = 0; had_period && i < result->candidates.count; i++) {
        const struct iotide_wave *wave = &result->candidates.items[i];
        if (agreement(1 / wave->frequency_hz, result) > agreement(main->period_s, result) + 0.1) {
            double cycles = wave->frequency_hz * iotide_duration_of(samples);
            main->period_s = 1 / iotide_wave_near(samples, cycles).frequency_hz;
            main->confidence = wave->confidence;
        }
    }
    double confidence = result->autocorrelation_confidence;
    /* A confident autocorrelation overrules a spectrum that has picked a harmonic. */
    if (had_period &&
        (confidence < 0.9 || result->autocorrelation_period_s < 1.8 * main->period_s)) {
        main->confidence = (agreement(main->period_s, result) + main->confidence + confidence) / 3;
    } else {
        main->period_s = result->autocorrelation_period_s;
        main->confidence = confidence / 3;
    }
    if (main->confidence >= LEAST_CONFIDENCE) {
        result->verdict = IOTIDE_VERDICT_PERIODIC;
    } else {
        main->period_s = NAN;
        result->verdict = had_period ? IOTIDE_VERDICT_IRREGULAR : result->verdict;
    }
}

int iotide_ftio_autocorrelate(struct iotide_ftio *ftio)
{
    const struct iotide_bins *samples = ftio->samples;
    const double *correlation =
        iotide_autocorrelation(&ftio->scratch, samples->values, samples->count);
    struct peak_distances distances = {iotide_doubles(&ftio->scratch, samples->count / 2),
                                       iotide_doubles(&ftio->scratch, samples->count / 2), 0};
    if (!correlation || !distances.lengths || !distances.weights)
        return -1;
    find_distances(correlation, samples->count, &distances);
    if (distances.count < 2 || iotide_is_constant(samples))
        return 0;
    double spread, rest, mean = mean_near(&distances, 0, INFINITY, &spread);
    mean = mean_near(&distances, mean, spread + 1e-6 * mean, &rest);
    ftio->result->autocorrelation_period_s = mean * samples->width_s;
    ftio->result->autocorrelation_confidence = fmax(1 - spread / mean, 0);
    /* The STFT's phases have periods of their own, which one overall estimate cannot confirm. */
    if (ftio->result->phases.count == 0)
        merge(samples, ftio->result);
    return 0;
}
