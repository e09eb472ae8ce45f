/* ranking.c: shares of a ranking's total. fleet/query/ranking.c fills the rankings. */
#include "fleet/analysis/ranking.h"

#include <stdlib.h>

#include "model/usage.h"

const char *const iotide_rank_measure_str[] = {"bytes", "time", "metadata", NULL};

static double amount(const struct iotide_consumer *consumer, enum iotide_rank_measure measure)
{
    if (measure == IOTIDE_RANK_BY_BYTES)
        return (double)iotide_known_sum(consumer->bytes_read, consumer->bytes_written);
    return measure == IOTIDE_RANK_BY_TIME ? consumer->io_s : (double)consumer->metadata_ops;
}

double iotide_consumer_share(const struct iotide_ranking *ranking,
                             const struct iotide_consumer *consumer)
{
    return iotide_known_ratio(amount(consumer, ranking->measure),
                              amount(&ranking->total, ranking->measure));
}

void iotide_ranking_free(struct iotide_ranking *ranking)
{
    free(ranking->rows.items);
    iotide_arena_free(&ranking->text);
}
