/* shared_files.h: how unevenly the ranks used a file that several of them share. */
#ifndef IOTIDE_MODEL_SHARED_FILES_H
#define IOTIDE_MODEL_SHARED_FILES_H

#include "model/rollup.h"

struct iotide_rank_share {
    int64_t rank, bytes;
    double seconds; /* in calls */
};

struct iotide_shared_file {
    const char *path;
    enum iotide_layer layer; /* the one with most bytes, if its ranks used several */
    int64_t ranks, bytes;
    struct iotide_rank_share fastest, slowest;
    double time_variance, bytes_variance; /* over the ranks that used it */
};

/* Adds up the shares by rank, and compares the ranks. It sorts `shares`, and sets no path or layer.
 */
struct iotide_shared_file iotide_compare_ranks(struct iotide_rank_share *shares, size_t count);
/* The same as a folded record tells it, which is without the bytes and the number of ranks. */
struct iotide_shared_file iotide_folded_ranks(const struct iotide_table *table, size_t row);

struct iotide_shared_files {
    struct iotide_shared_file *items; /* most bytes first */
    size_t count, capacity;
};

/* Lists them for the counted layers together, and for MPI-IO. The caller frees `items`, even if
 * memory ran out (-1). */
int iotide_shared_files_of(const struct iotide_rollup *rollup, struct iotide_shared_files *files);

#endif
