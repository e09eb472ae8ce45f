/* timings.c: times for each query, and skew between ranks, as `iotide runs` shows them. */
#include "analysis/runs/timings.h"

#include <math.h>

bool iotide_next_timing(const struct iotide_run *run, size_t *at, struct iotide_timing *timing)
{
    if (*at >= run->trials.count)
        return false;
    *timing = (struct iotide_timing){run->trials.items[*at].query, 0, 0, INFINITY, 0, 0};
    size_t timed = 0;
    for (; *at < run->trials.count && !strcmp(run->trials.items[*at].query, timing->query); ++*at) {
        const struct iotide_trial *trial = &run->trials.items[*at];
        timing->failures += trial->error && trial->iteration >= 0;
        timing->successes += !trial->error;
        if (trial->error || trial->duration_s < 0)
            continue;
        timed++;
        timing->min_s = fmin(timing->min_s, trial->duration_s);
        timing->max_s = fmax(timing->max_s, trial->duration_s);
        timing->mean_s += trial->duration_s;
    }
    if (timed)
        timing->mean_s /= (double)timed;
    else
        timing->min_s = timing->max_s = timing->mean_s = IOTIDE_UNKNOWN;
    return true;
}

double iotide_total_time(const struct iotide_run *run)
{
    double total = 0;
    struct iotide_timing timing;
    for (size_t at = 0; iotide_next_timing(run, &at, &timing);)
        total += fmax(timing.mean_s, 0);
    return total;
}

double iotide_read_skew(const struct iotide_run *run, const struct iotide_trial *trial)
{
    int64_t least = INT64_MAX, most = 0;
    size_t ranks = 0;
    for (size_t i = 0; i < trial->rank_count; i++) {
        int64_t bytes = run->ranks.items[trial->first_rank + i].bytes_read;
        if (bytes < 0)
            continue;
        ranks++;
        least = bytes < least ? bytes : least;
        most = bytes > most ? bytes : most;
    }
    return ranks < 2 || !most ? IOTIDE_UNKNOWN : least ? (double)most / (double)least : INFINITY;
}

const struct iotide_trial *iotide_widest_skew(const struct iotide_run *run)
{
    const struct iotide_trial *widest = NULL;
    double most = 0;
    for (size_t i = 0; i < run->trials.count; i++) {
        double skew = iotide_read_skew(run, &run->trials.items[i]);
        if (isfinite(skew) && skew > most) {
            most = skew;
            widest = &run->trials.items[i];
        }
    }
    return widest;
}

static double quotient(double dividend, double divisor)
{
    return dividend < 0 || divisor < 0 ? IOTIDE_UNKNOWN : divisor > 0 ? dividend / divisor : 0;
}

double iotide_busy_share(const struct iotide_rank_io *io)
{
    return quotient(io->busy_s, io->wall_s);
}

double iotide_busy_bandwidth(const struct iotide_rank_io *io)
{
    bool is_known = io->bytes_read >= 0 && io->bytes_written >= 0;
    return quotient(is_known ? (double)io->bytes_read + (double)io->bytes_written : IOTIDE_UNKNOWN,
                    io->busy_s);
}
