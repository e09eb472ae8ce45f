/* files.h: a job's records added up by file, or by folder, and layer. */
#ifndef IOTIDE_ANALYSIS_FILES_H
#define IOTIDE_ANALYSIS_FILES_H

#include "model/usage.h"

/* The model's kinds of object, and two more. */
enum iotide_file_kind {
    IOTIDE_FILE_PLAIN = IOTIDE_OBJECT_FILE,
    IOTIDE_FILE_DIRECTORY = IOTIDE_OBJECT_DIRECTORY,
    IOTIDE_FILE_SYSTEM = IOTIDE_OBJECT_SYSTEM,
    IOTIDE_FILE_FOLDED = IOTIDE_OBJECT_FOLDED,
    IOTIDE_FILE_FAILED, /* every call on the name failed */
    IOTIDE_FILE_GROUP,  /* a folder's files */
};

struct iotide_file {
    const char *path;
    struct iotide_usage usage;
    uint32_t mount;   /* IOTIDE_NONE if unknown, or of a group on several */
    uint32_t members; /* of a group: its files; else the processes that used it, 0 if unknown */
    enum iotide_layer layer; /* IOTIDE_LAYER_COUNT for all that count in the job's totals */
    enum iotide_file_kind kind;
};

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
    uint64_t layers;                               /* a bit each; 0 for all */
    bool one_rank, by_folder;
    int64_t rank;
    int64_t depth; /* folders are cut to this many components; 0 for no limit */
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
void iotide_files_free(struct iotide_files *files);

/* A row for the object, with nothing used yet. */
struct iotide_file iotide_file_for(const struct iotide_object *object, enum iotide_layer layer);
/* Call when its usage is complete. */
void iotide_file_settle_kind(struct iotide_file *file);
const char *iotide_file_kind_name(enum iotide_file_kind kind);

/* How many folders stand for files that were not recorded one by one. */
size_t iotide_folded_directories(const struct iotide_job *job);

#endif
