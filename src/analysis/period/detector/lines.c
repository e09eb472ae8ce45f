/* lines.c: proposes rhythms from lines in the spectrum, and checks each of them cycle by cycle.
 *
 * Power is judged against its neighbourhood, since I/O is seldom white noise. A few large bursts
 * also make lines, so a rhythm counts only as far as its cycles agree that there is a burst.
 */
#include <math.h>

#include "analysis/period/detector/rhythm.h"
#include "analysis/period/fourier.h"

enum { MOST_SAMPLES = 1 << 17, STRONGEST_LINES = 5, MOST_HARMONICS = 8, NEIGHBOURS = 40 };

static const double LEAST_CYCLES = 3.5, FEW_CYCLES = 10;
static const double LINE_HEIGHT = 7; /* over the floor */
/* A line at a fraction of a frequency is the fundamental if it has this share of the power. */
static const double FUNDAMENTAL_SHARE = 0.45;

struct spectrum {
    double *power, *height; /* the latter is power over the floor, whose mean is 1 in noise */
    size_t first, count;    /* of the frequencies that may be a rhythm */
    double per_cycle;       /* frequencies between n and n + 1 cycles in the window */
    double span;            /* the period, in bins of the search, of frequency 1 */
};

static double floor_near(const struct spectrum *spectrum, double at)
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

static void whiten(struct spectrum *spectrum)
{
    double least = 1e-3 * iotide_mean(spectrum->power, spectrum->count) + 1e-300;
    double left = floor_near(spectrum, 1);
    for (size_t from = 1, to; from < spectrum->count; from = to) {
        to = from + 1 + (size_t)fmin((double)from / 8, NEIGHBOURS * spectrum->per_cycle);
        double right = floor_near(spectrum, (double)to);
        for (size_t k = from; k < to && k < spectrum->count; k++) {
            double level = left + (right - left) * (double)(k - from) / (double)(to - from);
            spectrum->height[k] = spectrum->power[k] / (level > least ? level : least);
        }
        left = right;
    }
}

static int take_spectrum(const struct iotide_search *search, struct iotide_arena *scratch,
                         struct spectrum *spectrum)
{
    size_t merged = (search->bins.count - 1) / MOST_SAMPLES + 1;
    size_t count = (search->bins.count - 1) / merged + 1;
    double *roots = iotide_reals(scratch, count);
    if (!roots)
        return -1;
    for (size_t i = 0; i < search->bins.count; i++)
        roots[i / merged] += search->bins.values[i];
    for (size_t i = 0; i < count; i++)
        roots[i] = sqrt(roots[i]);
    size_t length = iotide_fourier_fast_length((count < 2048 ? 4 : 2) * count);
    *spectrum = (struct spectrum){.power = iotide_power_spectrum(scratch, roots, count, length),
                                  .height = iotide_reals(scratch, length / 2),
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

/* That the heights of so many harmonics add up to this, at some frequency about as low. */
static double sum_evidence(const struct spectrum *spectrum, double frequency, int harmonics,
                           double sum)
{
    if (sum <= harmonics)
        return -INFINITY;
    double surprise =
        sum - (harmonics - 1) * log(sum) + log(tgamma(harmonics)) + log(1 - (harmonics - 1) / sum);
    return surprise - log(harmonics * frequency / spectrum->per_cycle);
}

static double harmonic_sum(const struct spectrum *spectrum, double frequency, int harmonics)
{
    double sum = 0;
    for (int h = 1; h <= harmonics && h * frequency < (double)spectrum->count - 1; h++)
        sum += spectrum->height[index_at(h * frequency)];
    return sum;
}

struct line {
    double frequency, strength;
};

/* The frequency within a range whose harmonics give the best evidence, and that evidence. */
static struct line best_comb(const struct spectrum *spectrum, double from, double to)
{
    struct line best = {from, -INFINITY};
    for (int harmonics = 1; harmonics <= MOST_HARMONICS; harmonics *= 2) {
        double record = 2.0 * harmonics;
        size_t past = (size_t)fmin(to * harmonics + 1, (double)spectrum->count - 1);
        for (size_t top = (size_t)ceil(from * harmonics); top < past; top++) {
            double frequency = (double)top / harmonics;
            double sum = harmonic_sum(spectrum, frequency, harmonics);
            if (sum <= record)
                continue;
            record = sum;
            double evidence = sum_evidence(spectrum, frequency, harmonics, sum);
            if (evidence > best.strength)
                best = (struct line){frequency, evidence};
        }
    }
    return best;
}

static void strongest_lines(const struct spectrum *spectrum, struct line *lines)
{
    const double *power = spectrum->power;
    for (size_t k = spectrum->first; k + 1 < spectrum->count; k++) {
        if (spectrum->height[k] < LINE_HEIGHT || power[k] <= power[k - 1] ||
            power[k] < power[k + 1])
            continue;
        struct line line = {(double)k, power[k]};
        for (size_t place = 0; place < STRONGEST_LINES; place++) {
            if (line.strength > lines[place].strength) {
                struct line weaker = lines[place];
                lines[place] = line;
                line = weaker;
            }
        }
    }
}

/* Above the floor, at the best of the frequencies next to this one; 0 if that is no line. */
static double line_power(const struct spectrum *spectrum, double frequency)
{
    size_t k = index_at(frequency);
    if (k < 2 || k + 1 >= spectrum->count)
        return 0;
    k += iotide_index_of_most(spectrum->power + k - 1, 3) - 1;
    return spectrum->height[k] > 3.5 ? spectrum->power[k] * (1 - 1 / spectrum->height[k]) : 0;
}

static double fundamental_of(const struct spectrum *spectrum, double frequency)
{
    double strongest = 0;
    for (int h = 1; h <= MOST_HARMONICS; h++)
        strongest = fmax(strongest, line_power(spectrum, h * frequency));
    double enough = FUNDAMENTAL_SHARE * strongest;
    for (int part = MOST_HARMONICS; part > 1; part--)
        if (frequency / part >= (double)spectrum->first &&
            line_power(spectrum, frequency / part) > enough &&
            line_power(spectrum, frequency / part * (part - 1)) > enough)
            return frequency / part;
    for (int h = 1; h <= MOST_HARMONICS; h++)
        if (line_power(spectrum, h * frequency) > enough)
            return h * frequency;
    return frequency;
}

/* Moves a frequency to where its harmonics have most power, between the spectrum's steps. */
static double sharpen(const struct spectrum *spectrum, double frequency)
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

/* By how much each burst exceeds the lulls on both sides of it, as a share of both together. */
static void contrasts_of(const struct iotide_search *search, const struct iotide_rhythm *rhythm,
                         double *contrasts)
{
    double length = rhythm->cycle.duty * rhythm->period, lull = rhythm->period - length;
    for (size_t i = 0; i < rhythm->count; i++) {
        double from = rhythm->times[i], to = from + length;
        double before = fmax(from - lull, 0), after = fmin(to + lull, (double)search->bins.count);
        double outside = fmax(from - before, 0) + fmax(after - to, 0);
        double burst = iotide_search_bytes(search, from, to) / length;
        double rest =
            (iotide_search_bytes(search, before, from) + iotide_search_bytes(search, to, after)) /
            fmax(outside, 1e-9);
        contrasts[i] = burst + rest > 0 ? (burst - rest) / (burst + rest) : 0;
    }
}

/* Student's test of the contrasts, less the freedom had in choosing period, place and length. */
static double agreement(const struct iotide_rhythm *rhythm, const double *contrasts)
{
    double count = (double)rhythm->count, mean = iotide_mean(contrasts, rhythm->count);
    double spread = hypot(iotide_deviation(contrasts, rhythm->count), 0.1 * mean);
    if (mean <= 0)
        return -INFINITY;
    double surprise = (count - 1) / 2 * log1p(iotide_square(mean / spread)) + log(count) / 2;
    return surprise - log(count / iotide_square(fmin(rhythm->cycle.duty, 0.5)));
}

/* Keeps the cycles over which the bursts go on. */
static void trim(struct iotide_rhythm *rhythm, const double *contrasts)
{
    double bar = 0.3 * iotide_mean(contrasts, rhythm->count);
    struct iotide_stretch run = iotide_best_stretch(contrasts, rhythm->count, bar);
    rhythm->count = 0;
    for (size_t i = run.first; i < run.past; i++) {
        if (contrasts[i] > 0)
            rhythm->times[rhythm->count++] = rhythm->times[i];
        else
            rhythm->missed++;
        if (i > run.first && contrasts[i] > 0 && contrasts[i - 1] > 0)
            rhythm->regular_time += rhythm->period;
    }
}

static int try_line(struct iotide_search *search, const struct spectrum *spectrum, double frequency)
{
    struct iotide_rhythm rhythm = {.jitter = NAN, .from_spectrum = true};
    double evidence = best_comb(spectrum, frequency - 0.5, frequency + 0.5).strength;
    if (evidence > 0 && iotide_rhythm_lay_out(search, spectrum->span / frequency, &rhythm) != 0)
        return -1;
    if (rhythm.count < IOTIDE_LEAST_BURSTS || rhythm.cycle.duty >= 1)
        return 0;
    double *contrasts = iotide_reals(&search->arena, rhythm.count);
    if (!contrasts)
        return -1;
    contrasts_of(search, &rhythm, contrasts);
    /* With few cycles there are few frequencies from which to judge the floor, and a few bursts
     * with no noise between them fall into line by chance. */
    evidence -= 2 + FEW_CYCLES * (0.3 + 2 * rhythm.cycle.contrast) / (double)rhythm.count;
    rhythm.evidence = fmin(evidence, agreement(&rhythm, contrasts) + 2);
    trim(&rhythm, contrasts);
    if (rhythm.evidence <= 0 || rhythm.count < IOTIDE_LEAST_BURSTS ||
        4 * rhythm.missed > 3 * rhythm.count)
        return 0;
    struct iotide_rhythm *kept = iotide_push(&search->rhythms);
    if (kept)
        *kept = rhythm;
    return kept ? 0 : -1;
}

static int try_lines(struct iotide_search *search, const struct spectrum *spectrum)
{
    struct line lines[STRONGEST_LINES + 1] = {0};
    strongest_lines(spectrum, lines + 1);
    lines[0] = best_comb(spectrum, (double)spectrum->first, (double)spectrum->count);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(lines); i++) {
        bool is_new = lines[i].strength > 0;
        if (is_new)
            lines[i].frequency = sharpen(spectrum, fundamental_of(spectrum, lines[i].frequency));
        for (size_t j = 0; j < i; j++)
            is_new = is_new && fabs(lines[i].frequency - lines[j].frequency) > 0.5;
        if (is_new && try_line(search, spectrum, lines[i].frequency) != 0)
            return -1;
    }
    return 0;
}

int iotide_search_lines(struct iotide_search *search)
{
    struct iotide_arena scratch = {0};
    struct spectrum spectrum;
    int status = take_spectrum(search, &scratch, &spectrum);
    if (status == 0)
        status = try_lines(search, &spectrum);
    iotide_arena_free(&scratch);
    return status;
}
