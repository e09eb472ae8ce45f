/* inventory.h: a job's files, each once over all layers, and their classes. */
#ifndef IOTIDE_ANALYSIS_REPORT_INVENTORY_H
#define IOTIDE_ANALYSIS_REPORT_INVENTORY_H

#include "analysis/summary/summary.h"

/* X(identifier, name). A file is in one of the first four classes, unless it was only mapped, and
 * in one of the last two. As in Darshan's summary, any file that was written counts as created. */
#define IOTIDE_INVENTORY_CLASSES(X)       \
    X(READ_ONLY, "Read-only")             \
    X(WRITE_ONLY, "Write-only")           \
    X(READ_WRITE, "Read and written")     \
    X(NO_DATA, "No data moved")           \
    X(MAPPED, "Mapped (bytes estimated)") \
    X(CREATED, "Created or changed")      \
    X(SHARED, "Shared between processes") \
    X(PRIVATE, "Used by one process")

#define IOTIDE_FILE_CLASS_ENUM(identifier, name) IOTIDE_FILE_CLASS_##identifier,
enum iotide_inventory_class {
    IOTIDE_INVENTORY_CLASSES(IOTIDE_FILE_CLASS_ENUM) IOTIDE_FILE_CLASS_COUNT
};

struct iotide_listed_file {
    uint32_t object;
    enum iotide_file_kind kind;
    int64_t users;             /* distinct processes; all ranks for a folded record */
    struct iotide_usage usage; /* in the layers that count, or else in the lowest that used it */
    int64_t mapped_bytes;      /* touched through mmap; unknown if it was not mapped */
    bool is_counted_beneath;   /* a listed DAOS object already counts the same bytes */
    double first_s, last_s;    /* of any call; unknown if the input has no such times */
};

struct iotide_class_total {
    int64_t files;
    struct iotide_usage usage;
    int64_t largest; /* file size, judged by the highest offset used */
};

struct iotide_inventory {
    IOTIDE_ARRAY(struct iotide_listed_file) files; /* most bytes first, then most time */
    struct iotide_class_total classes[IOTIDE_FILE_CLASS_COUNT]; /* of plain files */
};

/* Returns -1 if memory ran out. The caller frees `files.items` either way. */
int iotide_inventory_of(const struct iotide_summary *summary, struct iotide_inventory *inventory);

#endif
