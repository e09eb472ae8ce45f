/* regularity.c: cuts a phase into cycles, and measures how their bytes and busy time vary. */
#include "analysis/period/regularity.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/period/statistics.h"

enum { BINS_A_CYCLE = 128, MOST_CYCLES = 1024 };

static struct iotide_regularity measure(const struct iotide_bins *bins, size_t cycles)
{
    double volumes[MOST_CYCLES] = {0}, busy[MOST_CYCLES] = {0}, busy_bytes = 0;
    /* Rounding must not make half of a steady signal exceed its mean. */
    double mean = iotide_mean(bins->values, bins->count) * (1 + 1e-9);
    for (size_t i = 0; i < bins->count; i++) {
        volumes[i / BINS_A_CYCLE] += bins->values[i];
        if (bins->values[i] > mean) {
            busy[i / BINS_A_CYCLE] += 1.0 / BINS_A_CYCLE;
            busy_bytes += bins->values[i];
        }
    }
    struct iotide_regularity result = {.volume_deviation = iotide_deviation(volumes, cycles) /
                                                           volumes[iotide_argmax(volumes, cycles)],
                                       .time_deviation = iotide_deviation(busy, cycles),
                                       .busy_share = iotide_mean(busy, cycles)};
    result.score = 1 - result.volume_deviation - result.time_deviation;
    result.busy_bandwidth = busy_bytes / (result.busy_share * (double)bins->count * bins->width_s);
    return result;
}

int iotide_regularity_of(const struct iotide_signal *signal, const struct iotide_phase *phase,
                         struct iotide_regularity *regularity)
{
    /* Cycles are cut midway between bursts, where slight jitter moves no bytes across the cut. */
    double idle_s = iotide_idle_s(phase);
    double cycles = round((iotide_span_length(phase->span) + idle_s) / phase->period_s);
    if (!(cycles >= 2))
        return 0;
    size_t count = (size_t)fmin(cycles, MOST_CYCLES);
    struct iotide_bins bins = {phase->span.start_s - idle_s / 2, phase->period_s / BINS_A_CYCLE,
                               count * BINS_A_CYCLE, NULL};
    if (iotide_signal_integrate(signal, &bins) != 0)
        return -1;
    *regularity = measure(&bins, count);
    free(bins.values);
    return 0;
}
