/* clusters.c: runs HDBSCAN on a population's features, and computes each cluster's statistics
 * and distinguishing traits. */
#include "fleet/analysis/clusters.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_USUAL_SIZE = 5, MOST_USUAL_CLUSTERS = 200, MOST_USUAL_SAMPLES = 15 };

/* The smallest difference that is a trait: 15 percentage points, or a factor of three. */
static const double LEAST_SHARE_GAP = 0.15, LEAST_MAGNITUDE_GAP = 0.48;

/* Feature statistics over all jobs, and scratch arrays with an element for each job. */
struct population_stats {
    double sums[IOTIDE_FEATURE_COUNT], deviations[IOTIDE_FEATURE_COUNT];
    double *values;
    const char **names;
};

static void measure_population(const struct iotide_population *population,
                               struct population_stats *all)
{
    double count = (double)population->members.count, squares[IOTIDE_FEATURE_COUNT] = {0};
    for (size_t i = 0; i < population->members.count; i++) {
        const float *features = iotide_member_features(population, i);
        for (size_t f = 0; f < IOTIDE_FEATURE_COUNT; f++) {
            all->sums[f] += features[f];
            squares[f] += (double)features[f] * features[f];
        }
    }
    for (size_t f = 0; f < IOTIDE_FEATURE_COUNT; f++)
        all->deviations[f] = sqrt(fmax(squares[f] / count - pow(all->sums[f] / count, 2), 0));
}

static int alphabetical(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void tally(const char **names, size_t count, struct iotide_names_tally *result)
{
    qsort(names, count, sizeof *names, alphabetical);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(names[end], names[first]) == 0)
            end++;
        size_t at = result->count;
        result->distinct++;
        result->count += result->count < IOTIDE_MOST_NAMES;
        for (; at > 0 && result->items[at - 1].jobs < end - first; at--)
            if (at < IOTIDE_MOST_NAMES)
                result->items[at] = result->items[at - 1];
        if (at < IOTIDE_MOST_NAMES)
            result->items[at] = (struct iotide_tallied_name){names[first], end - first};
    }
}

static void find_traits(const struct iotide_population *population,
                        const struct population_stats *all, struct iotide_cluster *cluster)
{
    for (enum iotide_feature f = 0; f < IOTIDE_FEATURE_COUNT; f++) {
        double sum = 0;
        for (size_t i = 0; i < cluster->size; i++)
            sum += all->values[i] = iotide_member_features(population, cluster->members[i])[f];
        struct iotide_quantiles spread = iotide_quantiles_of(all->values, cluster->size);
        double usual =
            fmax(all->sums[f] - sum, 0) / (double)(population->members.count - cluster->size);
        double gap = fabs(spread.median - usual);
        cluster->medians[f] = spread.median;
        cluster->means[f] = sum / (double)cluster->size;
        /* Dividing by the interquartile range demotes features that vary within the cluster. */
        if (gap >= (iotide_feature_is_share(f) ? LEAST_SHARE_GAP : LEAST_MAGNITUDE_GAP))
            iotide_traits_offer(
                &cluster->traits,
                (struct iotide_trait){f, spread.median, usual,
                                      gap / (all->deviations[f] + spread.p75 - spread.p25)});
    }
}

static void find_typical(const struct iotide_population *population, struct iotide_cluster *cluster)
{
    double least = INFINITY;
    for (size_t i = 0; i < cluster->size; i++) {
        const float *features = iotide_member_features(population, cluster->members[i]);
        double distance = 0;
        for (size_t f = 0; f < IOTIDE_FEATURE_COUNT; f++)
            distance += fabs(features[f] - cluster->medians[f]);
        if (distance < least) {
            least = distance;
            cluster->typical = cluster->members[i];
        }
    }
}

static void describe(const struct iotide_population *population, const struct population_stats *all,
                     struct iotide_cluster *cluster)
{
    const struct iotide_fleet_job *members = population->members.items;
    for (size_t i = 0; i < cluster->size; i++) {
        const struct iotide_fleet_job *member = &members[cluster->members[i]];
        cluster->bytes =
            iotide_known_sum(cluster->bytes, iotide_known_sum(member->bytes[0], member->bytes[1]));
        all->values[i] = member->throughput;
        all->names[i] = member->user;
    }
    cluster->throughput = iotide_quantiles_of(all->values, cluster->size);
    tally(all->names, cluster->size, &cluster->users);
    for (size_t i = 0; i < cluster->size; i++)
        all->names[i] = members[cluster->members[i]].program;
    tally(all->names, cluster->size, &cluster->programs);
    find_traits(population, all, cluster);
    find_typical(population, cluster);
}

static void list_members(struct iotide_clusters *clusters)
{
    const uint32_t *labels = clusters->found.labels;
    size_t count = clusters->population->members.count, listed = 0;
    for (size_t i = 0; i < count; i++)
        if (labels[i] != IOTIDE_NONE)
            clusters->items[labels[i]].size++;
    for (size_t i = 0; i < clusters->count; i++) {
        clusters->items[i].members = clusters->order + listed;
        listed += clusters->items[i].size;
        clusters->items[i].size = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        struct iotide_cluster *cluster =
            labels[i] == IOTIDE_NONE ? NULL : &clusters->items[labels[i]];
        if (cluster)
            clusters->order[(size_t)(cluster->members - clusters->order) + cluster->size++] = i;
    }
    clusters->noise = count - listed;
}

static struct iotide_hdbscan_options with_defaults(struct iotide_hdbscan_options options,
                                                   size_t count)
{
    size_t size = count / MOST_USUAL_CLUSTERS;
    if (!options.min_size)
        options.min_size = size > LEAST_USUAL_SIZE ? size : LEAST_USUAL_SIZE;
    if (!options.min_samples)
        options.min_samples =
            options.min_size < MOST_USUAL_SAMPLES ? options.min_size : MOST_USUAL_SAMPLES;
    return options;
}

int iotide_clusters_of(const struct iotide_population *population,
                       const struct iotide_hdbscan_options *options,
                       struct iotide_clusters *clusters)
{
    size_t count = population->members.count;
    *clusters =
        (struct iotide_clusters){population, with_defaults(*options, count), .noise = count};
    if (iotide_hdbscan(population->features, count, IOTIDE_FEATURE_COUNT, &clusters->options,
                       &clusters->found) < 0)
        return -1;
    if (!clusters->found.cluster_count)
        return 0;
    struct population_stats all = {.values = calloc(count, sizeof *all.values),
                                   .names = calloc(count, sizeof *all.names)};
    clusters->items = calloc(clusters->found.cluster_count, sizeof *clusters->items);
    clusters->order = calloc(count, sizeof *clusters->order);
    int result = all.values && all.names && clusters->items && clusters->order ? 0 : -1;
    if (result == 0) {
        clusters->count = clusters->found.cluster_count;
        list_members(clusters);
        measure_population(population, &all);
        for (size_t i = 0; i < clusters->count; i++)
            describe(population, &all, &clusters->items[i]);
    }
    free(all.values);
    free(all.names);
    return result;
}

void iotide_clusters_free(struct iotide_clusters *clusters)
{
    iotide_hdbscan_free(&clusters->found);
    free(clusters->items);
    free(clusters->order);
}
