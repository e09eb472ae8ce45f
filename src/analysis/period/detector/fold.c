/* fold.c: lays the cycles of a rhythm over each other, to see what its bursts hold. */
#include <math.h>

#include "analysis/period/detector/rhythm.h"

enum { POSITIONS = 64, MOST_CYCLES = 1024 };

static double bytes_before(const struct iotide_search *search, double time)
{
    if (time <= 0)
        return 0;
    if (time >= (double)search->bins.count)
        return search->totals[search->bins.count];
    ptrdiff_t bin = (ptrdiff_t)time; /* signed, which converts in one instruction */
    return search->totals[bin] + (time - (double)bin) * search->bins.values[bin];
}

double iotide_search_bytes(const struct iotide_search *search, double from, double to)
{
    return bytes_before(search, to) - bytes_before(search, from);
}

/* The length of the cycle that begins at a burst, without any missed ones after it. */
static double cycle_length(const struct iotide_rhythm *rhythm, size_t burst)
{
    double gap = rhythm->times[burst + 1] - rhythm->times[burst];
    return gap / fmax(round(gap / rhythm->period), 1);
}

/* A cycle with more than the median bytes is scaled down, so that no few decide the shape. Returns
 * the bytes that one unit of the profile stands for in a cycle. */
static double fold(const struct iotide_search *search, const struct iotide_rhythm *rhythm,
                   double *profile)
{
    size_t stride = ((rhythm->count - 1) / MOST_CYCLES + 1) | 1, cycles = 0;
    double sizes[MOST_CYCLES];
    for (size_t i = 0; i + 1 < rhythm->count; i += stride)
        sizes[cycles++] = iotide_search_bytes(search, rhythm->times[i],
                                              rhythm->times[i] + cycle_length(rhythm, i));
    double usual = iotide_median(sizes, cycles);
    for (size_t i = 0; usual > 0 && i + 1 < rhythm->count; i += stride) {
        double start = rhythm->times[i], length = cycle_length(rhythm, i);
        double weight = 1 / fmax(iotide_search_bytes(search, start, start + length), usual);
        double before = bytes_before(search, start);
        for (int at = 0; at < POSITIONS; at++) {
            double after = bytes_before(search, start + length * (at + 1) / POSITIONS);
            profile[at] += (after - before) * weight;
            before = after;
        }
    }
    return usual / (double)cycles;
}

static struct iotide_cycle describe_cycle(const double *profile, double bytes_a_bin)
{
    double total = iotide_sum(profile, POSITIONS), turned[POSITIONS];
    if (total <= 0)
        return (struct iotide_cycle){.duty = 1};
    /* Begin in the middle of the longest lull, so that the burst lies in one piece. */
    double lack[2 * POSITIONS], least = INFINITY;
    for (int at = 0; at < POSITIONS; at++)
        least = profile[at] < least ? profile[at] : least;
    double threshold = 0.75 * total / POSITIONS + 0.25 * least;
    for (int at = 0; at < 2 * POSITIONS; at++)
        lack[at] = total / POSITIONS * 0.999 - profile[at % POSITIONS];
    struct iotide_stretch lull = iotide_best_stretch(lack, IOTIDE_COUNT_OF(lack), 0);
    size_t turn = (lull.first + lull.past) / 2;
    for (size_t at = 0; at < POSITIONS; at++)
        turned[at] = profile[(turn + at) % POSITIONS];
    struct iotide_stretch burst = iotide_best_stretch(turned, POSITIONS, threshold);
    size_t inside = burst.past - burst.first, outside = POSITIONS - inside;
    if (inside == 0 || outside == 0)
        return (struct iotide_cycle){.duty = 1};
    double rest[POSITIONS];
    for (size_t at = 0; at < outside; at++)
        rest[at] = turned[(burst.past + at) % POSITIONS];
    double contrast = 1 - iotide_mean(rest, outside) * POSITIONS / total;
    double from = (double)(turn + burst.first) / POSITIONS, duty = (double)inside / POSITIONS;
    return (struct iotide_cycle){from - floor(from + duty / 2 + 0.25), duty,
                                 iotide_median(rest, outside) * bytes_a_bin, contrast};
}

/* The size at or above which half of all bytes lie. The sizes must be sorted. */
static double size_of_median_byte(const double *sizes, size_t count)
{
    double left = iotide_sum(sizes, count) / 2;
    while (count > 1 && (left -= sizes[count - 1]) > 0)
        count--;
    return sizes[count - 1];
}

int iotide_rhythm_fold(const struct iotide_search *search, struct iotide_rhythm *rhythm)
{
    double profile[POSITIONS] = {0};
    double unit = fold(search, rhythm, profile);
    rhythm->cycle = describe_cycle(profile, unit * POSITIONS / rhythm->period);

    struct iotide_arena scratch = {0};
    size_t count = rhythm->count;
    double *sizes = iotide_reals(&scratch, count);
    if (!sizes)
        return -1;
    double lead = rhythm->cycle.burst_from * rhythm->period;
    double length = rhythm->cycle.duty * rhythm->period, all = 0, largest = 0;
    for (size_t i = 0; i < count; i++) {
        double from = rhythm->times[i] + lead;
        sizes[i] = iotide_search_bytes(search, from, from + length);
        double cycle = i + 1 < count
                           ? iotide_search_bytes(search, from, rhythm->times[i + 1] + lead)
                           : sizes[i];
        all += cycle;
        largest = fmax(largest, cycle);
    }
    iotide_sort(sizes, count);
    /* One large output does not outweigh a rhythm, unless the rhythm is a mere trickle beside it.
     */
    double usual = sizes[count * 3 / 4], held = 0;
    for (size_t i = 0; i < count; i++)
        held += sizes[i] = fmin(sizes[i], i + 1 < count ? INFINITY : sizes[i - 1]);
    for (size_t i = 0; i < count; i++)
        held -= fmax(sizes[i] - 4 * usual, 0);
    double against = fmax(all - largest + usual, all / 20);
    rhythm->share = against > 0 ? fmin(held / against, rhythm->cycle.contrast) : 0;
    double large = size_of_median_byte(sizes, count);
    rhythm->evenness = large > 0 ? sizes[count / 4] / large : 0;
    iotide_arena_free(&scratch);
    return 0;
}

/* Puts a burst in every cycle of the window, the first at `offset` or up to a period before. */
static void lay_out(struct iotide_rhythm *rhythm, double offset, double window)
{
    double length = rhythm->cycle.duty * rhythm->period;
    offset -= floor((offset + length / 2) / rhythm->period) * rhythm->period;
    for (rhythm->count = 0; offset + length / 2 <= window + 1; offset += rhythm->period)
        rhythm->times[rhythm->count++] = offset;
}

int iotide_rhythm_lay_out(struct iotide_search *search, double period, struct iotide_rhythm *rhythm)
{
    double window = (double)search->bins.count;
    rhythm->period = period;
    rhythm->count = 0;
    if (period < IOTIDE_SHORTEST_PERIOD_BINS || period > window)
        return 0;
    if (!(rhythm->times = iotide_reals(&search->arena, (size_t)(window / period) + 3)))
        return -1;
    lay_out(rhythm, 0, window);
    if (iotide_rhythm_fold(search, rhythm) != 0)
        return -1;
    lay_out(rhythm, rhythm->cycle.burst_from * period, window);
    rhythm->cycle.burst_from = 0;
    return 0;
}
