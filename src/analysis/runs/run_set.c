/* run_set.c: reduces each log of a set to its facts, its ranks' I/O and the cost of each region. */
#include "analysis/runs/run_set.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/summary/summary.h"
#include "base/fixed_text.h"
#include "model/facts.h"
#include "model/failure.h"
#include "model/region_tree.h"

static const char *copy_text(struct iotide_run_set *set, const char *text)
{
    return iotide_arena_text(&set->sweep.arena, text, strlen(text));
}

static int keep_facts(struct iotide_run_set *set, const struct iotide_job *job, const char *path,
                      struct iotide_entry *entry)
{
    struct iotide_facts facts;
    int result = iotide_job_facts(job, &facts);
    const struct iotide_metadata *executable = iotide_fact(&facts, "executable");
    const struct iotide_metadata *size = iotide_fact(&facts, "jobsize");
    entry->ranks = size ? strtoll(size->value, NULL, 10) : job->rank_count;
    entry->ranks = entry->ranks > 0 ? entry->ranks : IOTIDE_UNKNOWN;
    entry->path = copy_text(set, path);
    entry->program = copy_text(set, executable ? iotide_base_name(executable->value) : "");
    entry->facts =
        iotide_arena_alloc(&set->sweep.arena, (facts.list.count + 1) * sizeof *entry->facts);
    if (!entry->path || !entry->program || !entry->facts) {
        iotide_facts_free(&facts);
        return -1;
    }
    if (result == 0 && entry->ranks > 0 && !iotide_fact(&facts, "ranks"))
        entry->facts[entry->fact_count++] = (struct iotide_metadata){
            .key = "ranks", .value = copy_text(set, iotide_decimal(entry->ranks))};
    for (size_t i = 0; result == 0 && i < facts.list.count; i++)
        entry->facts[entry->fact_count++] =
            (struct iotide_metadata){.key = copy_text(set, facts.list.items[i].key),
                                     .value = copy_text(set, facts.list.items[i].value)};
    for (size_t i = 0; i < entry->fact_count; i++)
        result = entry->facts[i].key && entry->facts[i].value ? result : -1;
    iotide_facts_free(&facts);
    return result;
}

const char *iotide_entry_value(const struct iotide_entry *entry, const char *key)
{
    for (size_t i = 0; i < entry->fact_count; i++)
        if (strcmp(entry->facts[i].key, key) == 0)
            return entry->facts[i].value;
    if (strcmp(key, "program") == 0)
        return *entry->program ? entry->program : NULL;
    return strcmp(key, "file") == 0 ? iotide_base_name(entry->path) : NULL;
}

static int add_rank(struct iotide_run_set *set, const struct iotide_rank *rank,
                    iotide_layer_set layers, bool has_all_calls)
{
    struct iotide_rank_io *io = iotide_run_add_rank(set->sweep.runs.items, rank->rank);
    char names[256] = "";
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if (iotide_has_layer(layers, layer))
            snprintf(names + strlen(names), sizeof names - strlen(names), *names ? ",%s" : "%s",
                     iotide_layer_name(layer));
    if (!io || !(io->backends = copy_text(set, names)))
        return -1;
    const int64_t *metrics = rank->usage.metrics;
    io->bytes_read = metrics[IOTIDE_BYTES_READ];
    io->bytes_written = metrics[IOTIDE_BYTES_WRITTEN];
    io->wall_s = rank->wall_s;
    if (has_all_calls) {
        io->operations = iotide_known_sum(metrics[IOTIDE_READS], metrics[IOTIDE_WRITES]);
        io->busy_s = rank->busy.seconds;
        io->busy_is_estimate = rank->busy.is_estimate;
    }
    return 0;
}

/* Adds a row per rank, or one row for the job if per-rank numbers would mislead: processes that
 * no launcher numbered are not peers, and folded records belong to no single rank. */
static int add_ranks(struct iotide_run_set *set, const struct iotide_summary *summary)
{
    iotide_layer_set all_layers = iotide_layers_with_bytes(&summary->rollup);
    int result = 0;
    bool is_reduced = iotide_job_has_only_regions(summary->job) && !summary->job->processes.count;
    bool by_rank = !summary->ranks.by_process && !is_reduced &&
                   (!summary->ranks.has_folded || summary->ranks.bytes_from_timelines);
    for (size_t i = 0; result == 0 && by_rank && i < summary->ranks.count; i++) {
        const struct iotide_rank *rank = &summary->ranks.items[i];

        result = add_rank(set, rank, summary->ranks.has_folded ? all_layers : rank->layers,
                          !summary->ranks.has_folded);
    }
    struct iotide_rank all = {.rank = IOTIDE_UNKNOWN,
                              .usage = summary->total,
                              .wall_s = summary->job->wall_s,
                              .busy = summary->busy};
    if (result == 0 && !by_rank)
        result = add_rank(set, &all, all_layers, true);

    return result;
}

static double or_unknown(double value)
{
    return isnan(value) ? IOTIDE_UNKNOWN : value;
}

static void set_costs(struct iotide_region_cost *cost, const struct iotide_region_node *node)
{
    static const enum iotide_measure MEASURES[] = {IOTIDE_MEASURE_TIME, IOTIDE_MEASURE_IO_TIME,
                                                   IOTIDE_MEASURE_BYTES_READ,
                                                   IOTIDE_MEASURE_BYTES_WRITTEN};
    for (size_t i = 0; i < IOTIDE_COST_COUNT; i++) {
        const struct iotide_rank_spread *spread = &node->metrics[MEASURES[i]][IOTIDE_INCLUSIVE];
        cost->metrics[i] =
            or_unknown(iotide_measure_is_time(MEASURES[i]) ? spread->max : spread->total);
    }
}

/* Sets the root's metrics from the job's totals, or from its regions if it has no file records. */
static void set_job_costs(struct iotide_region_cost *cost, const struct iotide_summary *summary,
                          const struct iotide_region_tree *tree)
{
    int64_t ranks = summary->job->rank_count;
    cost->metrics[IOTIDE_COST_TIME] =
        or_unknown(iotide_region_tree_most(tree, IOTIDE_MEASURE_TIME, ranks));
    cost->metrics[IOTIDE_COST_IO_TIME] =
        or_unknown(iotide_region_tree_most(tree, IOTIDE_MEASURE_IO_TIME, ranks));
    bool has_layers = false;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        has_layers = has_layers || summary->layers[layer].present;
    if (summary->job->wall_s > 0)
        cost->metrics[IOTIDE_COST_TIME] = summary->job->wall_s;
    if (!has_layers)
        return;
    cost->metrics[IOTIDE_COST_IO_TIME] = summary->time.io_s;
    cost->metrics[IOTIDE_COST_BYTES_READ] = (double)summary->total.metrics[IOTIDE_BYTES_READ];
    cost->metrics[IOTIDE_COST_BYTES_WRITTEN] = (double)summary->total.metrics[IOTIDE_BYTES_WRITTEN];
}

/* Finds or adds a region in the set's shared tree. Regions match by name, because not every
 * input records their kind. The kind only separates one job's regions that have the same path,
 * such as a loop and a phase. */
static uint32_t shared_region_of(struct iotide_run_set *set, uint32_t parent, const char *name,
                                 struct iotide_map *taken)
{
    uint32_t region = IOTIDE_NONE;
    for (int kind = 0; kind < IOTIDE_REGION_TYPE_COUNT; kind++) {
        region = iotide_job_region(set->tree, parent, name, (enum iotide_region_type)kind);
        if (region == IOTIDE_NONE || iotide_map_get(taken, region) == IOTIDE_NONE)
            break;
    }
    return region == IOTIDE_NONE || iotide_map_put(taken, region, 0) < 0 ? IOTIDE_NONE : region;
}

static int add_costs(struct iotide_run_set *set, const struct iotide_summary *summary,
                     struct iotide_entry *entry)
{
    struct iotide_region_tree tree = {0};
    struct iotide_map taken = {0};
    int result = iotide_region_tree_of(summary->job, &tree);
    entry->first_cost = set->costs.count;
    for (size_t i = 0; result == 0 && (i == 0 || i < tree.count); i++) {
        const struct iotide_region_node *node = tree.count ? &tree.nodes[i] : NULL;
        uint32_t region =
            node && i
                ? shared_region_of(set, set->costs.items[entry->first_cost + node->parent].region,
                                   node->name, &taken)
                : IOTIDE_ROOT_REGION;
        struct iotide_region_cost *cost = region == IOTIDE_NONE ? NULL : iotide_push(&set->costs);
        if (!cost) {
            result = -1;
            break;
        }
        *cost = (struct iotide_region_cost){
            region, {IOTIDE_UNKNOWN, IOTIDE_UNKNOWN, IOTIDE_UNKNOWN, IOTIDE_UNKNOWN}};
        if (node)
            set_costs(cost, node);
        if (!i)
            set_job_costs(cost, summary, &tree);
        entry->cost_count++;
    }
    iotide_map_free(&taken);
    iotide_region_tree_free(&tree);
    return result;
}

static bool ensure_started(struct iotide_run_set *set)
{
    return set->tree ||
           ((set->tree = iotide_job_new()) && iotide_job_start_regions(set->tree) == 0 &&
            iotide_sweep_add_run(&set->sweep));
}

int iotide_run_set_add(struct iotide_run_set *set, const struct iotide_job *job, const char *path)
{
    struct iotide_entry *entry = ensure_started(set) ? iotide_push(&set->entries) : NULL;
    struct iotide_trial *trial = entry ? iotide_run_add_trial(set->sweep.runs.items, "") : NULL;
    if (!trial)
        return -1;
    struct iotide_summary summary;
    struct iotide_job_failure failure;
    int result = iotide_summarise(job, &(struct iotide_summary_options){0}, &summary);
    if (result < 0 || keep_facts(set, job, path, entry) < 0 ||
        add_costs(set, &summary, entry) < 0 || iotide_job_failure(job, &failure) < 0 ||
        (*failure.text && !(trial->error = copy_text(set, failure.text)))) {
        iotide_summary_free(&summary);
        return -1;
    }
    entry->start_unix_ns = job->start_unix_ns;
    trial->duration_s = set->costs.items[entry->first_cost].metrics[IOTIDE_COST_TIME];
    if (summary.files > 0 || iotide_usage_bytes(&summary.total) > 0)
        result = add_ranks(set, &summary);
    iotide_summary_free(&summary);
    return result;
}

void iotide_run_set_free(struct iotide_run_set *set)
{
    iotide_sweep_free(&set->sweep);
    free(set->entries.items);
    free(set->costs.items);
    iotide_job_free(set->tree);
}
