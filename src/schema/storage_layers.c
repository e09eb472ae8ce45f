#include "schema/storage_layers.h"

#include "schema/library_layers.h"

#define NAME(name) #name,
#define KIND(name) (1u << IOTIDE_KIND_##name)

static const char *const GDS[] = {IOTIDE_GDS_COUNTERS(NAME)};
static const char *const REMOTE[] = {IOTIDE_REMOTE_COUNTERS(NAME)};
static const char *const DFS[] = {IOTIDE_DFS_COUNTERS(NAME)};
static const char *const DAOS[] = {IOTIDE_DAOS_COUNTERS(NAME)};

#define LAYER(name, identifier, list, ...)                            \
    const struct iotide_library_layer iotide_library_layer_##name = { \
        .layer = IOTIDE_LAYER_##identifier,                           \
        .moves_data = true,                                           \
        .has_plain_sizes = true,                                      \
        .counters = list,                                             \
        .counter_count = IOTIDE_##list##_COUNT,                       \
        __VA_ARGS__}

#define REMOTE_FACTS                                                                             \
    .has_offsets = true, .is_backend = true, .times_in_ns = true,                                \
    .kinds = KIND(READ) | KIND(WRITE) | KIND(OPEN) | KIND(STAT) | KIND(UNLINK) | KIND(READDIR) | \
             KIND(MKDIR) | KIND(RENAME)

LAYER(gds, GDS, GDS, .has_offsets = true, .is_backend = true,
      .kinds = KIND(READ) | KIND(WRITE) | KIND(OPEN) | KIND(CLOSE));
LAYER(http, REMOTE_HTTP, REMOTE, REMOTE_FACTS);
LAYER(hdfs, REMOTE_HDFS, REMOTE, REMOTE_FACTS);
LAYER(dfs, DFS, DFS, .kinds = KIND(CLOSE));
LAYER(daos, DAOS, DAOS, .kinds = KIND(CLOSE));
