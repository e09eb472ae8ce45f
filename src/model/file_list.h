/* file_list.h: lists a job's records by file and layer, or by directory and layer. A dataset is
 * listed by itself here, and not under its file. */
#ifndef IOTIDE_MODEL_FILE_LIST_H
#define IOTIDE_MODEL_FILE_LIST_H

#include "model/file_stats.h"

/* X(identifier, name). All but the path put the largest first. */
#define IOTIDE_FILE_ORDERS(X)   \
    X(BYTES, "bytes")           \
    X(READ, "read")             \
    X(WRITTEN, "written")       \
    X(TIME, "time")             \
    X(OPERATIONS, "operations") \
    X(OPENS, "opens")           \
    X(READS, "reads")           \
    X(WRITES, "writes")         \
    X(STATS, "stats")           \
    X(ERRORS, "errors")         \
    X(PATH, "path")

#define IOTIDE_FILE_ORDER_ENUM(identifier, name) IOTIDE_BY_##identifier,
enum iotide_file_order { IOTIDE_FILE_ORDERS(IOTIDE_FILE_ORDER_ENUM) };

/* A zeroed query asks for every file, by bytes. */
struct iotide_file_query {
    IOTIDE_ARRAY(const char *) included, excluded; /* patterns of base/glob.h */
    iotide_layer_set layers;                       /* 0 for all */
    bool one_rank, by_directory;
    int64_t rank;
    int64_t depth; /* directories are cut to this many components; 0 for no limit */
    enum iotide_file_order order;
};

struct iotide_files {
    IOTIDE_ARRAY(struct iotide_file) rows;
    size_t rankless_rows; /* left out by `one_rank` because they are folded over all ranks */
    struct iotide_arena arena;
};

/* The result points into the job, and must be freed even if memory ran out (-1). */
int iotide_files_of(const struct iotide_job *job, const struct iotide_file_query *query,
                    struct iotide_files *files);
int iotide_list_files(const struct iotide_rollup *rollup, const struct iotide_file_query *query,
                      struct iotide_files *files);
void iotide_files_free(struct iotide_files *files);

/* How many directories stand for files that were not recorded one by one. */
size_t iotide_folded_directories(const struct iotide_job *job);

#endif
