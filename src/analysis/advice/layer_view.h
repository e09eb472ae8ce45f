/* layer_view.h: the columns of one layer that the rules ask for, each looked up once. */
#ifndef IOTIDE_ANALYSIS_ADVICE_LAYER_VIEW_H
#define IOTIDE_ANALYSIS_ADVICE_LAYER_VIEW_H

#include "model/usage.h"
#include "schema/histograms.h"

/* clang-format off */
/* A read's counter stands just before the write's. */
#define IOTIDE_CLUES(X)                                                                         \
    X(BYTES_READ) X(BYTES_WRITTEN) X(ACCESS1_ACCESS) X(ACCESS1_COUNT)                           \
    X(CONSEC_READS) X(CONSEC_WRITES) X(SEQ_READS) X(SEQ_WRITES)                                 \
    X(MAX_BYTE_READ) X(MAX_BYTE_WRITTEN) X(BUFFER_READS) X(BUFFER_WRITES)                       \
    X(COLL_READS) X(COLL_WRITES) X(SPLIT_READS) X(SPLIT_WRITES) X(NB_READS) X(NB_WRITES)        \
    X(CLOSES) X(DUPS) X(FILENOS) X(FDOPENS) X(SEEKS) X(READDIRS) X(FSYNCS) X(FDSYNCS)           \
    X(UNLINKS) X(MKDIRS) X(RMDIRS) X(RENAME_SOURCES)                                            \
    X(FLUSHES) X(VIEWS) X(ASYNC_READS) X(ASYNC_WRITES) X(FAILED_ENOENT) X(FAILED_ENOTDIR)       \
    X(FILE_NOT_ALIGNED) X(FILE_ALIGNMENT) X(OFFSETS_INFERRED) X(HELPER_WRITES)                  \
    X(USE_MPIIO_COLLECTIVE) X(DATATYPE_SIZE) X(DATASPACE_NDIMS) X(FILE_REC_ID)                  \
    X(SLOWEST_RANK) X(SLOWEST_RANK_BYTES) X(F_SLOWEST_RANK_TIME) X(RANGES)
/* clang-format on */

#define IOTIDE_CLUE_ENUM(name) IOTIDE_CLUE_##name,
enum iotide_clue { IOTIDE_CLUES(IOTIDE_CLUE_ENUM) IOTIDE_CLUE_COUNT };

enum { IOTIDE_SHAPE_RANK = 5, IOTIDE_COMMON_SHAPES = 4 };

/* Columns are NULL where the layer lacks the counter. */
struct iotide_layer_view {
    const struct iotide_table *table;
    bool is_storage;
    struct iotide_usage_reader reader;
    const struct iotide_column *clues[IOTIDE_CLUE_COUNT];
    bool is_blank[IOTIDE_CLUE_COUNT]; /* zero in every row */
    const struct iotide_column *sizes[IOTIDE_DIRECTION_COUNT][IOTIDE_SIZE_BIN_COUNT];
    const struct iotide_column *write_latencies[IOTIDE_LATENCY_BIN_COUNT];
    /* Of H5D, as the counters number their dimensions. */
    const struct iotide_column *chunk[IOTIDE_SHAPE_RANK];
    struct iotide_shape_view {
        const struct iotide_column *count, *lengths[IOTIDE_SHAPE_RANK];
    } shapes[IOTIDE_COMMON_SHAPES];
};

/* For the caller to free(). NULL if memory ran out. */
struct iotide_layer_view *iotide_layer_view_of(const struct iotide_job *job,
                                               enum iotide_layer layer);

#endif
