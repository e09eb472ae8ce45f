/* mpi.c: splits the ranks' time into I/O, MPI's communication and the rest. */
#include <math.h>

#include "analysis/summary/parts.h"

static void add_rank(struct iotide_time_split *split, const struct iotide_rank *rank)
{
    if (!(rank->mpi_s >= 0 && rank->wall_s >= 0 && rank->busy.seconds >= 0))
        return;
    /* Threads that talk at the same time, or during I/O, can add up to more than there is. */
    double left_s = fmax(0, rank->wall_s - rank->busy.seconds);
    split->ranks++;
    split->io_s += rank->busy.seconds;
    split->mpi_s += fmin(rank->mpi_s, left_s);
    split->other_s += fmax(0, left_s - rank->mpi_s);
    split->is_estimate |= rank->busy.is_estimate || rank->mpi_s > left_s;
}

void iotide_summarise_communication(struct iotide_summary *summary, const uint32_t *row_of)
{
    const struct iotide_table *table = &summary->job->layers[IOTIDE_LAYER_APMPI];
    const struct iotide_column *seconds = iotide_table_find(table, IOTIDE_COUNTER_TOTAL_COMM_TIME);
    for (size_t row = 0; seconds && row < table->row_count; row++) {
        uint32_t process = iotide_table_process(table, row);
        if (process == IOTIDE_NONE || row_of[process] == IOTIDE_NONE)
            continue;
        struct iotide_rank *rank = &summary->ranks.items[row_of[process]];
        rank->mpi_s = iotide_known_double_sum(rank->mpi_s, iotide_column_get_double(seconds, row));
    }
    for (size_t i = 0; i < summary->ranks.count; i++)
        add_rank(&summary->time_split, &summary->ranks.items[i]);
}
