/* datasets.h: HDF5's datasets and PnetCDF's variables, with the shapes of their accesses. */
#ifndef IOTIDE_ANALYSIS_REPORT_DATASETS_H
#define IOTIDE_ANALYSIS_REPORT_DATASETS_H

#include "model/rollup.h"

/* The elements along each dimension, first dimension first. `count` is 0 if they are unknown. */
struct iotide_extents {
    size_t count;
    int64_t of[IOTIDE_SHAPE_RANK];
};

struct iotide_dataset_stats {
    uint32_t object;
    enum iotide_layer layer;
    struct iotide_usage usage;
    /* The commonest access, as counted in the process that made it most often. */
    int64_t access_bytes, access_count;
    struct iotide_extents access, chunk;
    /* The fewest chunks that the access touches, and the share of their elements that it uses.
     * Unknown if the dataset is not chunked. */
    double chunks_touched, chunk_share;
};

struct iotide_dataset_list {
    IOTIDE_ARRAY(struct iotide_dataset_stats) all; /* most bytes first */
};

/* Returns -1 if memory ran out. The caller frees `all.items` either way. */
int iotide_dataset_list_of(const struct iotide_rollup *rollup,
                           struct iotide_dataset_list *datasets);

#endif
