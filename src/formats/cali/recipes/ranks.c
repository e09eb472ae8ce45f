/* ranks.c: applies a recipe's region filters, and visits each rank's metrics for the regions that
 * remain. */
#include <math.h>
#include <stdlib.h>

#include "formats/cali/recipes/builder.h"
#include "spool/cali_config/name_filter.h"

enum { PHASE_LEVEL = 4 };
enum { IN_BRANCH = 1, KEPT = 2 };

struct region_chooser {
    const struct iotide_cali_builder *builder;
    struct iotide_name_filter *lists[IOTIDE_CALI_OPTION_COUNT];
    uint32_t least_level;
};

static bool lists(const struct region_chooser *chooser, enum iotide_recipe_option option,
                  const char *name)
{
    return iotide_name_filter_matches(chooser->lists[option], name);
}

static bool is_measured(const struct region_chooser *chooser, const struct iotide_region *region,
                        bool in_branch)
{
    const char *name = region->name;
    if (region->kind == IOTIDE_REGION_TYPE_MPI_CALL &&
        (!iotide_builder_wants(chooser->builder, IOTIDE_CALI_OPTION_MPI) ||
         lists(chooser, IOTIDE_CALI_OPTION_MPI_EXCLUDE, name) ||
         (chooser->lists[IOTIDE_CALI_OPTION_MPI_INCLUDE] &&
          !lists(chooser, IOTIDE_CALI_OPTION_MPI_INCLUDE, name))))
        return false;
    return iotide_cali_attribute_for(region->kind).properties / IOTIDE_CALI_LEVEL >=
               chooser->least_level &&
           (in_branch || !chooser->lists[IOTIDE_CALI_OPTION_BRANCHES]) &&
           (lists(chooser, IOTIDE_CALI_OPTION_INCLUDE, name) ||
            !chooser->lists[IOTIDE_CALI_OPTION_INCLUDE]) &&
           !lists(chooser, IOTIDE_CALI_OPTION_EXCLUDE, name);
}

static void choose(const struct region_chooser *chooser, uint8_t *marks)
{
    const struct iotide_regions *regions = &chooser->builder->job->regions;
    for (size_t i = 1; i < regions->paths.count; i++) {
        const struct iotide_region *region = &regions->paths.items[i];
        bool in_branch = (marks[region->parent] & IN_BRANCH) ||
                         lists(chooser, IOTIDE_CALI_OPTION_BRANCHES, region->name);
        marks[i] =
            (in_branch ? IN_BRANCH : 0) | (is_measured(chooser, region, in_branch) ? KEPT : 0);
    }
    for (size_t i = regions->paths.count; i-- > 1;)
        marks[regions->paths.items[i].parent] |= marks[i] & KEPT;
}

int iotide_builder_choose_regions(struct iotide_cali_builder *builder)
{
    static const enum iotide_recipe_option LISTS[] = {
        IOTIDE_CALI_OPTION_INCLUDE, IOTIDE_CALI_OPTION_EXCLUDE, IOTIDE_CALI_OPTION_BRANCHES,
        IOTIDE_CALI_OPTION_MPI_INCLUDE, IOTIDE_CALI_OPTION_MPI_EXCLUDE};
    const struct iotide_regions *regions = &builder->job->regions;
    const char *const *values = builder->order->recipe->values;
    const char *level = values[IOTIDE_CALI_OPTION_LEVEL];
    struct region_chooser chooser = {builder, .least_level = !level ? 0
                                                             : *level == 'p'
                                                                 ? PHASE_LEVEL
                                                                 : (uint32_t)(*level - '0')};
    uint8_t *marks = calloc(regions->paths.count + 1, 1);
    builder->paths = calloc(regions->paths.count + 1, sizeof *builder->paths);
    bool has_room = marks && builder->paths;
    for (size_t i = 0; i < IOTIDE_COUNT_OF(LISTS); i++)
        if (values[LISTS[i]] &&
            !(chooser.lists[LISTS[i]] = iotide_name_filter_new(values[LISTS[i]])))
            has_room = false;
    if (has_room)
        choose(&chooser, marks);
    for (size_t i = 0; has_room && i < regions->paths.count; i++) {
        const struct iotide_region *region = &regions->paths.items[i];
        struct iotide_cali_profile *profile = builder->profile;
        builder->paths[i] = IOTIDE_NONE;
        if (i && (marks[i] & KEPT))
            builder->paths[i] = iotide_cali_path(
                profile, builder->paths[region->parent],
                iotide_cali_attribute(profile, iotide_cali_attribute_for(region->kind)),
                region->name);
    }
    for (size_t i = 0; i < IOTIDE_COUNT_OF(LISTS); i++)
        iotide_name_filter_free(chooser.lists[LISTS[i]]);
    free(marks);
    return has_room && !builder->profile->failed ? 0 : -1;
}

/* One rank's samples, parents first. */
struct rank_walk {
    const struct iotide_cali_builder *builder;
    iotide_region_visitor *visit;
    void *context;
    IOTIDE_ARRAY(struct iotide_region_sample) samples;
    uint32_t *sample_of; /* each region's index in `samples` */
    bool is_known[IOTIDE_MEASURE_COUNT];
};

static bool is_left_out(const struct rank_walk *walk, uint32_t region)
{
    return region != IOTIDE_ROOT_REGION && walk->builder->paths[region] == IOTIDE_NONE;
}

static int finish_rank(struct rank_walk *walk)
{
    const struct iotide_job *job = walk->builder->job;
    struct iotide_region_sample *samples = walk->samples.items;
    size_t count = walk->samples.count;
    walk->samples.count = 0;
    /* Skip processes that have neither a rank nor regions, such as a launcher's: they would look
     * like an idle rank. */
    if (count == 1 && samples->rank < 0)
        return 0;
    for (size_t i = count; i-- > 1;) {
        if (!is_left_out(walk, samples[i].region))
            continue;
        uint32_t parent = walk->sample_of[job->regions.paths.items[samples[i].region].parent];
        for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
            if (iotide_measure_nests(measure))
                samples[parent].metrics[measure][IOTIDE_EXCLUSIVE] +=
                    samples[i].metrics[measure][IOTIDE_EXCLUSIVE];
    }
    for (size_t i = 0; i < count; i++) {
        if (samples[i].rank < 0)
            samples[i].rank = job->rank_count > 0 ? job->rank_count : 0;
        if (!is_left_out(walk, samples[i].region) && walk->visit(walk->context, &samples[i]) < 0)
            return -1;
    }
    return 0;
}

static int take_sample(void *context, const struct iotide_region_sample *sample)
{
    struct rank_walk *walk = context;
    int64_t only = walk->builder->order->only_rank;
    if (only >= 0 && sample->rank != only)
        return 0;
    if (sample->region == IOTIDE_ROOT_REGION && finish_rank(walk) < 0)
        return -1;
    walk->sample_of[sample->region] = (uint32_t)walk->samples.count;
    struct iotide_region_sample *kept = iotide_push(&walk->samples);
    if (!kept)
        return -1;
    *kept = *sample;
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++)
            if (iotide_measure_is_io(measure) && walk->is_known[measure] &&
                isnan(kept->metrics[measure][scope]))
                kept->metrics[measure][scope] = 0;
    return 0;
}

int iotide_builder_visit(const struct iotide_cali_builder *builder, iotide_region_visitor *visit,
                         void *context)
{
    const struct iotide_regions *regions = &builder->job->regions;
    struct rank_walk walk = {builder, visit, context,
                             .sample_of = calloc(regions->paths.count + 1, sizeof *walk.sample_of)};
    for (size_t i = 0; i < regions->columns.count; i++)
        if (regions->columns.items[i].metric.measure < IOTIDE_MEASURE_COUNT)
            walk.is_known[regions->columns.items[i].metric.measure] = true;
    int result = !walk.sample_of || iotide_regions_by_rank(builder->job, take_sample, &walk) < 0
                     ? -1
                     : finish_rank(&walk);
    free(walk.samples.items);
    free(walk.sample_of);
    return result;
}
