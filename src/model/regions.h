/* regions.h: a job's tree of code regions, and a table of what was measured in them.
 *
 * The table keeps rows and columns as its source had them. A column says what it means, if that is
 * something that iotide understands; analysis/regions.h gives the same figures for every source.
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
    IOTIDE_ROOT_REGION = 0, /* has no name; what is its own happened outside all regions */
    IOTIDE_MOST_REGION_METRICS = 4096,
    IOTIDE_MOST_REGION_CELLS = 1 << 30,
};

/* A path of nested regions. They are in order of first visit, so a parent comes before its child.
 */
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
    IOTIDE_OF_PROCESS, /* for rows that have one; the rest are over ranks, for rows that do not */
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

/* What a column is. Its name is unique in the job. */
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

/* Consecutive passes of a loop in one thread. Its I/O is inclusive, or IOTIDE_UNKNOWN. */
struct iotide_loop_block {
    uint32_t region, process; /* as in a row */
    int64_t first, count;     /* the number of its first pass, and how many it has */
    double start_s, time_s;   /* when the first began, and the time inside them all */
    double shortest_s, longest_s, io_s;
    int64_t bytes_read, bytes_written;
};

/* A zeroed one is that of a job with no regions; it does not even have the root. */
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

static inline bool iotide_measure_nests(enum iotide_measure measure)
{
    return measure >= IOTIDE_MEASURE_TIME && measure <= IOTIDE_MEASURE_IO_TIME;
}

static inline bool iotide_measure_is_io(enum iotide_measure measure)
{
    return iotide_measure_nests(measure) && measure != IOTIDE_MEASURE_TIME;
}

/* For readers to ask before each row: a small file could name many rows and many columns. */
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

/* True for another tool's profile of regions, which did not watch files: it has no records, but not
 * because nothing was done. */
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
