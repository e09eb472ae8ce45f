/* view.h: any job in the shape of a Darshan log, for writing one or printing as its tools do.
 *
 * Darshan knows ranks and not processes. So processes that share a rank are added up, and those
 * that have none share one more rank after the last.
 */
#ifndef IOTIDE_MODEL_DARSHAN_VIEW_H
#define IOTIDE_MODEL_DARSHAN_VIEW_H

#include "model/darshan/origin.h"

struct iotide_darshan_view {
    const struct iotide_job *job;
    struct iotide_darshan_origin origin;
    bool has_origin;
    int64_t start_ns, end_ns; /* Unix time; 0 if unknown */
    int64_t job_id, rank_count;
    uint32_t *leaders; /* see model/combine.h */
    bool shares_ranks, has_extra_rank;
    const struct iotide_table *tables[IOTIDE_LAYER_COUNT];
    struct iotide_table combined[IOTIDE_LAYER_COUNT];
};

/* The view must be freed on failure too. */
int iotide_darshan_view_of(const struct iotide_job *job, struct iotide_darshan_view *view,
                           struct iotide_error *error);
void iotide_darshan_view_free(struct iotide_darshan_view *view);

/* The number of the batch job, or else the first pid. */
int64_t iotide_darshan_job_id(const struct iotide_job *job);

/* The rank of a process; IOTIDE_DARSHAN_ALL_RANKS for IOTIDE_NONE. */
int64_t iotide_darshan_rank(const struct iotide_darshan_view *view, uint32_t process);
/* The suffix of an object's name: a slash and a star if the object stands for all files in a
 * directory. */
const char *iotide_darshan_name_suffix(const struct iotide_object *object);
bool iotide_darshan_is_partial(const struct iotide_darshan_view *view, int slot);

/* A counter of a table that may lack it. */
struct iotide_darshan_cells {
    const char *name;
    const struct iotide_counter *counter;
    const struct iotide_column *column;
    int64_t absent;
};

/* `name` must be in the schema. */
struct iotide_darshan_cells iotide_darshan_cells(const struct iotide_table *table,
                                                 const char *name);

static inline int64_t iotide_darshan_cell(const struct iotide_darshan_cells *cells, size_t row)
{
    return iotide_column_get_or(cells->column, row, cells->absent);
}

#endif
