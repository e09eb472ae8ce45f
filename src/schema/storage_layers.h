/* storage_layers.h: the own counters of the layers of cuFile, libcurl and DAOS. */
#ifndef IOTIDE_SCHEMA_STORAGE_LAYERS_H
#define IOTIDE_SCHEMA_STORAGE_LAYERS_H

/* The recorder indexes counters that differ in direction or class, so order matters. */
/* clang-format off */
#define IOTIDE_GDS_COUNTERS(X) \
    X(BATCH_READS) X(BATCH_WRITES) X(STREAM_READS) X(STREAM_WRITES)

#define IOTIDE_REMOTE_COUNTERS(X)                                                       \
    X(F_LOOKUP_TIME) X(F_CONNECT_TIME) X(CONNECTIONS) X(REDIRECTS) X(RETRIES) X(RANGES) \
    X(STATUS_2XX) X(STATUS_3XX) X(STATUS_4XX) X(STATUS_5XX) X(OTHER_BODY_BYTES)

#define IOTIDE_DAOS_PLACE(X) X(POOL_UUID) X(CONTAINER_UUID) X(OBJECT_ID_HIGH) X(OBJECT_ID_LOW)

#define IOTIDE_DFS_COUNTERS(X)                                                          \
    IOTIDE_DAOS_PLACE(X) X(OPENS) X(GLOBAL_OPENS) X(LOOKUPS) X(DUPS)                    \
    X(READS) X(WRITES) X(READXS) X(WRITEXS) X(NB_READS) X(NB_WRITES)                    \
    X(GET_SIZES) X(PUNCHES) X(REMOVES) X(STATS) X(CHUNK_SIZE)

#define IOTIDE_DAOS_COUNTERS(X)                                                         \
    IOTIDE_DAOS_PLACE(X) X(FILE_REC_ID) X(NB_OPS) X(OBJ_OTYPE)                          \
    X(OBJ_OPENS) X(OBJ_FETCHES) X(OBJ_UPDATES) X(OBJ_PUNCHES) X(OBJ_DKEY_PUNCHES)       \
    X(OBJ_AKEY_PUNCHES) X(OBJ_DKEY_LISTS) X(OBJ_AKEY_LISTS) X(OBJ_RECX_LISTS)           \
    X(ARRAY_OPENS) X(ARRAY_READS) X(ARRAY_WRITES) X(ARRAY_GET_SIZES) X(ARRAY_SET_SIZES) \
    X(ARRAY_STATS) X(ARRAY_PUNCHES) X(ARRAY_DESTROYS) X(ARRAY_CELL_SIZE)                \
    X(ARRAY_CHUNK_SIZE)                                                                 \
    X(KV_OPENS) X(KV_GETS) X(KV_PUTS) X(KV_REMOVES) X(KV_LISTS) X(KV_DESTROYS)
/* clang-format on */

#define IOTIDE_GDS_ENUM(name) IOTIDE_GDS_##name,
enum { IOTIDE_GDS_COUNTERS(IOTIDE_GDS_ENUM) IOTIDE_GDS_COUNT };

#define IOTIDE_REMOTE_ENUM(name) IOTIDE_REMOTE_##name,
enum { IOTIDE_REMOTE_COUNTERS(IOTIDE_REMOTE_ENUM) IOTIDE_REMOTE_COUNT };

#define IOTIDE_DFS_ENUM(name) IOTIDE_DFS_##name,
enum { IOTIDE_DFS_COUNTERS(IOTIDE_DFS_ENUM) IOTIDE_DFS_COUNT };

#define IOTIDE_DAOS_ENUM(name) IOTIDE_DAOS_##name,
enum { IOTIDE_DAOS_COUNTERS(IOTIDE_DAOS_ENUM) IOTIDE_DAOS_COUNT };

#endif
