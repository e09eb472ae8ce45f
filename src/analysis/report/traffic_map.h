/* traffic_map.h: a job's bytes over time, by rank and by offset, in memory that does not grow with
 * the job. */
#ifndef IOTIDE_ANALYSIS_REPORT_TRAFFIC_MAP_H
#define IOTIDE_ANALYSIS_REPORT_TRAFFIC_MAP_H

#include "analysis/summary/summary.h"

enum { IOTIDE_MOST_HEATMAPS = 3, IOTIDE_MOST_TRACED_FILES = 4 };

enum iotide_time_source {
    IOTIDE_FROM_NOTHING,
    IOTIDE_FROM_TRACE,
    IOTIDE_FROM_TIMELINES,
    IOTIDE_FROM_SPANS, /* each record's bytes, spread from its first call to its last */
};

/* Bytes a second by rank and time, for one library layer or for all counted layers together. */
struct iotide_heatmap {
    enum iotide_layer layer; /* IOTIDE_LAYER_COUNT for the counted layers */
    enum iotide_time_source source;
    struct iotide_bins curves[IOTIDE_DIRECTION_COUNT];
    struct iotide_bins columns; /* has no values */
    /* Row-major. Records folded over all ranks are divided evenly among the rows, and are also
     * kept by themselves in one extra row at the end. */
    double *cells[IOTIDE_DIRECTION_COUNT];
    double folded_shares[IOTIDE_DIRECTION_COUNT]; /* of the bytes */
};

struct iotide_access {
    double start_s, end_s;
    int64_t offset, bytes;
    enum iotide_activity direction;
};

/* The traced reads and writes of one file: all, or a random sample and the largest. */
struct iotide_traced_file {
    uint32_t object;
    int64_t count, bytes;
    IOTIDE_ARRAY(struct iotide_access) accesses;
};

struct iotide_traffic_map {
    struct iotide_span span;
    /* The ranks (or processes, if the summary is by process), and how many share a heatmap row. */
    size_t rank_count, ranks_per_row, row_count;
    struct iotide_heatmap heatmaps[IOTIDE_MOST_HEATMAPS]; /* the first has the counted layers */
    size_t heatmap_count;
    struct iotide_traced_file traced_files[IOTIDE_MOST_TRACED_FILES]; /* most bytes first */
    size_t traced_file_count;
    struct iotide_arena arena;
};

/* Scans the trace twice. Free the map, whatever is returned. */
int iotide_traffic_map_of(const struct iotide_summary *summary, struct iotide_traffic_map *map,
                          struct iotide_error *error);
void iotide_traffic_map_free(struct iotide_traffic_map *map);

#endif
