/* balance.c: compares the ranks: the skew of their bytes, and their time in I/O, MPI and the rest.
 */
#include <math.h>

#include "analysis/summary/steps.h"

/* Unknown if more than 1 % of the bytes are in folded records, and so in no rank's row. */
static struct iotide_skew skew_of(const struct iotide_summary *summary, enum iotide_metric metric)
{
    struct iotide_skew skew = {.ratio = IOTIDE_UNKNOWN};
    if (summary->ranks.unassigned.metrics[metric] > summary->total.metrics[metric] / 100)
        return skew;
    size_t active = 0;
    for (size_t i = 0; i < summary->ranks.count; i++) {
        const struct iotide_rank *row = &summary->ranks.items[i];
        int64_t bytes = row->usage.metrics[metric];
        skew.idle += bytes == 0;
        active += bytes > 0;
        if (bytes > 0 && (!skew.most || bytes > skew.most->usage.metrics[metric]))
            skew.most = row;
        if (bytes > 0 && (!skew.least || bytes <= skew.least->usage.metrics[metric]))
            skew.least = row;
    }
    if (active > 1)
        skew.ratio =
            (double)skew.most->usage.metrics[metric] / (double)skew.least->usage.metrics[metric];
    return skew;
}

static void add_to_split(struct iotide_time_split *split, const struct iotide_rank *rank)
{
    if (!(rank->mpi_s >= 0 && rank->wall_s >= 0 && rank->busy.seconds >= 0))
        return;
    /* MPI time is added over threads and may overlap I/O, so it can exceed the time left. */
    double left_s = fmax(0, rank->wall_s - rank->busy.seconds);
    split->ranks++;
    split->io_s += rank->busy.seconds;
    split->mpi_s += fmin(rank->mpi_s, left_s);
    split->other_s += fmax(0, left_s - rank->mpi_s);
    split->is_estimate |= rank->busy.is_estimate || rank->mpi_s > left_s;
}

void iotide_summarise_balance(struct iotide_summary *summary)
{
    summary->skews[IOTIDE_READING] = skew_of(summary, IOTIDE_BYTES_READ);
    summary->skews[IOTIDE_WRITING] = skew_of(summary, IOTIDE_BYTES_WRITTEN);
    for (size_t i = 0; i < summary->ranks.count; i++)
        add_to_split(&summary->time_split, &summary->ranks.items[i]);
}

bool iotide_rank_is_idle(const struct iotide_summary *summary, const struct iotide_rank *rank)
{
    const int64_t *metrics = rank->usage.metrics;
    return !summary->ranks.by_process && iotide_usage_bytes(&summary->total) > 0 &&
           metrics[IOTIDE_BYTES_READ] == 0 && metrics[IOTIDE_BYTES_WRITTEN] == 0;
}
