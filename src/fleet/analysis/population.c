/* population.c: a population's storage, quantiles, and lists of the strongest traits. */
#include "fleet/analysis/population.h"

#include <stdlib.h>

#include "base/order.h"

void iotide_member_measure(struct iotide_fleet_job *member, const struct iotide_profile *profile)
{
    member->throughput = profile->throughput;
    member->io_s = iotide_usage_seconds(&profile->usage);
    member->meta_s = profile->usage.seconds[IOTIDE_METADATA];
    member->bytes[IOTIDE_READING] = profile->usage.metrics[IOTIDE_BYTES_READ];
    member->bytes[IOTIDE_WRITING] = profile->usage.metrics[IOTIDE_BYTES_WRITTEN];
}

int iotide_population_add(struct iotide_population *population,
                          const struct iotide_fleet_job *member,
                          const struct iotide_profile *profile)
{
    struct iotide_fleet_job copy = *member;
    const char **texts[] = {&copy.log, &copy.user, &copy.program};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(texts); i++)
        if (!(*texts[i] = iotide_arena_text(&population->text, *texts[i], strlen(*texts[i]))))
            return -1;
    size_t index = population->members.count;
    if (iotide_reserve(&population->features, &population->feature_capacity, index + 1,
                       IOTIDE_FEATURE_COUNT * sizeof(float)) < 0 ||
        !iotide_push(&population->members))
        return -1;
    iotide_member_measure(&copy, profile);
    population->members.items[index] = copy;
    iotide_features_of(profile, population->features + index * IOTIDE_FEATURE_COUNT);
    return 0;
}

void iotide_population_free(struct iotide_population *population)
{
    free(population->members.items);
    free(population->features);
    iotide_arena_free(&population->text);
}

static double quantile(const double *sorted, size_t count, double share)
{
    if (!count)
        return IOTIDE_UNKNOWN;
    double at = share * (double)(count - 1);
    size_t below = (size_t)at, above = below + (below + 1 < count);
    return sorted[below] + (at - (double)below) * (sorted[above] - sorted[below]);
}

struct iotide_quantiles iotide_quantiles_of(double *values, size_t count)
{
    if (count)
        qsort(values, count, sizeof *values, iotide_compare_doubles);
    for (; count && *values < 0; count--)
        values++;
    return (struct iotide_quantiles){count,
                                     quantile(values, count, 0),
                                     quantile(values, count, 0.1),
                                     quantile(values, count, 0.25),
                                     quantile(values, count, 0.5),
                                     quantile(values, count, 0.75),
                                     quantile(values, count, 0.9),
                                     quantile(values, count, 1)};
}

void iotide_traits_offer(struct iotide_traits *traits, struct iotide_trait trait)
{
    if (!iotide_feature_trait(trait.feature, trait.value > trait.usual))
        return;
    size_t at = traits->count;
    traits->count += traits->count < IOTIDE_MOST_TRAITS;
    for (; at > 0 && traits->items[at - 1].strength < trait.strength; at--)
        if (at < IOTIDE_MOST_TRAITS)
            traits->items[at] = traits->items[at - 1];
    if (at < IOTIDE_MOST_TRAITS)
        traits->items[at] = trait;
}
