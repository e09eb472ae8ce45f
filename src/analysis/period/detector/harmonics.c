/* harmonics.c: proposes burst trains from spectral peaks and harmonic sums, and tests each cycle by
 * cycle.
 *
 * The spectrum is whitened: power is divided by a running median, the noise floor, because I/O is
 * seldom white noise. A few large bursts also make spectral peaks, so a train's evidence is capped
 * by a t-test of whether its cycles each have a burst. Frequencies are in bins of the zero-padded
 * spectrum.
 */
#include <math.h>

#include "analysis/period/detector/burst_train.h"
#include "analysis/period/fourier.h"

enum { MOST_SAMPLES = 1 << 17, STRONGEST_PEAKS = 5, MOST_HARMONICS = 8, NEIGHBOURS = 40 };

/* A frequency needs LEAST_CYCLES in the window, and is penalised for not having many more than
 * FEW_CYCLES. */
static const double LEAST_CYCLES = 3.5, FEW_CYCLES = 10;
static const double LEAST_PEAK_HEIGHT =
    7; /* whitened power, which noise reaches in 1 bin of 1,000 */
/* Short bursts have strong harmonics. A peak at an integer fraction of a frequency is taken as the
 * fundamental if it has this share of the strongest harmonic's power. */
static const double FUNDAMENTAL_SHARE = 0.45;

struct whitened_spectrum {
    double *power, *height; /* `height` is the whitened power, whose mean is 1 in noise */
    size_t first, count;    /* frequencies [first, count) are searched */
    double per_cycle;       /* the zero-padding factor: bins for each cycle in the window */
    double span;            /* the period, in bins of the search, of frequency 1 */
};

/* The mean noise power near a frequency. Noise power is exponential, so its mean is the median over
 * ln 2. */
static double noise_floor(const struct whitened_spectrum *spectrum, double at)
{
    double near[4 * NEIGHBOURS + 2];
    double reach = iotide_clamp(0.6 * at / spectrum->per_cycle, 3, NEIGHBOURS);
    size_t count = 0;
    for (int step = -(int)(2 * reach); step <= (int)(2 * reach); step++) {
        double k = at + step * spectrum->per_cycle / 2;
        if (k >= 1 && k < (double)spectrum->count)
            near[count++] = spectrum->power[(size_t)k];
    }
    return count ? iotide_median(near, count) / M_LN2 : 0;
}

static void whiten(struct whitened_spectrum *spectrum)
{
    double least = 1e-3 * iotide_mean(spectrum->power, spectrum->count) + 1e-300;
    double left = noise_floor(spectrum, 1);
    for (size_t from = 1, to; from < spectrum->count; from = to) {
        to = from + 1 + (size_t)fmin((double)from / 8, NEIGHBOURS * spectrum->per_cycle);
        double right = noise_floor(spectrum, (double)to);
        for (size_t k = from; k < to && k < spectrum->count; k++) {
            double level = left + (right - left) * (double)(k - from) / (double)(to - from);
            spectrum->height[k] = spectrum->power[k] / (level > least ? level : least);
        }
        left = right;
    }
}

static int take_spectrum(const struct iotide_search *search, struct iotide_arena *scratch,
                         struct whitened_spectrum *spectrum)
{
    size_t merged = (search->bins.count - 1) / MOST_SAMPLES + 1;
    size_t count = (search->bins.count - 1) / merged + 1;
    double *roots = iotide_doubles(scratch, count);
    if (!roots)
        return -1;
    for (size_t i = 0; i < search->bins.count; i++)
        roots[i / merged] += search->bins.values[i];
    for (size_t i = 0; i < count; i++)
        roots[i] = sqrt(roots[i]);
    size_t length = iotide_fourier_fast_length((count < 2048 ? 4 : 2) * count);
    *spectrum =
        (struct whitened_spectrum){.power = iotide_power_spectrum(scratch, roots, count, length),
                                   .height = iotide_doubles(scratch, length / 2),
                                   .count = length / 2,
                                   .per_cycle = (double)length / (double)count,
                                   .span = (double)(length * merged)};
    spectrum->first = (size_t)ceil(LEAST_CYCLES * spectrum->per_cycle);
    if (!spectrum->power || !spectrum->height)
        return -1;
    whiten(spectrum);
    return 0;
}

static size_t index_at(double frequency)
{
    return (size_t)lrint(frequency);
}

/* The evidence in a sum of whitened powers: minus the logarithm of its gamma tail probability, less
 * a correction for the number of frequencies tried up to this one. */
static double sum_evidence(const struct whitened_spectrum *spectrum, double frequency,
                           int harmonics, double sum)
{
    if (sum <= harmonics)
        return -INFINITY;
    double log_odds =
        sum - (harmonics - 1) * log(sum) + log(tgamma(harmonics)) + log(1 - (harmonics - 1) / sum);
    return log_odds - log(harmonics * frequency / spectrum->per_cycle);
}

static double harmonic_sum(const struct whitened_spectrum *spectrum, double frequency,
                           int harmonics)
{
    double sum = 0;
    for (int h = 1; h <= harmonics && h * frequency < (double)spectrum->count - 1; h++)
        sum += spectrum->height[index_at(h * frequency)];
    return sum;
}

/* The frequency in a range (value) whose harmonic sum gives the most evidence (score). */
static struct iotide_scored_value best_harmonic_sum(const struct whitened_spectrum *spectrum,
                                                    double from, double to)
{
    struct iotide_scored_value best = {from, -INFINITY};
    for (int harmonics = 1; harmonics <= MOST_HARMONICS; harmonics *= 2) {
        double best_sum = 2.0 * harmonics;
        size_t past = (size_t)fmin(to * harmonics + 1, (double)spectrum->count - 1);
        for (size_t top = (size_t)ceil(from * harmonics); top < past; top++) {
            double frequency = (double)top / harmonics;
            double sum = harmonic_sum(spectrum, frequency, harmonics);
            if (sum <= best_sum)
                continue;
            best_sum = sum;
            double evidence = sum_evidence(spectrum, frequency, harmonics, sum);
            if (evidence > best.score)
                best = (struct iotide_scored_value){frequency, evidence};
        }
    }
    return best;
}

static void strongest_peaks(const struct whitened_spectrum *spectrum,
                            struct iotide_scored_value *peaks)
{
    const double *power = spectrum->power;
    for (size_t k = spectrum->first; k + 1 < spectrum->count; k++)
        if (spectrum->height[k] >= LEAST_PEAK_HEIGHT && power[k] > power[k - 1] &&
            power[k] >= power[k + 1])
            iotide_keep_best(peaks, STRONGEST_PEAKS,
                             (struct iotide_scored_value){(double)k, power[k]});
}

/* The power above the floor in the best of the three bins at a frequency; 0 if that is noise. */
static double peak_power(const struct whitened_spectrum *spectrum, double frequency)
{
    size_t k = index_at(frequency);
    if (k < 2 || k + 1 >= spectrum->count)
        return 0;
    k += iotide_argmax(spectrum->power + k - 1, 3) - 1;
    return spectrum->height[k] > 3.5 ? spectrum->power[k] * (1 - 1 / spectrum->height[k]) : 0;
}

static double fundamental_of(const struct whitened_spectrum *spectrum, double frequency)
{
    double strongest = 0;
    for (int h = 1; h <= MOST_HARMONICS; h++)
        strongest = fmax(strongest, peak_power(spectrum, h * frequency));
    double enough = FUNDAMENTAL_SHARE * strongest;
    for (int part = MOST_HARMONICS; part > 1; part--)
        if (frequency / part >= (double)spectrum->first &&
            peak_power(spectrum, frequency / part) > enough &&
            peak_power(spectrum, frequency / part * (part - 1)) > enough)
            return frequency / part;
    for (int h = 1; h <= MOST_HARMONICS; h++)
        if (peak_power(spectrum, h * frequency) > enough)
            return h * frequency;
    return frequency;
}

/* Moves a frequency to where its harmonics have most power, by parabolic interpolation. */
static double refine(const struct whitened_spectrum *spectrum, double frequency)
{
    double best = frequency, most = 0;
    for (int step = -16; step <= 16; step++) {
        double tried = frequency + step * spectrum->per_cycle / 32, sum = 0;
        for (int h = 1; h <= MOST_HARMONICS && h * tried + 2 < (double)spectrum->count; h++) {
            const double *near = spectrum->power + index_at(h * tried);
            double off = h * tried - (double)index_at(h * tried);
            sum += near[0] + off * (near[1] - near[-1]) / 2 +
                   off * off * (near[1] + near[-1] - 2 * near[0]) / 2;
        }
        if (sum > most) {
            best = tried;
            most = sum;
        }
    }
    return best;
}

/* Each burst's contrast with the idle time on both sides: (burst - idle) / (burst + idle). */
static void contrasts_of(const struct iotide_search *search, const struct iotide_burst_train *train,
                         double *contrasts)
{
    double length = train->cycle.duty * train->period, idle = train->period - length;
    for (size_t i = 0; i < train->count; i++) {
        double from = train->times[i], to = from + length;
        double before = fmax(from - idle, 0), after = fmin(to + idle, (double)search->bins.count);
        double outside = fmax(from - before, 0) + fmax(after - to, 0);
        double burst = iotide_search_bytes(search, from, to) / length;
        double rest =
            (iotide_search_bytes(search, before, from) + iotide_search_bytes(search, to, after)) /
            fmax(outside, 1e-9);
        contrasts[i] = burst + rest > 0 ? (burst - rest) / (burst + rest) : 0;
    }
}

/* The evidence from Student's t-test of the contrasts, less a correction for having fitted the
 * period, offset and duty cycle. */
static double t_test_evidence(const struct iotide_burst_train *train, const double *contrasts)
{
    double count = (double)train->count, mean = iotide_mean(contrasts, train->count);
    double spread = hypot(iotide_deviation(contrasts, train->count), 0.1 * mean);
    if (mean <= 0)
        return -INFINITY;
    double log_odds = (count - 1) / 2 * log1p(iotide_square(mean / spread)) + log(count) / 2;
    return log_odds - log(count / iotide_square(fmin(train->cycle.duty, 0.5)));
}

/* Keeps the run of cycles that have bursts, and counts those without one as missed. */
static void trim(struct iotide_burst_train *train, const double *contrasts)
{
    double threshold = 0.3 * iotide_mean(contrasts, train->count);
    struct iotide_subarray run = iotide_max_subarray(contrasts, train->count, threshold);
    train->count = 0;
    for (size_t i = run.first; i < run.past; i++) {
        if (contrasts[i] > 0)
            train->times[train->count++] = train->times[i];
        else
            train->missed++;
        if (i > run.first && contrasts[i] > 0 && contrasts[i - 1] > 0)
            train->regular_time += train->period;
    }
}

static int try_frequency(struct iotide_search *search, const struct whitened_spectrum *spectrum,
                         double frequency)
{
    struct iotide_burst_train train = {.jitter = NAN, .from_spectrum = true};
    double evidence = best_harmonic_sum(spectrum, frequency - 0.5, frequency + 0.5).score;
    if (evidence > 0 && iotide_train_of_period(search, spectrum->span / frequency, &train) != 0)
        return -1;
    if (train.count < IOTIDE_LEAST_BURSTS || train.cycle.duty >= 1)
        return 0;
    double *contrasts = iotide_doubles(&search->arena, train.count);
    if (!contrasts)
        return -1;
    contrasts_of(search, &train, contrasts);
    /* With few cycles the noise floor is poorly known, and a few bursts with no noise between them
     * can be evenly spaced by chance. */
    evidence -= 2 + FEW_CYCLES * (0.3 + 2 * train.cycle.contrast) / (double)train.count;
    train.evidence = fmin(evidence, t_test_evidence(&train, contrasts) + 2);
    trim(&train, contrasts);
    if (train.evidence <= 0 || train.count < IOTIDE_LEAST_BURSTS ||
        4 * train.missed > 3 * train.count)
        return 0;
    return iotide_append(&search->trains, train);
}

static int try_peaks(struct iotide_search *search, const struct whitened_spectrum *spectrum)
{
    struct iotide_scored_value peaks[STRONGEST_PEAKS + 1] = {0};
    strongest_peaks(spectrum, peaks + 1);
    peaks[0] = best_harmonic_sum(spectrum, (double)spectrum->first, (double)spectrum->count);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(peaks); i++) {
        bool is_new = peaks[i].score > 0;
        if (is_new)
            peaks[i].value = refine(spectrum, fundamental_of(spectrum, peaks[i].value));
        for (size_t j = 0; j < i; j++)
            is_new = is_new && fabs(peaks[i].value - peaks[j].value) > 0.5;
        if (is_new && try_frequency(search, spectrum, peaks[i].value) != 0)
            return -1;
    }
    return 0;
}

int iotide_search_harmonics(struct iotide_search *search)
{
    struct iotide_arena scratch = {0};
    struct whitened_spectrum spectrum;
    int status =
        take_spectrum(search, &scratch, &spectrum) == 0 ? try_peaks(search, &spectrum) : -1;
    iotide_arena_free(&scratch);
    return status;
}
