/* attribute_names.c: maps the names of Caliper's attributes to iotide's region types and metrics.
 *
 * A name lists the steps that made the value, last step first: max#inclusive#sum#time.duration is
 * the maximum, over ranks, of the inclusive sums of times.
 */
#include "base/fixed_text.h"
#include "formats/cali/cali.h"

enum { COMMUNICATION_LEVEL = 1, PHASE_LEVEL = 4 };

static const struct {
    const char *name;
    uint32_t level;
} KINDS[IOTIDE_REGION_TYPE_COUNT] = {
    [IOTIDE_REGION_TYPE_PLAIN] = {"region", 0},
    [IOTIDE_REGION_TYPE_LOOP] = {"loop", 0},
    [IOTIDE_REGION_TYPE_PHASE] = {"phase", PHASE_LEVEL},
    [IOTIDE_REGION_TYPE_COMMUNICATION] = {"comm.region", COMMUNICATION_LEVEL},
    [IOTIDE_REGION_TYPE_MPI_CALL] = {"mpi.function", 0},
    [IOTIDE_REGION_TYPE_WAIT] = {"input.wait", 0},
};

static const struct {
    const char *name;
    enum iotide_measure measure;
    enum iotide_scope scope;
} BASES[] = {
    {"time.duration", IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE},
    {"time.duration.ns", IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE},
    {"time.inclusive.duration", IOTIDE_MEASURE_TIME, IOTIDE_INCLUSIVE},
    {"rc.count", IOTIDE_MEASURE_CALLS, IOTIDE_EXCLUSIVE},
    {"iter.count", IOTIDE_MEASURE_ITERATIONS, IOTIDE_EXCLUSIVE},
    {"ibr.bytes", IOTIDE_MEASURE_BYTES_READ, IOTIDE_EXCLUSIVE},
    {"ibw.bytes", IOTIDE_MEASURE_BYTES_WRITTEN, IOTIDE_EXCLUSIVE},
    {"io.time", IOTIDE_MEASURE_IO_TIME, IOTIDE_EXCLUSIVE},
    {"io.operations", IOTIDE_MEASURE_OPERATIONS, IOTIDE_EXCLUSIVE},
};

/* In json-split a column goes by its alias. */
static const char *const ALIASES[][2] = {
    {"time", "time.duration"},
    {"time (inc)", "inclusive#time.duration"},
    {"Calls", "rc.count"},
    {"Bytes read", "ibr.bytes"},
    {"Bytes written", "ibw.bytes"},
    {"I/O time", "io.time"},
    {"I/O operations", "io.operations"},
};

struct iotide_cali_attribute iotide_cali_attribute_for(enum iotide_region_type kind)
{
    return (struct iotide_cali_attribute){.name = KINDS[kind].name,
                                          .type = IOTIDE_CALI_STRING,
                                          .properties = IOTIDE_CALI_PATH +
                                                        KINDS[kind].level * IOTIDE_CALI_LEVEL};
}

enum iotide_region_type iotide_cali_kind_of(const char *attribute)
{
    for (int kind = 0; kind < IOTIDE_REGION_TYPE_COUNT; kind++)
        if (strcmp(KINDS[kind].name, attribute) == 0)
            return (enum iotide_region_type)kind;
    return IOTIDE_REGION_TYPE_PLAIN;
}

static bool skip(const char **name, const char *step)
{
    bool is_there = iotide_starts_with(*name, step);
    *name += is_there ? strlen(step) : 0;
    return is_there;
}

static enum iotide_statistic take_statistic(const char **name)
{
    return skip(name, "min#")   ? IOTIDE_MIN_OF_RANKS
           : skip(name, "max#") ? IOTIDE_MAX_OF_RANKS
           : skip(name, "avg#") ? IOTIDE_MEAN_OF_RANKS
           : skip(name, "sum#") ? IOTIDE_SUM_OF_RANKS
                                : IOTIDE_OF_PROCESS;
}

bool iotide_cali_is_reduced(const struct iotide_cali_profile *profile)
{
    uint32_t rank = iotide_cali_attribute_named(profile, IOTIDE_CALI_RANK);
    for (size_t i = 0; i < profile->cells.count; i++)
        if (profile->cells.items[i].attribute == rank)
            return false;
    for (size_t i = 0; i < profile->attributes.count; i++) {
        const char *name = profile->attributes.items[i].name;
        if (take_statistic(&name) != IOTIDE_OF_PROCESS && iotide_starts_with(name, "inclusive#"))
            return true;
    }
    return iotide_cali_global_named(profile, "spot.format.version");
}

double iotide_cali_classify(const struct iotide_cali_attribute *attribute, bool is_reduced,
                            struct iotide_region_metric *metric)
{
    const char *name = attribute->name;
    bool is_scaled = false, is_inclusive = false, is_summed = false;
    metric->measure = IOTIDE_MEASURE_OTHER;
    for (size_t i = 0; i < IOTIDE_COUNT_OF(ALIASES); i++)
        name = strcmp(name, ALIASES[i][0]) == 0 ? ALIASES[i][1] : name;
    enum iotide_statistic statistic = is_reduced ? take_statistic(&name) : IOTIDE_OF_PROCESS;
    if (iotide_cali_is_text(attribute->type) || (is_reduced && statistic == IOTIDE_OF_PROCESS))
        return 1;
    for (const char *before = NULL; before != name;) {
        before = name;
        is_summed |= skip(&name, "sum#");
        is_scaled |= skip(&name, "scale#");
        is_inclusive |= skip(&name, "inclusive#");
        if (skip(&name, "iscale#"))
            is_scaled = is_inclusive = true;
    }
    if (!is_reduced && strcmp(name, "region.count") == 0)
        name = "rc.count";
    /* Without a sum inside each rank, the statistic is over single visits and not over ranks. */
    if (is_reduced && !is_summed && !is_inclusive && !is_scaled)
        return 1;
    for (size_t i = 0; i < IOTIDE_COUNT_OF(BASES); i++) {
        if (strcmp(name, BASES[i].name) != 0)
            continue;
        metric->measure = BASES[i].measure;
        metric->scope = is_inclusive ? IOTIDE_INCLUSIVE : BASES[i].scope;
        metric->statistic = statistic;
    }
    if (metric->measure != IOTIDE_MEASURE_TIME || is_scaled)
        return 1;
    return iotide_ends_with(name, ".ns")                             ? 1e-9
           : attribute->unit && strcmp(attribute->unit, "usec") == 0 ? 1e-6
                                                                     : 1;
}
