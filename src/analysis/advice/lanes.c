#include "analysis/advice/lanes.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"

/* The lanes in order of their ends. */
struct iotide_lane_step {
    double end_s;
    uint32_t lane;
    uint32_t before; /* how many steps ended before this one began */
    double best_s;   /* scratch: the heaviest chain up to here */
};

static int add_lane(struct iotide_lanes *lanes, int64_t rank, double start_s, double end_s)
{
    bool is_timed = start_s >= 0 && end_s > start_s;
    struct iotide_lane *lane = iotide_push(&lanes->all);
    if (!lane)
        return -1;
    *lane = (struct iotide_lane){rank, is_timed ? start_s : -1, is_timed ? end_s : INFINITY, 1};
    if (rank < 0 || iotide_map_get(&lanes->by_rank, (uint64_t)rank) != IOTIDE_NONE)
        return 0;
    return iotide_map_put(&lanes->by_rank, (uint64_t)rank, (uint32_t)lanes->all.count - 1);
}

/* Darshan lists a rank only if it has records of its own. */
static int add_slowest_ranks(const struct iotide_table *table, struct iotide_lanes *lanes)
{
    const struct iotide_column *ranks =
        table->row_count ? iotide_table_find(table, IOTIDE_COUNTER_SLOWEST_RANK) : NULL;
    for (size_t row = 0; ranks && row < table->row_count; row++) {
        if (iotide_table_process(table, row) != IOTIDE_NONE)
            continue;
        int64_t rank = iotide_column_get(ranks, row);
        if (rank >= 0 && rank < lanes->rank_count &&
            iotide_map_get(&lanes->by_rank, (uint64_t)rank) == IOTIDE_NONE &&
            add_lane(lanes, rank, IOTIDE_UNKNOWN, IOTIDE_UNKNOWN) < 0)
            return -1;
    }
    return 0;
}

static int by_end(const void *left, const void *right)
{
    const struct iotide_lane_step *a = left, *b = right;
    return iotide_order(a->end_s, b->end_s);
}

static int order_steps(struct iotide_lanes *lanes)
{
    size_t count = lanes->all.count;
    struct iotide_lane_step *steps = lanes->steps = calloc(count + 1, sizeof *steps);
    if (!steps)
        return -1;
    for (uint32_t i = 0; i < count; i++)
        steps[i] = (struct iotide_lane_step){.end_s = lanes->all.items[i].end_s, .lane = i};
    qsort(steps, count, sizeof *steps, by_end);
    for (uint32_t i = 0; i < count; i++) {
        double start_s = lanes->all.items[steps[i].lane].start_s;
        uint32_t low = 0, high = start_s < steps[0].end_s ? 0 : i;
        while (low < high) {
            uint32_t middle = low + (high - low) / 2;
            if (steps[middle].end_s <= start_s)
                low = middle + 1;
            else
                high = middle;
        }
        steps[i].before = low;
    }
    return 0;
}

int iotide_lanes_of(const struct iotide_job *job, struct iotide_lanes *lanes)
{
    bool has_ranks = !job->ranks_are_processes && job->rank_count > 0;
    *lanes = (struct iotide_lanes){.rank_count = has_ranks ? job->rank_count : 0};
    for (size_t i = 0; i < job->processes.count; i++) {
        const struct iotide_process *process = &job->processes.items[i];
        if (add_lane(lanes, has_ranks ? process->rank : IOTIDE_UNKNOWN, process->start_s,
                     process->end_s) < 0)
            return -1;
    }
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if (iotide_layer_role(layer) != IOTIDE_ROLE_FACTS &&
            add_slowest_ranks(&job->layers[layer], lanes) < 0)
            return -1;
    return order_steps(lanes);
}

void iotide_lanes_free(struct iotide_lanes *lanes)
{
    free(lanes->all.items);
    free(lanes->steps);
    iotide_map_free(&lanes->by_rank);
}

int iotide_load_add(const struct iotide_lanes *lanes, struct iotide_load *load, uint32_t lane,
                    double amount)
{
    if (!load->own && !(load->own = calloc(lanes->all.count + 1, sizeof *load->own)))
        return -1;
    load->own[lane] += amount;
    return 0;
}

int iotide_load_spread(const struct iotide_lanes *lanes, struct iotide_load *load, double total,
                       int64_t rank, double part)
{
    double ranks = iotide_max(1, (double)lanes->rank_count);
    uint32_t lane = rank >= 0 ? iotide_map_get(&lanes->by_rank, (uint64_t)rank) : IOTIDE_NONE;
    if (lane == IOTIDE_NONE || ranks < 2 || !(part >= 0)) {
        load->common += total / ranks;
        return 0;
    }
    part = iotide_min(part, total);
    double others = (total - part) / (ranks - 1);
    load->common += others;
    return iotide_load_add(lanes, load, lane, part - others);
}

double iotide_load_wall_s(const struct iotide_lanes *lanes, const struct iotide_load *load)
{
    struct iotide_lane_step *steps = lanes->steps;
    double best_s = 0, scale = lanes->all.count ? 0 : 1;
    for (size_t i = 0; i < lanes->all.count; i++) {
        const struct iotide_lane *lane = &lanes->all.items[steps[i].lane];
        double own_s = load->own ? load->own[steps[i].lane] * lane->scale : 0;
        best_s =
            iotide_max(best_s, own_s + (steps[i].before ? steps[steps[i].before - 1].best_s : 0));
        steps[i].best_s = best_s;
        scale = iotide_max(scale, lane->scale);
    }
    return best_s + load->common * scale;
}
