/* regions.h: a job's tree of code regions, and a table of what was measured in them.
 *
 * The table keeps rows and columns as its source had them. A column is tagged with its meaning
 * where iotide knows that; analysis/regions.h derives the same metrics from every source.
 */
#ifndef IOTIDE_MODEL_REGIONS_H
#define IOTIDE_MODEL_REGIONS_H

#include <stdbool.h>

#include "base/array.h"
#include "base/map.h"
#include "model/column.h"
#include "schema/region_types.h"

struct iotide_job;

enum {
    IOTIDE_ROOT_REGION = 0, /* unnamed; holds what happened outside all regions */
    IOTIDE_MOST_REGION_METRICS = 4096,
    IOTIDE_MOST_REGION_CELLS = 1 << 30,
};

/* One node of the tree. Nodes are in order of first visit, so a parent precedes its children. */
struct iotide_region {
    const char *name;
    uint32_t parent; /* IOTIDE_NONE for the root */
    enum iotide_region_type kind;
};

/* X(NAME, name, is a time in seconds). Logs store the numbers of these enumerations: add to the
 * end. Operations are all calls on storage, reads and writes among them. */
#define IOTIDE_MEASURES(X)                 \
    X(CALLS, calls, false)                 \
    X(ITERATIONS, iterations, false)       \
    X(TIME, time_s, true)                  \
    X(BYTES_READ, bytes_read, false)       \
    X(BYTES_WRITTEN, bytes_written, false) \
    X(READS, reads, false)                 \
    X(WRITES, writes, false)               \
    X(OPERATIONS, operations, false)       \
    X(IO_TIME, io_s, true)                 \
    X(UNCLOSED, unclosed, false) /* calls that no matching end closed */

#define IOTIDE_MEASURE_CONSTANT(NAME, name, is_time) IOTIDE_MEASURE_##NAME,
enum iotide_measure {
    IOTIDE_MEASURES(IOTIDE_MEASURE_CONSTANT) IOTIDE_MEASURE_COUNT,
    IOTIDE_MEASURE_OTHER = 255,
};

/* Calls, iterations and unclosed calls are a region's own, and the same in both scopes. */
enum iotide_scope { IOTIDE_EXCLUSIVE, IOTIDE_INCLUSIVE, IOTIDE_SCOPE_COUNT };

enum iotide_statistic {
    IOTIDE_OF_PROCESS, /* for a row with a process; the others are for reduced rows */
    IOTIDE_MIN_OF_RANKS,
    IOTIDE_MAX_OF_RANKS,
    IOTIDE_MEAN_OF_RANKS,
    IOTIDE_SUM_OF_RANKS,
};

enum iotide_cell_type {
    IOTIDE_CELL_DOUBLE, /* its bits: iotide_bits_of() */
    IOTIDE_CELL_INTEGER,
    IOTIDE_CELL_UNSIGNED,
    IOTIDE_CELL_ADDRESS,
    IOTIDE_CELL_TEXT, /* from iotide_job_add_blob() */
};

/* Describes a column. The name is unique in the job. */
struct iotide_region_metric {
    const char *name, *alias, *unit; /* the last two may be "" */
    enum iotide_cell_type type;
    enum iotide_measure measure;
    enum iotide_scope scope;
    enum iotide_statistic statistic;
    uint32_t source_flags; /* kept for the format that it came from */
};

struct iotide_region_column {
    struct iotide_region_metric metric;
    struct iotide_column cells, present;
};

/* `process` is IOTIDE_NONE if the row is already reduced over ranks. Rows of the same region and
 * rank add up. */
struct iotide_region_row {
    uint32_t region, process;
};

/* Consecutive iterations of a loop in one thread. Its I/O is inclusive, or IOTIDE_UNKNOWN. */
struct iotide_loop_block {
    uint32_t region, process; /* as in a row */
    int64_t first, count;     /* the first iteration's number, and how many there are */
    double start_s, time_s;   /* when the first began, and the time inside them all */
    double shortest_s, longest_s, io_s;
    int64_t bytes_read, bytes_written;
};

/* Zeroed in a job with no regions, which does not have even the root. */
struct iotide_regions {
    IOTIDE_ARRAY(struct iotide_region) paths;
    IOTIDE_ARRAY(struct iotide_region_row) rows;
    IOTIDE_ARRAY(struct iotide_region_column) columns;
    IOTIDE_ARRAY(struct iotide_loop_block) blocks;
    struct iotide_map path_by_hash, column_by_hash;
};

const char *iotide_region_kind_name(enum iotide_region_type kind);
const char *iotide_measure_name(enum iotide_measure measure);
bool iotide_measure_is_time(enum iotide_measure measure);

/* Whether a region's inclusive value contains its children's. */
static inline bool iotide_measure_nests(enum iotide_measure measure)
{
    return measure >= IOTIDE_MEASURE_TIME && measure <= IOTIDE_MEASURE_IO_TIME;
}

static inline bool iotide_measure_is_io(enum iotide_measure measure)
{
    return iotide_measure_nests(measure) && measure != IOTIDE_MEASURE_TIME;
}

/* Readers check this before adding each row: a small file could declare enough rows and columns to
 * exhaust memory. */
static inline bool iotide_region_table_has_room(const struct iotide_regions *regions)
{
    return (regions->rows.count + 1) * (regions->columns.count + 1) <= IOTIDE_MOST_REGION_CELLS;
}

static inline bool iotide_region_cell_exists(const struct iotide_region_column *column, size_t row)
{
    return iotide_column_get(&column->present, row);
}

struct iotide_region_path {
    char text[4096];
};

/* The names from the top down, joined by slashes; "..." stands for a beginning that does not fit.
 * It is empty for the root, and for a region that the job lacks. */
struct iotide_region_path iotide_region_path(const struct iotide_job *job, uint32_t region);

/* True for another tool's region profile. Such a job has no file records because files were not
 * observed, which must not be reported as "no I/O". */
bool iotide_job_has_only_regions(const struct iotide_job *job);

/* NAN if the row has no such cell, or it is text. */
double iotide_region_number(const struct iotide_region_column *column, size_t row);

/* These yield IOTIDE_NONE or -1 if memory ran out, and copy the text given. */

/* Adds the root, if the job lacks it. */
int iotide_job_start_regions(struct iotide_job *job);
/* The child of `parent` that has this name and kind; it is added if it is new. */
uint32_t iotide_job_region(struct iotide_job *job, uint32_t parent, const char *name,
                           enum iotide_region_type kind);
/* The column of this name; it is added if it is new and IOTIDE_MOST_REGION_METRICS allows. */
uint32_t iotide_job_region_column(struct iotide_job *job,
                                  const struct iotide_region_metric *metric);
/* A row with no cells. */
uint32_t iotide_job_add_region_row(struct iotide_job *job, uint32_t region, uint32_t process);
int iotide_job_set_region_cell(struct iotide_job *job, uint32_t row, uint32_t column, int64_t cell);
/* Sets a process's measure, in a column of iotide's own naming. */
int iotide_job_set_region_measure(struct iotide_job *job, uint32_t row, enum iotide_measure measure,
                                  enum iotide_scope scope, double value);

void iotide_regions_free(struct iotide_regions *regions);

#endif
