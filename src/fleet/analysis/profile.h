/* profile.h: the metrics by which one job is compared with others. Any may be IOTIDE_UNKNOWN. */
#ifndef IOTIDE_FLEET_ANALYSIS_PROFILE_H
#define IOTIDE_FLEET_ANALYSIS_PROFILE_H

#include "analysis/summary/summary.h"

/* X(identifier, column) */
#define IOTIDE_PROFILE_COUNTS(X)            \
    X(PROCESSES, "processes")               \
    X(FILES, "files")                       \
    X(UNIQUE_FILES, "unique_files")         \
    X(READ_ONLY_FILES, "read_only_files")   \
    X(WRITE_ONLY_FILES, "write_only_files") \
    X(SEEKS, "seeks")                       \
    X(SYNCS, "syncs")                       \
    X(POSITIONAL, "placed_accesses")        \
    X(SEQUENTIAL, "sequential")             \
    X(CONSECUTIVE, "consecutive")           \
    X(MISALIGNED, "misaligned")

#define IOTIDE_PROFILE_ENUM(identifier, column) IOTIDE_PROFILE_##identifier,
enum iotide_profile_count { IOTIDE_PROFILE_COUNTS(IOTIDE_PROFILE_ENUM) IOTIDE_PROFILE_COUNT };

struct iotide_profile {
    double wall_s;
    double throughput; /* bytes over busy time */
    struct iotide_usage usage;
    int64_t counts[IOTIDE_PROFILE_COUNT];
    int64_t sizes[IOTIDE_DIRECTION_COUNT][IOTIDE_SIZE_BIN_COUNT];
};

struct iotide_profile iotide_profile_of(const struct iotide_summary *summary);

#endif
