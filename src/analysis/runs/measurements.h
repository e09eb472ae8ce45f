/* measurements.h: jobs as points of a parameter space, for Extra-P to fit models to. */
#ifndef IOTIDE_ANALYSIS_RUNS_MEASUREMENTS_H
#define IOTIDE_ANALYSIS_RUNS_MEASUREMENTS_H

#include "model/job.h"

enum { IOTIDE_MOST_PARAMETERS = 4 };

struct iotide_point {
    double values[IOTIDE_MOST_PARAMETERS];
};

struct iotide_measurement_series {
    const char *callpath, *metric;
    size_t points; /* at which it has a value */
};

struct iotide_measurement {
    uint32_t series, point;
    double value;
};

/* Set the keys and zero the rest. */
struct iotide_measurements {
    const char *keys[IOTIDE_MOST_PARAMETERS]; /* of metadata; "ranks" is the number of ranks */
    size_t key_count;
    IOTIDE_ARRAY(struct iotide_point) points;
    IOTIDE_ARRAY(struct iotide_measurement_series) series;
    IOTIDE_ARRAY(struct iotide_measurement) values;
    uint32_t point; /* of the newest job */
    struct iotide_map series_by_hash, filled;
    struct iotide_arena arena;
};

/* Adds a job's times, I/O by direction and by layer, periods and regions. */
int iotide_measure_job(struct iotide_measurements *all, const struct iotide_job *job,
                       const char *path, struct iotide_error *error);
/* Adds only reads and writes, with `suffix` after their names, at the previous job's point. */
int iotide_measure_mode(struct iotide_measurements *all, const struct iotide_job *job,
                        const char *suffix, struct iotide_error *error);

/* Extra-P refuses a file in which a series lacks a point. */
static inline bool iotide_series_is_complete(const struct iotide_measurements *all, size_t series)
{
    return all->series.items[series].points == all->points.count;
}

void iotide_measurements_free(struct iotide_measurements *all);

#endif
