/* table_regions.c: the Arrow tables of the region tree, over all ranks and for each rank. */
#include "api/tables.h"
#include "model/region_tree.h"

enum { TOTAL, MIN, MAX, MEAN, STATISTIC_COUNT };

/* KEYS[metric][0 for inclusive, 1 for exclusive][statistic] */
#define STATISTIC_KEYS(name)                         \
    {                                                \
        name, name "_min", name "_max", name "_mean" \
    }
#define METRIC_KEYS(NAME, name, is_time) \
    {STATISTIC_KEYS(#name), STATISTIC_KEYS("exclusive_" #name)},
static const char *const KEYS[][IOTIDE_SCOPE_COUNT][STATISTIC_COUNT] = {
    IOTIDE_MEASURES(METRIC_KEYS)};

static void region_columns(struct iotide_table_request *request, uint32_t region)
{
    static const struct iotide_region PLACEHOLDER;
    struct iotide_table_writer *table = request->table;
    const struct iotide_region *it =
        table->wants_header ? &PLACEHOLDER : &request->job->regions.paths.items[region];
    iotide_col_int(table, "region", NULL, IOTIDE_AS_INDEX, region);
    iotide_col_int(table, "parent", NULL, IOTIDE_AS_INDEX,
                   it->parent == IOTIDE_NONE ? IOTIDE_UNKNOWN : (int64_t)it->parent);
    iotide_col_text(table, "name", NULL, IOTIDE_AS_NAME, it->name);
    iotide_col_text(table, "path", NULL, IOTIDE_AS_PATH,
                    iotide_region_path(request->job, region).text);
    iotide_col_text(table, "kind", NULL, IOTIDE_AS_NAME, iotide_region_kind_name(it->kind));
}

/* A metric that does not nest is the same in both scopes, and has one column. */
static void metric_columns(struct iotide_table_writer *table, enum iotide_measure metric,
                           size_t statistic, double inclusive, double exclusive)
{
    iotide_col_double(table, KEYS[metric][0][statistic], NULL, IOTIDE_AS_NUMBER, inclusive);
    if (iotide_measure_nests(metric))
        iotide_col_double(table, KEYS[metric][1][statistic], NULL, IOTIDE_AS_NUMBER, exclusive);
}

static double statistic_of(const struct iotide_rank_spread *spread, size_t statistic)
{
    return (double[]){spread->total, spread->min, spread->max, spread->mean}[statistic];
}

static int node_row(struct iotide_table_request *request, const struct iotide_region_node *node)
{
    struct iotide_table_writer *table = request->table;
    region_columns(request, node->region);
    iotide_col_int(table, "depth", NULL, IOTIDE_AS_INDEX, node->depth);
    iotide_col_int(table, "ranks", NULL, IOTIDE_AS_COUNT, node->ranks);
    iotide_col_double(table, "waiting_share", NULL, IOTIDE_AS_NUMBER, node->waiting_share);
    for (size_t statistic = 0; statistic < STATISTIC_COUNT; statistic++)
        for (enum iotide_measure metric = 0; metric < IOTIDE_MEASURE_COUNT; metric++)
            metric_columns(table, metric, statistic,
                           statistic_of(&node->metrics[metric][IOTIDE_INCLUSIVE], statistic),
                           statistic_of(&node->metrics[metric][IOTIDE_EXCLUSIVE], statistic));
    return iotide_end_row(table);
}

int iotide_arrow_regions(struct iotide_table_request *request)
{
    if (request->table->wants_header)
        return node_row(request, &(struct iotide_region_node){0});
    struct iotide_region_tree tree;
    if (iotide_region_tree_of(request->job, &tree) < 0)
        return -1;
    int result = 0;
    for (size_t i = 0; result == 0 && i < tree.count; i++)
        result = node_row(request, &tree.nodes[i]);
    iotide_region_tree_free(&tree);
    return result;
}

static int sample_row(void *context, const struct iotide_region_sample *sample)
{
    struct iotide_table_request *request = context;
    region_columns(request, sample->region);
    iotide_col_int(request->table, "rank", NULL, IOTIDE_AS_INDEX, sample->rank);
    for (enum iotide_measure metric = 0; metric < IOTIDE_MEASURE_COUNT; metric++)
        metric_columns(request->table, metric, TOTAL, sample->metrics[metric][IOTIDE_INCLUSIVE],
                       sample->metrics[metric][IOTIDE_EXCLUSIVE]);
    return iotide_end_row(request->table);
}

int iotide_arrow_regions_by_rank(struct iotide_table_request *request)
{
    return request->table->wants_header ? sample_row(request, &(struct iotide_region_sample){0})
                                        : iotide_regions_by_rank(request->job, sample_row, request);
}
