/* epoch_folding.c: averages a burst train's cycles into one profile (epoch folding), which gives
 * its duty cycle, its contrast with the background, and its share of the bytes. */
#include <math.h>

#include "analysis/period/detector/burst_train.h"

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
static double cycle_length(const struct iotide_burst_train *train, size_t burst)
{
    double gap = train->times[burst + 1] - train->times[burst];
    return gap / fmax(round(gap / train->period), 1);
}

/* Adds the cycles to the profile. One with more than the median bytes is scaled down, so that a few
 * large cycles do not decide the shape. Returns the bytes a cycle that a unit of the profile stands
 * for. */
static double fold(const struct iotide_search *search, const struct iotide_burst_train *train,
                   double *profile)
{
    size_t stride = ((train->count - 1) / MOST_CYCLES + 1) | 1, cycles = 0;
    double sizes[MOST_CYCLES];
    for (size_t i = 0; i + 1 < train->count; i += stride)
        sizes[cycles++] =
            iotide_search_bytes(search, train->times[i], train->times[i] + cycle_length(train, i));
    double typical = iotide_median(sizes, cycles);
    for (size_t i = 0; typical > 0 && i + 1 < train->count; i += stride) {
        double start = train->times[i], length = cycle_length(train, i);
        double weight = 1 / fmax(iotide_search_bytes(search, start, start + length), typical);
        double before = bytes_before(search, start);
        for (int at = 0; at < POSITIONS; at++) {
            double after = bytes_before(search, start + length * (at + 1) / POSITIONS);
            profile[at] += (after - before) * weight;
            before = after;
        }
    }
    return typical / (double)cycles;
}

static struct iotide_cycle describe_cycle(const double *profile, double bytes_a_bin)
{
    double total = iotide_sum(profile, POSITIONS), rotated[POSITIONS];
    if (total <= 0)
        return (struct iotide_cycle){.duty = 1};
    /* Rotate to start in the middle of the idle part, so that the burst does not wrap around. */
    double deficit[2 * POSITIONS], least = INFINITY;
    for (int at = 0; at < POSITIONS; at++)
        least = profile[at] < least ? profile[at] : least;
    double threshold = 0.75 * total / POSITIONS + 0.25 * least;
    for (int at = 0; at < 2 * POSITIONS; at++)
        deficit[at] = total / POSITIONS * 0.999 - profile[at % POSITIONS];
    struct iotide_subarray idle = iotide_max_subarray(deficit, IOTIDE_COUNT_OF(deficit), 0);
    size_t rotation = (idle.first + idle.past) / 2;
    for (size_t at = 0; at < POSITIONS; at++)
        rotated[at] = profile[(rotation + at) % POSITIONS];
    struct iotide_subarray burst = iotide_max_subarray(rotated, POSITIONS, threshold);
    size_t inside = burst.past - burst.first, outside = POSITIONS - inside;
    if (inside == 0 || outside == 0)
        return (struct iotide_cycle){.duty = 1};
    double rest[POSITIONS];
    for (size_t at = 0; at < outside; at++)
        rest[at] = rotated[(burst.past + at) % POSITIONS];
    double contrast = 1 - iotide_mean(rest, outside) * POSITIONS / total;
    double from = (double)(rotation + burst.first) / POSITIONS, duty = (double)inside / POSITIONS;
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

int iotide_train_fold(const struct iotide_search *search, struct iotide_burst_train *train)
{
    double profile[POSITIONS] = {0};
    double unit = fold(search, train, profile);
    train->cycle = describe_cycle(profile, unit * POSITIONS / train->period);

    struct iotide_arena scratch = {0};
    size_t count = train->count;
    double *sizes = iotide_doubles(&scratch, count);
    if (!sizes)
        return -1;
    double lead = train->cycle.burst_from * train->period;
    double length = train->cycle.duty * train->period, all = 0, largest = 0;
    for (size_t i = 0; i < count; i++) {
        double from = train->times[i] + lead;
        sizes[i] = iotide_search_bytes(search, from, from + length);
        double cycle = i + 1 < count ? iotide_search_bytes(search, from, train->times[i + 1] + lead)
                                     : sizes[i];
        all += cycle;
        largest = fmax(largest, cycle);
    }
    iotide_sort(sizes, count);
    /* A single large output, such as a final result, must not decide the share. The largest burst
     * counts as the second largest, none as more than four times the upper quartile, and the
     * largest cycle as an ordinary one, unless it holds over 95 % of the bytes. */
    double typical = sizes[count * 3 / 4], held = 0;
    for (size_t i = 0; i < count; i++)
        held += sizes[i] = fmin(sizes[i], i + 1 < count ? INFINITY : sizes[i - 1]);
    for (size_t i = 0; i < count; i++)
        held -= fmax(sizes[i] - 4 * typical, 0);
    double against = fmax(all - largest + typical, all / 20);
    train->share = against > 0 ? fmin(held / against, train->cycle.contrast) : 0;
    double large = size_of_median_byte(sizes, count);
    train->evenness = large > 0 ? sizes[count / 4] / large : 0;
    iotide_arena_free(&scratch);
    return 0;
}

/* Puts a burst in every cycle of the window, at `offset` plus a multiple of the period. */
static void place_bursts(struct iotide_burst_train *train, double offset, double window)
{
    double length = train->cycle.duty * train->period;
    offset -= floor((offset + length / 2) / train->period) * train->period;
    for (train->count = 0; offset + length / 2 <= window + 1; offset += train->period)
        train->times[train->count++] = offset;
}

int iotide_train_of_period(struct iotide_search *search, double period,
                           struct iotide_burst_train *train)
{
    double window = (double)search->bins.count;
    train->period = period;
    train->count = 0;
    if (period < IOTIDE_SHORTEST_PERIOD_BINS || period > window)
        return 0;
    if (!(train->times = iotide_doubles(&search->arena, (size_t)(window / period) + 3)))
        return -1;
    place_bursts(train, 0, window);
    if (iotide_train_fold(search, train) != 0)
        return -1;
    place_bursts(train, train->cycle.burst_from * period, window);
    train->cycle.burst_from = 0;
    return 0;
}
