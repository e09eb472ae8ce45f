/* sweep.c: builds, sorts and frees the benchmark runs that sweep.h describes. */
#include "model/sweep.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"

struct iotide_run *iotide_sweep_add_run(struct iotide_sweep *sweep)
{
    struct iotide_run *run = iotide_push(&sweep->runs);
    if (run) {
        run->id = run->timestamp = run->engine = run->frontend = run->dataset = run->scale = "";
        run->workers = run->iterations = IOTIDE_UNKNOWN;
    }
    return run;
}

struct iotide_trial *iotide_run_add_trial(struct iotide_run *run, const char *query)
{
    struct iotide_trial *trial = query ? iotide_push(&run->trials) : NULL;
    if (trial)
        *trial =
            (struct iotide_trial){query, NULL, IOTIDE_UNKNOWN, IOTIDE_UNKNOWN, run->ranks.count, 0};
    return trial;
}

struct iotide_rank_io *iotide_run_add_rank(struct iotide_run *run, int64_t rank)
{
    struct iotide_rank_io *io = iotide_push(&run->ranks);
    if (!io)
        return NULL;
    *io = (struct iotide_rank_io){.rank = rank, .backends = ""};
    io->operations = io->bytes_read = io->bytes_written = IOTIDE_UNKNOWN;
    io->busy_s = io->wall_s = IOTIDE_UNKNOWN;
    run->trials.items[run->trials.count - 1].rank_count++;
    return io;
}

static double number_of(const char *text)
{
    char *end;
    double number = strtod(text, &end);
    return *text && !*end && isfinite(number) ? number : INFINITY;
}

int iotide_label_order(const char *a, const char *b)
{
    double x = number_of(a), y = number_of(b);
    return x != y ? iotide_order(x, y) : strverscmp(a, b);
}

static int by_query(const void *left, const void *right)
{
    const struct iotide_trial *a = left, *b = right;
    int order = iotide_label_order(a->query, b->query);
    return order ? order : iotide_order(a->iteration, b->iteration);
}

static int by_rank(const void *left, const void *right)
{
    const struct iotide_rank_io *a = left, *b = right;
    return iotide_order(a->rank, b->rank);
}

void iotide_run_sort(struct iotide_run *run)
{
    if (run->trials.count)
        qsort(run->trials.items, run->trials.count, sizeof *run->trials.items, by_query);
    for (size_t i = 0; i < run->trials.count; i++) {
        const struct iotide_trial *trial = &run->trials.items[i];
        if (trial->rank_count)
            qsort(run->ranks.items + trial->first_rank, trial->rank_count, sizeof *run->ranks.items,
                  by_rank);
    }
}

void iotide_sweep_drop_run(struct iotide_sweep *sweep)
{
    struct iotide_run *run = &sweep->runs.items[--sweep->runs.count];
    free(run->trials.items);
    free(run->ranks.items);
}

void iotide_sweep_free(struct iotide_sweep *sweep)
{
    while (sweep->runs.count)
        iotide_sweep_drop_run(sweep);
    free(sweep->runs.items);
    iotide_arena_free(&sweep->arena);
    *sweep = (struct iotide_sweep){0};
}
