/* attribute_names.c: maps the names of Caliper's attributes to iotide's region types and metrics.
 *
 * A name lists the steps that made the value, last step first: max#inclusive#sum#time.duration is
 * the maximum, over ranks, of the inclusive sums of times.
 */
#include "base/fixed_text.h"
#include "formats/cali/cali.h"
#include "formats/stream/number.h"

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
    {"time.inclusive.duration.ns", IOTIDE_MEASURE_TIME, IOTIDE_INCLUSIVE},
    {"cupti.host.duration", IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE},
    {"rocm.host.duration", IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE},
    {"rc.count", IOTIDE_MEASURE_CALLS, IOTIDE_EXCLUSIVE},
    {"iter.count", IOTIDE_MEASURE_ITERATIONS, IOTIDE_EXCLUSIVE},
    {"ibr.bytes", IOTIDE_MEASURE_BYTES_READ, IOTIDE_EXCLUSIVE},
    {"ibw.bytes", IOTIDE_MEASURE_BYTES_WRITTEN, IOTIDE_EXCLUSIVE},
    {"io.bytes.read", IOTIDE_MEASURE_BYTES_READ, IOTIDE_EXCLUSIVE},
    {"io.bytes.written", IOTIDE_MEASURE_BYTES_WRITTEN, IOTIDE_EXCLUSIVE},
    {"io.time", IOTIDE_MEASURE_IO_TIME, IOTIDE_EXCLUSIVE},
    {"io.operations", IOTIDE_MEASURE_OPERATIONS, IOTIDE_EXCLUSIVE},
};

/* In JSON a column goes by its alias alone, and in a .cali file its name may be a recipe's own
 * variable. Each alias of Caliper's recipes is here with a name that means the same. */
static const char *const ALIASES[][2] = {
    {"time", "time.duration"},
    {"Time (E)", "time.duration"},
    {"Time (exc)", "time.duration"},
    {"Exclusive time", "time.duration"},
    {"time (inc)", "inclusive#time.duration"},
    {"Time (I)", "inclusive#time.duration"},
    {"Inclusive time", "inclusive#time.duration"},
    {"Host Time", "inclusive#time.duration"},
    {"Min time/rank", "min#inclusive#time.duration"},
    {"Max time/rank", "max#inclusive#time.duration"},
    {"Avg time/rank", "avg#inclusive#time.duration"},
    {"Total time", "sum#inclusive#time.duration"},
    {"Max Host Time", "max#inclusive#time.duration"},
    {"Avg Host Time", "avg#inclusive#time.duration"},
    {"Min time/rank (exc)", "min#sum#time.duration"},
    {"Max time/rank (exc)", "max#sum#time.duration"},
    {"Avg time/rank (exc)", "avg#sum#time.duration"},
    {"Total time (exc)", "sum#sum#time.duration"},
    {"Calls/rank (min)", "min#sum#rc.count"},
    {"Calls/rank (max)", "max#sum#rc.count"},
    {"Calls/rank (avg)", "avg#sum#rc.count"},
    {"Calls (total)", "sum#sum#rc.count"},
    {"Avg read", "avg#sum#ibr.bytes"},
    {"Total read", "sum#sum#ibr.bytes"},
    {"Avg written", "avg#sum#ibw.bytes"},
    {"Total written", "sum#sum#ibw.bytes"},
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

static const char *name_for_alias(const char *alias)
{
    for (size_t i = 0; i < IOTIDE_COUNT_OF(ALIASES); i++)
        if (strcmp(alias, ALIASES[i][0]) == 0)
            return ALIASES[i][1];
    return NULL;
}

bool iotide_cali_is_column_name(const char *name)
{
    return name_for_alias(name) || take_statistic(&name) != IOTIDE_OF_PROCESS ||
           strstr(name, "time.duration") || strstr(name, "time.inclusive.duration") ||
           iotide_starts_with(name, "event.begin#") || !strcmp(name, IOTIDE_CALI_RANK) ||
           !strcmp(name, IOTIDE_CALI_CHANNEL) || !strcmp(name, "Node order");
}

bool iotide_cali_is_reduced(const struct iotide_cali_profile *profile)
{
    uint32_t rank = iotide_cali_attribute_named(profile, IOTIDE_CALI_RANK);
    for (size_t i = 0; i < profile->cells.count; i++)
        if (profile->cells.items[i].attribute == rank)
            return false;
    for (size_t i = 0; i < profile->attributes.count; i++) {
        const struct iotide_cali_attribute *attribute = &profile->attributes.items[i];
        const char *name = attribute->name;
        const char *meant = name_for_alias(iotide_cali_heading(attribute));
        if ((take_statistic(&name) != IOTIDE_OF_PROCESS &&
             iotide_starts_with(name, "inclusive#")) ||
            (meant && !(attribute->properties & IOTIDE_CALI_GLOBAL) &&
             take_statistic(&meant) != IOTIDE_OF_PROCESS))
            return true;
    }
    return iotide_cali_global_named(profile, "spot.format.version");
}

/* Leaves the measure IOTIDE_MEASURE_OTHER if the name is not a known one. */
static void classify_name(const char *name, bool is_reduced, struct iotide_region_metric *metric)
{
    bool is_inclusive = false, is_summed = false;
    enum iotide_statistic statistic = is_reduced ? take_statistic(&name) : IOTIDE_OF_PROCESS;
    if (is_reduced && statistic == IOTIDE_OF_PROCESS)
        return;
    const char *before;
    do {
        before = name;
        is_summed |= skip(&name, "sum#") || skip(&name, "scale#");
        is_inclusive |= skip(&name, "inclusive#") || skip(&name, "iscale#");
    } while (before != name);
    if (!is_reduced && strcmp(name, "region.count") == 0)
        name = "rc.count";
    /* Without a sum inside each rank, the statistic is over single visits and not over ranks. */
    if (is_reduced && !is_summed && !is_inclusive)
        return;
    for (size_t i = 0; i < IOTIDE_COUNT_OF(BASES); i++) {
        if (strcmp(name, BASES[i].name) != 0)
            continue;
        metric->measure = BASES[i].measure;
        metric->scope = is_inclusive ? IOTIDE_INCLUSIVE : BASES[i].scope;
        metric->statistic = statistic;
    }
}

static void classify_alias(const struct iotide_cali_attribute *attribute, bool is_reduced,
                           struct iotide_region_metric *metric)
{
    const char *name = attribute->name, *meant = name_for_alias(iotide_cali_heading(attribute));
    if (meant)
        classify_name(meant, is_reduced, metric);
    /* Recipes give aliases such as "Min time/rank" to both kinds of time; a name tells which. */
    if (meant && is_reduced && strchr(name, '#') && !strstr(name, "inclusive") &&
        !strstr(name, "iscale#"))
        metric->scope = IOTIDE_EXCLUSIVE;
}

double iotide_cali_classify(const struct iotide_cali_attribute *attribute, bool is_reduced,
                            struct iotide_region_metric *metric)
{
    metric->measure = IOTIDE_MEASURE_OTHER;
    classify_name(attribute->name, is_reduced, metric);
    if (metric->measure == IOTIDE_MEASURE_OTHER)
        classify_alias(attribute, is_reduced, metric);
    if (metric->measure != IOTIDE_MEASURE_TIME)
        return 1;
    double stated = attribute->unit ? iotide_time_unit(attribute->unit) : 0;
    if (stated > 0)
        return stated;
    if (strstr(attribute->name, "scale#"))
        return 1;
    return iotide_ends_with(attribute->name, ".ns") ||
                   iotide_ends_with(attribute->name, ".host.duration")
               ? 1e-9
               : IOTIDE_CALI_UNIT_UNSTATED;
}
