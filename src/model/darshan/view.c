/* view.c: maps a job's processes, times and tables to Darshan's ranks, dates and modules. */
#include "model/darshan/view.h"

#include <math.h>
#include <stdlib.h>

#include "model/combine.h"

int64_t iotide_darshan_job_id(const struct iotide_job *job)
{
    char *end;
    int64_t number = strtoll(job->batch_id, &end, 10);
    if (end != job->batch_id)
        return number;
    return job->processes.count && job->processes.items[0].pid > 0 ? job->processes.items[0].pid
                                                                   : 0;
}

static void set_times(struct iotide_darshan_view *view)
{
    const struct iotide_job *job = view->job;
    view->start_ns = job->start_unix_ns > 0 ? job->start_unix_ns : 0;
    /* An old log's wall time includes its last second (see iotide_darshan_is_old()). Subtracting 1
     * ns keeps the end within that second, as the log had it. */
    if (job->wall_s >= 0 && job->wall_s * 1e9 < (double)(INT64_MAX - view->start_ns) / 2)
        view->end_ns =
            view->start_ns + llround(job->wall_s * 1e9) - iotide_darshan_is_old(&view->origin);
}

static void count_ranks(struct iotide_darshan_view *view)
{
    const struct iotide_job *job = view->job;
    view->rank_count = job->rank_count > 0 ? job->rank_count : 0;
    for (uint32_t i = 0; i < job->processes.count; i++) {
        int64_t rank = job->processes.items[i].rank;
        if (rank >= view->rank_count)
            view->rank_count = rank + (rank < INT64_MAX);
        view->shares_ranks = view->shares_ranks || view->leaders[i] != i;
        view->has_extra_rank = view->has_extra_rank || rank < 0;
    }
    if (view->rank_count < INT64_MAX)
        view->rank_count += view->has_extra_rank || !view->rank_count;
}

int iotide_darshan_view_of(const struct iotide_job *job, struct iotide_darshan_view *view,
                           struct iotide_error *error)
{
    *view = (struct iotide_darshan_view){.job = job, .job_id = iotide_darshan_job_id(job)};
    view->has_origin = iotide_darshan_origin_of(job, &view->origin);
    if (!(view->leaders = iotide_rank_leaders(job)))
        return iotide_fail_memory(error);
    set_times(view);
    count_ranks(view);
    for (int layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        view->tables[layer] = view->shares_ranks ? &view->combined[layer] : &job->layers[layer];
        if (view->shares_ranks &&
            iotide_table_by_rank(job, &job->layers[layer], view->leaders, &view->combined[layer]))
            return iotide_fail_memory(error);
    }
    return 0;
}

void iotide_darshan_view_free(struct iotide_darshan_view *view)
{
    free(view->leaders);
    for (int layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        iotide_table_free(&view->combined[layer]);
}

int64_t iotide_darshan_rank(const struct iotide_darshan_view *view, uint32_t process)
{
    if (process == IOTIDE_NONE)
        return IOTIDE_DARSHAN_ALL_RANKS;
    int64_t rank = view->job->processes.items[process].rank;
    return rank < 0 ? view->rank_count - 1 : rank;
}

const char *iotide_darshan_name_suffix(const struct iotide_object *object)
{
    if (object->kind != IOTIDE_OBJECT_SYSTEM && object->kind != IOTIDE_OBJECT_FOLDED)
        return "";
    return strcmp(object->name, "/") == 0 ? "*" : "/*";
}

bool iotide_darshan_is_partial(const struct iotide_darshan_view *view, int slot)
{
    const struct iotide_darshan_module *module = &iotide_darshan_modules[slot];
    const struct iotide_job *job = view->job;
    if (module->layer == IOTIDE_LAYER_COUNT)
        return module->shape == IOTIDE_DARSHAN_HEATMAP && view->origin.slots[slot].partial;
    /* Only a Darshan log says which layer's operations were lost. */
    bool lost_anywhere = job->trace.lost && !job->layers[IOTIDE_LAYER_DXT_POSIX].partial &&
                         !job->layers[IOTIDE_LAYER_DXT_MPIIO].partial;
    return job->layers[module->layer].partial ||
           (module->shape == IOTIDE_DARSHAN_TRACE && lost_anywhere &&
            job->layers[module->traced].row_count);
}

struct iotide_darshan_cells iotide_darshan_cells(const struct iotide_table *table, const char *name)
{
    const struct iotide_counter *counter = iotide_counter_named(name);
    return (struct iotide_darshan_cells){name, counter, iotide_table_find_named(table, name),
                                         iotide_absent_cell(counter)};
}
