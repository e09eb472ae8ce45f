/* features.h: a job's I/O as a feature vector for clustering: shares from 0 to 1, then
 * magnitudes as log10(1 + x). Throughput is not a feature, so that jobs in one cluster can be
 * compared by it. */
#ifndef IOTIDE_FLEET_ANALYSIS_FEATURES_H
#define IOTIDE_FLEET_ANALYSIS_FEATURES_H

#include "base/units.h"
#include "fleet/analysis/profile.h"

enum iotide_feature {
    /* Shares */
    IOTIDE_FEATURE_READ,   /* of the bytes */
    IOTIDE_FEATURE_UNIQUE, /* of the files: used by one process */
    IOTIDE_FEATURE_READ_ONLY,
    IOTIDE_FEATURE_WRITE_ONLY,
    IOTIDE_FEATURE_SEQUENTIAL, /* of the accesses */
    IOTIDE_FEATURE_CONSECUTIVE,
    IOTIDE_FEATURE_MISALIGNED,
    IOTIDE_FEATURE_SIZES, /* the bins of reads, then those of writes */
    /* Magnitudes */
    IOTIDE_FEATURE_BYTES = IOTIDE_FEATURE_SIZES + IOTIDE_DIRECTION_COUNT * IOTIDE_SIZE_BIN_COUNT,
    IOTIDE_FEATURE_OPERATIONS,
    IOTIDE_FEATURE_FILES,
    IOTIDE_FEATURE_PROCESSES,
    IOTIDE_FEATURE_RUN_TIME,
    IOTIDE_FEATURE_OPENS,
    IOTIDE_FEATURE_SEEKS,
    IOTIDE_FEATURE_STATS, /* calls of stat() */
    IOTIDE_FEATURE_SYNCS,
    IOTIDE_FEATURE_COUNT,
};

/* A distance needs a number on every axis, so here alone what was not measured counts as 0. */
void iotide_features_of(const struct iotide_profile *profile, float *features);

/* In JSON and CSV: "read_share", "log_bytes". */
const char *iotide_feature_key(enum iotide_feature feature);
/* What it measures: "bytes read", "run time". */
const char *iotide_feature_label(enum iotide_feature feature);
/* Describes a job that has more, or less, of the feature than others: "long runs". NULL if that
 * direction is not worth reporting. */
const char *iotide_feature_trait(enum iotide_feature feature, bool more);
/* A value in its own unit: "12 %", "3.20 GiB". */
struct iotide_number iotide_feature_text(enum iotide_feature feature, double value);

static inline bool iotide_feature_is_share(enum iotide_feature feature)
{
    return feature < IOTIDE_FEATURE_BYTES;
}

#endif
