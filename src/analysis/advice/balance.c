#include "analysis/advice/balance.h"

#include <math.h>
#include <stdlib.h>

/* A rank takes part if it moves this much of what the one in question does. */
static const double LEAST_PART = 0.01;

static int add_bytes(struct iotide_balance *balance, const struct iotide_lanes *lanes,
                     const struct iotide_use *use, size_t at)
{
    uint32_t row = use->rows[at].row, process = iotide_table_process(use->view->table, row);
    double bytes[IOTIDE_DIRECTION_COUNT];
    for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++) {
        const struct iotide_column *column =
            use->view->clues[iotide_clue_for(IOTIDE_CLUE_BYTES_READ, way)];
        bytes[way] = column ? iotide_max(0, (double)iotide_column_get(column, row)) : 0;
    }
    int result = 0;
    for (size_t way = 0; result == 0 && way < IOTIDE_DIRECTION_COUNT; way++) {
        if (!(bytes[way] > 0))
            continue;
        if (process != IOTIDE_NONE) {
            result = iotide_load_add(lanes, &balance->bytes[way], process, bytes[way]);
            continue;
        }
        double slowest = (double)iotide_use_cell(use, at, IOTIDE_CLUE_SLOWEST_RANK_BYTES);
        balance->is_blurred |= slowest < 0;
        result = iotide_load_spread(lanes, &balance->bytes[way], bytes[way],
                                    iotide_use_cell(use, at, IOTIDE_CLUE_SLOWEST_RANK),
                                    slowest * bytes[way] / (bytes[0] + bytes[1]));
    }
    return result;
}

int iotide_balance_add(struct iotide_balance *balance, const struct iotide_lanes *lanes,
                       const struct iotide_surveyed_file *file)
{
    static const double ONLY[][IOTIDE_ACTIVITY_COUNT] = {{1, 0, 0}, {0, 1, 0}};
    if (lanes->rank_count < 2 || file->object->kind == IOTIDE_OBJECT_SYSTEM)
        return 0;
    for (size_t i = 0; i < file->use_count; i++) {
        const struct iotide_use *use = &file->uses[i];
        for (size_t at = 0; use->is_topmost && at < use->row_count; at++)
            if (add_bytes(balance, lanes, use, at) < 0)
                return -1;
        for (size_t way = 0; use->is_outermost && way < IOTIDE_DIRECTION_COUNT; way++)
            if (iotide_use_charge(use, ONLY[way], lanes, &balance->seconds[way]) < 0)
                return -1;
    }
    return 0;
}

/* Moves what a rank's later processes did into the lane of its first. */
static void gather_ranks(const struct iotide_lanes *lanes, struct iotide_load *load, bool is_time)
{
    for (uint32_t i = 0; load->own && i < lanes->all.count; i++) {
        const struct iotide_lane *lane = &lanes->all.items[i];
        double amount = load->own[i] * (is_time ? lane->scale : 1);
        load->own[i] = 0;
        if (lane->rank >= 0)
            load->own[iotide_map_get(&lanes->by_rank, (uint64_t)lane->rank)] += amount;
    }
}

static void add_peers(struct iotide_spread *spread, double count, double bytes, double seconds)
{
    spread->all_bytes += count * bytes;
    if (bytes < spread->bytes * LEAST_PART)
        return;
    spread->peers += count;
    spread->peer_bytes += count * bytes;
    spread->peer_seconds += count * seconds;
}

static struct iotide_spread spread_of(const struct iotide_lanes *lanes,
                                      const struct iotide_load *bytes,
                                      const struct iotide_load *seconds,
                                      const struct iotide_load *key)
{
    struct iotide_spread spread = {.rank = IOTIDE_UNKNOWN};
    double most = key->common;
    for (uint32_t i = 0; i < lanes->all.count; i++) {
        if (iotide_load_of(key, i) > most) {
            most = iotide_load_of(key, i);
            spread.rank = lanes->all.items[i].rank;
            spread.lane = i;
        }
    }
    if (spread.rank < 0)
        return spread;
    spread.seconds = iotide_load_of(seconds, spread.lane);
    spread.all_bytes = spread.bytes = iotide_load_of(bytes, spread.lane);
    for (uint32_t i = 0; i < lanes->all.count; i++)
        if (i != spread.lane &&
            iotide_map_get(&lanes->by_rank, (uint64_t)lanes->all.items[i].rank) == i)
            add_peers(&spread, 1, iotide_load_of(bytes, i), iotide_load_of(seconds, i));
    double unlisted = (double)lanes->rank_count - (double)lanes->by_rank.count;
    add_peers(&spread, iotide_max(0, unlisted), bytes->common, seconds->common);
    spread.peer_bytes /= iotide_max(1, spread.peers);
    spread.peer_seconds /= iotide_max(1, spread.peers);
    return spread;
}

void iotide_balance_finish(struct iotide_balance *balance, const struct iotide_lanes *lanes)
{
    for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++) {
        struct iotide_load *bytes = &balance->bytes[way], *seconds = &balance->seconds[way];
        gather_ranks(lanes, bytes, false);
        gather_ranks(lanes, seconds, true);
        balance->busiest[way] = spread_of(lanes, bytes, seconds, bytes);
        balance->slowest[way] = spread_of(lanes, bytes, seconds, seconds);
    }
}

void iotide_balance_free(struct iotide_balance *balance)
{
    for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++) {
        free(balance->bytes[way].own);
        free(balance->seconds[way].own);
    }
}
