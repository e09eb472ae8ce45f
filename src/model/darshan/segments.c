/* segments.c: an external merge sort whose batches are bucketed by list. */
#include "model/darshan/segments.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/map.h"
#include "base/order.h"
#include "base/spill.h"

enum { BATCH_SEGMENTS = 1 << 18 };

/* A sorted run on disk holds lists in rising order, each as a heading followed by its segments. */
union run_cell {
    struct iotide_segment segment;
    struct {
        uint64_t list, count;
    } heading;
};

struct sorted_run {
    struct iotide_spill_reader reader;
    uint64_t unread_lists;
    uint64_t list, left; /* the list being read; `left` is 0 at the end of the run */
};

/* The segments of a list are chained through the batch. */
struct segment_chain {
    uint64_t list;
    uint32_t first, last, count;
};

struct segment_link {
    struct iotide_segment segment;
    uint32_t next;
};

struct iotide_segments {
    IOTIDE_ARRAY(struct segment_link) batch;
    IOTIDE_ARRAY(struct segment_chain) chains;
    struct iotide_map chain_by_list;
    size_t reading; /* the chain that is being read, if there are no runs */
    struct iotide_spill spill;
    IOTIDE_ARRAY(struct sorted_run) runs;
    struct sorted_run *run; /* the one being read */
    struct iotide_segment current;
};

struct iotide_segments *iotide_segments_new(void)
{
    return calloc(1, sizeof(struct iotide_segments));
}

void iotide_segments_free(struct iotide_segments *segments)
{
    if (!segments)
        return;
    iotide_spill_free(&segments->spill);
    free(segments->batch.items);
    free(segments->chains.items);
    free(segments->runs.items);
    iotide_map_free(&segments->chain_by_list);
    free(segments);
}

static int by_list(const void *left, const void *right)
{
    const struct segment_chain *a = left, *b = right;
    return iotide_order(a->list, b->list);
}

static void sort_chains(struct iotide_segments *segments)
{
    if (segments->chains.count)
        qsort(segments->chains.items, segments->chains.count, sizeof(struct segment_chain),
              by_list);
    iotide_map_free(&segments->chain_by_list);
}

static int spill_chain(struct iotide_segments *segments, const struct segment_chain *chain,
                       struct iotide_error *error)
{
    union run_cell cell = {0};
    cell.heading.list = chain->list;
    cell.heading.count = chain->count;
    int result = iotide_spill_add(&segments->spill, &cell, sizeof cell, error);
    for (uint32_t at = chain->first; !result && at != IOTIDE_NONE;
         at = segments->batch.items[at].next)
        result = iotide_spill_add(&segments->spill, &segments->batch.items[at].segment, sizeof cell,
                                  error);
    return result;
}

static int spill(struct iotide_segments *segments, struct iotide_error *error)
{
    struct sorted_run *run = iotide_push(&segments->runs);
    if (!run)
        return iotide_fail_memory(error);
    run->reader.spill = &segments->spill;
    run->reader.offset = iotide_spill_size(&segments->spill);
    run->unread_lists = segments->chains.count;
    sort_chains(segments);
    for (size_t i = 0; i < segments->chains.count; i++)
        if (spill_chain(segments, &segments->chains.items[i], error) < 0)
            return -1;
    segments->chains.count = segments->batch.count = 0;
    return 0;
}

int iotide_segments_add(struct iotide_segments *segments, uint64_t list,
                        const struct iotide_segment *segment, struct iotide_error *error)
{
    if (segments->batch.count == BATCH_SEGMENTS && spill(segments, error) < 0)
        return -1;
    uint32_t at = (uint32_t)segments->batch.count;
    if (iotide_append(&segments->batch, {*segment, IOTIDE_NONE}) < 0)
        return iotide_fail_memory(error);
    uint32_t index = iotide_map_get(&segments->chain_by_list, list);
    if (index != IOTIDE_NONE) {
        struct segment_chain *chain = &segments->chains.items[index];
        segments->batch.items[chain->last].next = at;
        chain->last = at;
        chain->count++;
        return 0;
    }
    if (iotide_append(&segments->chains, {list, at, at, 1}) < 0 ||
        iotide_map_put(&segments->chain_by_list, list, (uint32_t)segments->chains.count - 1) < 0)
        return iotide_fail_memory(error);

    return 0;
}

static int next_list(struct sorted_run *run, struct iotide_error *error)
{
    if (!run->unread_lists)
        return 0;
    run->unread_lists--;
    const union run_cell *cell = iotide_spill_next(&run->reader, sizeof *cell, error);
    if (!cell)
        return -1;
    run->list = cell->heading.list;
    run->left = cell->heading.count;
    return 0;
}

int iotide_segments_finish(struct iotide_segments *segments, struct iotide_error *error)
{
    if (!segments->runs.count) {
        sort_chains(segments);
        return 0;
    }
    int result = spill(segments, error);
    for (size_t i = 0; result == 0 && i < segments->runs.count; i++)
        result = next_list(&segments->runs.items[i], error);
    return result;
}

/* Of the runs that are at the lowest list, the earliest. */
static struct sorted_run *lowest_run(const struct iotide_segments *segments)
{
    struct sorted_run *lowest = segments->runs.items;
    for (struct sorted_run *run = lowest; run < segments->runs.items + segments->runs.count; run++)
        if (run->left && (!lowest->left || run->list < lowest->list))
            lowest = run;
    return lowest;
}

const struct iotide_segment *iotide_segments_next(struct iotide_segments *segments,
                                                  struct iotide_error *error)
{
    if (!segments->runs.count) {
        struct segment_chain *chain = &segments->chains.items[segments->reading];
        const struct segment_link *link = &segments->batch.items[chain->first];
        chain->first = link->next;
        segments->reading += link->next == IOTIDE_NONE;
        return &link->segment;
    }
    struct sorted_run *run = segments->run = segments->run ? segments->run : lowest_run(segments);
    const union run_cell *cell = iotide_spill_next(&run->reader, sizeof *cell, error);
    if (!cell)
        return NULL;
    segments->current = cell->segment;
    if (--run->left > 0)
        return &segments->current;
    segments->run = NULL;
    return next_list(run, error) < 0 ? NULL : &segments->current;
}
