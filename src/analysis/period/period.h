/* period.h: finds periodic I/O in a signal (signal.h), by iotide's own detector (detector/) or by
 * one of FTIO's methods (ftio/).
 *
 * A double that does not apply or cannot be known is NaN, which JSON shows as null. Such a count is
 * IOTIDE_UNKNOWN.
 */
#ifndef IOTIDE_ANALYSIS_PERIOD_PERIOD_H
#define IOTIDE_ANALYSIS_PERIOD_PERIOD_H

#include <math.h>

#include "analysis/period/options.h"
#include "base/error.h"
#include "base/order.h"

/* X(identifier, word in JSON, explanation) */
#define IOTIDE_VERDICTS(X)                                                                     \
    X(NO_DATA, "no_data", "no bytes were moved")                                               \
    X(NO_TIMES, "no_times", "the input has no timed reads or writes (no trace, no timelines)") \
    X(PERIODIC, "periodic", "the I/O repeats")                                                 \
    X(TOO_SHORT, "too_short", "the I/O spans too few samples to show a period")                \
    X(STEADY, "steady", "the I/O is continuous, with no bursts that stand out")                \
    X(FEW_BURSTS, "few_bursts", "there are fewer than four bursts, too few to tell")           \
    X(IRREGULAR, "irregular", "the bursts come at irregular times")                            \
    X(NO_PEAK, "no_peak", "no frequency stands out in the spectrum")                           \
    X(MANY_PEAKS, "many_peaks", "three or more unrelated frequencies stand out alike")

#define IOTIDE_VERDICT_ENUM(identifier, word, explanation) IOTIDE_VERDICT_##identifier,
enum iotide_verdict { IOTIDE_VERDICTS(IOTIDE_VERDICT_ENUM) };

const char *iotide_verdict_word(enum iotide_verdict verdict);
const char *iotide_verdict_explanation(enum iotide_verdict verdict);

/* A stretch of time with one period. */
struct iotide_phase {
    struct iotide_span span; /* from its first burst's start to its last one's end */
    double period_s;
    double confidence; /* 0 to 1 */
    int64_t bursts, missed_bursts;
    double burst_s, burst_bytes; /* medians */
    double last_burst_s;         /* when the last burst began */
    double jitter;               /* standard deviation of inter-arrival times, over the period */
};

/* For qsort(), of spans or of phases, which begin with their span. */
static inline int iotide_earliest_first(const void *left, const void *right)
{
    const struct iotide_span *a = left, *b = right;
    return iotide_order(a->start_s, b->start_s);
}

static inline double iotide_duty_cycle(const struct iotide_phase *phase)
{
    return phase->burst_s > phase->period_s ? 1 : phase->burst_s / phase->period_s;
}

/* The time between one burst's end and the next one's start; 0 if the bursts were not measured. */
static inline double iotide_idle_s(const struct iotide_phase *phase)
{
    return fmax(phase->period_s - phase->burst_s, 0);
}

/* A phase of which nothing is known, and whose confidence is 0. */
struct iotide_phase iotide_unknown_phase(void);

/* A sinusoid in bytes a second: amplitude * cos(2 pi frequency (t - window start) + phase). */
struct iotide_wave {
    double frequency_hz, amplitude, phase;
    double share;             /* of the spectrum */
    double score, confidence; /* of a candidate; the score is the outlier method's */
    double distance; /* from the signal by dynamic time warping, for the top three on request */
};

/* What one window of the STFT, one wavelet level or one wavelet scale holds. */
struct iotide_slice {
    struct iotide_span span;
    double low_hz, high_hz;
    double share; /* of the energy */
    double frequency_hz, confidence;
};

/* The signal reconstructed from its strongest waves. */
struct iotide_reconstruction {
    size_t wave_count;
    double explained; /* share of the variance */
    double *values;   /* one for each sample */
};

/* How far the signal is from repeating exactly. Both deviations lie in 0 to 0.5. */
struct iotide_regularity {
    double volume_deviation, time_deviation;
    double score;                      /* 1 minus both deviations */
    double busy_share, busy_bandwidth; /* of the time with more than the mean bandwidth */
};

struct iotide_period {
    enum iotide_verdict verdict;
    struct iotide_span window;
    double bytes, sampling_hz;
    size_t sample_count;

    /* The longest phase. With no period, only its confidence is a number. */
    struct iotide_phase main;
    IOTIDE_ARRAY(struct iotide_phase) phases; /* in order of time; the last is the current one */
    double next_burst_s;                      /* by the last phase; NaN if that has ended */
    double other_period_s;                    /* of a second burst train at the same time */
    struct iotide_regularity regularity;
    /* Filled by iotide's own detector if `list_bursts` is set. They are unsorted and may belong to
     * phases that were dropped. A phase of over 501 bursts lists none. */
    IOTIDE_ARRAY(struct iotide_span) bursts;

    /* From FTIO's methods, and from the options that ask for extra results. */
    struct iotide_bins samples; /* in bytes a second */
    IOTIDE_ARRAY(struct iotide_wave) candidates, waves;
    IOTIDE_ARRAY(struct iotide_slice) slices;
    IOTIDE_ARRAY(struct iotide_reconstruction) reconstructions;
    double sampling_error; /* sampled volume against true volume */
    double autocorrelation_period_s, autocorrelation_confidence;
    double cepstrum_period_s, periodicity, burst_width_s;
    bool disputed;       /* iotide's own detector does not agree with the method asked for */
    double own_period_s; /* the period that iotide's own detector finds */
};

/* Looks at options->window of the signal. Free the result, whatever is returned. */
int iotide_period_find(const struct iotide_signal *signal,
                       const struct iotide_period_options *options, struct iotide_period *result,
                       struct iotide_error *error);
void iotide_period_free(struct iotide_period *result);

/* Both directions. */
struct iotide_periods {
    struct iotide_period of[IOTIDE_DIRECTION_COUNT];
    bool examined[IOTIDE_DIRECTION_COUNT];
    enum iotide_activity chosen; /* the one to show first */
};

/* `signals` has one for each direction. Free the result, whatever is returned. */
int iotide_periods_find(const struct iotide_signal *signals,
                        const struct iotide_period_options *options, struct iotide_periods *result,
                        struct iotide_error *error);
void iotide_periods_free(struct iotide_periods *result);

#endif
