/* survey.h: a job's records regrouped by file, which is how the rules look at them. */
#ifndef IOTIDE_ANALYSIS_ADVICE_SURVEY_H
#define IOTIDE_ANALYSIS_ADVICE_SURVEY_H

#include "analysis/advice/lanes.h"
#include "analysis/advice/layer_view.h"

struct iotide_row_place {
    uint32_t layer, row;
};

/* What one layer did to one file and its datasets, over all processes. */
struct iotide_use {
    enum iotide_layer layer;
    const struct iotide_layer_view *view;
    const struct iotide_row_place *rows;
    size_t row_count;
    int64_t users; /* its rows, with a folded one as all ranks */
    struct iotide_usage usage;
    double opens; /* without the dup, fileno and fdopen calls that Darshan counts among them */
    double transfers[IOTIDE_DIRECTION_COUNT]; /* calls on the file: for a stream, libc's if known */
    double extents[IOTIDE_DIRECTION_COUNT];   /* the highest offset plus one, or unknown */
    bool is_topmost;                          /* no layer above it moved the file's bytes */
    bool is_outermost; /* the program waited in this layer, and any other ran beneath it */
};

enum iotide_medium {
    IOTIDE_MEDIUM_LOCAL,  /* a disk or memory of the node */
    IOTIDE_MEDIUM_REMOTE, /* a parallel or network file system, or an object store */
};

struct iotide_surveyed_file {
    uint32_t index;
    const struct iotide_object *object;
    enum iotide_medium medium;
    bool belongs_to_mpi;
    size_t use_count;
    struct iotide_use uses[IOTIDE_LAYER_COUNT]; /* in the order of the layers */
    const struct iotide_use *bottom;  /* the storage layer that moved most bytes, or NULL */
    const struct iotide_use *library; /* the one in which the program moved the bytes, or NULL */
    const struct iotide_row_place *layout; /* one of its LUSTRE rows, or NULL */
};

struct iotide_survey {
    const struct iotide_job *job;
    struct iotide_layer_view *views[IOTIDE_LAYER_COUNT]; /* NULL for a layer without rows */
    struct iotide_row_place *rows;
    uint32_t *starts; /* object i has rows[starts[i]] up to rows[starts[i + 1]] */
    uint8_t *media;   /* of each mount */
};

/* -1 if memory ran out. Free it either way. */
int iotide_survey_of(const struct iotide_job *job, struct iotide_survey *survey);
void iotide_survey_free(struct iotide_survey *survey);
/* Adds the time in the outermost calls to the lanes that spent it. -1 if memory ran out. */
int iotide_survey_time(const struct iotide_survey *survey, const struct iotide_lanes *lanes,
                       struct iotide_load *load);
/* False if no layer used the object as a file. */
bool iotide_survey_file(const struct iotide_survey *survey, uint32_t object,
                        struct iotide_surveyed_file *file);

static inline bool iotide_is_users_file(const struct iotide_surveyed_file *file)
{
    return file->object->kind == IOTIDE_OBJECT_FILE && !file->belongs_to_mpi;
}

static inline bool iotide_is_storage(const struct iotide_use *use)
{
    return use->view->is_storage;
}

/* Objects on a server are never opened: each request names one, and pays for that. */
static inline bool iotide_is_by_request(enum iotide_layer layer)
{
    return layer == IOTIDE_LAYER_REMOTE_HTTP || layer == IOTIDE_LAYER_REMOTE_HDFS;
}

/* The part of a use that is its row number `at`. */
struct iotide_use iotide_use_of_row(const struct iotide_survey *survey,
                                    const struct iotide_use *use, size_t at);
/* NULL if that layer did not use the file. */
const struct iotide_use *iotide_use_in(const struct iotide_surveyed_file *file,
                                       enum iotide_layer layer);

static inline double iotide_use_calls(const struct iotide_use *use, size_t direction)
{
    return (double)use->usage.metrics[direction == IOTIDE_READING ? IOTIDE_READS : IOTIDE_WRITES];
}

static inline double iotide_use_bytes(const struct iotide_use *use, size_t direction)
{
    enum iotide_metric figure =
        direction == IOTIDE_READING ? IOTIDE_BYTES_READ : IOTIDE_BYTES_WRITTEN;
    return (double)use->usage.metrics[figure];
}

/* Of one row, and of all. These are unknown for a column that is NULL. */
int64_t iotide_use_cell(const struct iotide_use *use, size_t at, enum iotide_clue clue);
int64_t iotide_use_column_sum(const struct iotide_use *use, const struct iotide_column *column);
int64_t iotide_use_most(const struct iotide_use *use, enum iotide_clue clue);

static inline double iotide_use_sum(const struct iotide_use *use, enum iotide_clue clue)
{
    const struct iotide_column *column = use->view->clues[clue];
    if (!column || use->view->is_blank[clue])
        return column ? 0 : IOTIDE_UNKNOWN;
    return (double)iotide_use_column_sum(use, column);
}

/* Likewise, for where an unknown count may be left out of a sum. */
static inline double iotide_use_count(const struct iotide_use *use, enum iotide_clue clue)
{
    double sum = iotide_use_sum(use, clue);
    return sum > 0 ? sum : 0;
}

/* Of a pair of clues, the one for this direction. */
static inline enum iotide_clue iotide_clue_for(enum iotide_clue of_reads, size_t direction)
{
    return (enum iotide_clue)(of_reads + direction);
}

/* Adds these shares of the use's time in each activity to the lanes that spent it. Returns the
 * seconds added, or -1 if memory ran out. */
double iotide_use_charge(const struct iotide_use *use, const double shares[IOTIDE_ACTIVITY_COUNT],
                         const struct iotide_lanes *lanes, struct iotide_load *load);

#endif
