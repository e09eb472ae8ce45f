/* regions_data.c: the region tree as JSON and CSV, and a job's metadata as JSON. */
#include <math.h>
#include <stdlib.h>

#include "model/facts.h"
#include "output/caveats.h"
#include "output/regions.h"

static const char *const SCOPES[] = {"exclusive", "inclusive"};

int iotide_json_facts(struct iotide_json *json, const struct iotide_job *job)
{
    struct iotide_facts facts;
    int result = iotide_job_facts(job, &facts);
    iotide_json_object(json, "metadata");
    for (size_t i = 0; i < facts.list.count; i++) {
        const struct iotide_metadata *fact = &facts.list.items[i];
        enum iotide_value_class class = iotide_metadata_class(fact);
        if (class == IOTIDE_VALUE_INTEGER)
            iotide_json_int(json, fact->key, strtoll(fact->value, NULL, 10));
        else if (class == IOTIDE_VALUE_UNSIGNED)
            iotide_json_unsigned(json, fact->key, strtoull(fact->value, NULL, 10));
        else if (class == IOTIDE_VALUE_DOUBLE)
            iotide_json_double(json, fact->key, strtod(fact->value, NULL));
        else if (class == IOTIDE_VALUE_BOOLEAN)
            iotide_json_bool(json, fact->key, *fact->value == 't');
        else
            iotide_json_text(json, fact->key, fact->value);
    }
    iotide_json_end(json);
    iotide_facts_free(&facts);
    return result;
}

/* JSON nests a metric's statistics. CSV joins scope, metric and statistic into one key. */
static void spread_columns(struct iotide_table_writer *table, const struct iotide_region_node *node,
                           enum iotide_measure metric, enum iotide_scope scope)
{
    static const char *const STATISTICS[] = {"min", "max", "mean", "total"};
    const struct iotide_rank_spread *spread = &node->metrics[metric][scope];
    const double values[] = {spread->min, spread->max, spread->mean, spread->total};
    bool nests = iotide_measure_nests(metric);
    iotide_col_nest(table, iotide_measure_name(metric));
    for (size_t i = 0; i < IOTIDE_COUNT_OF(values); i++) {
        char header[64];
        const char *key = table->wants_header ? header : STATISTICS[i];
        if (table->wants_header)
            snprintf(header, sizeof header, "%s%s%s_%s", nests ? SCOPES[scope] : "",
                     nests ? "_" : "", iotide_measure_name(metric), STATISTICS[i]);
        /* Counts and bytes are integers, except for their means. */
        if (!iotide_measure_is_time(metric) && values[i] == floor(values[i]) &&
            fabs(values[i]) < 0x1p63)
            iotide_col_int(table, key, NULL, IOTIDE_AS_NUMBER, (int64_t)values[i]);
        else
            iotide_col_double(table, key, NULL, IOTIDE_AS_NUMBER, values[i]);
    }
    iotide_col_unnest(table);
}

static void put_scope(struct iotide_json *json, const char *key,
                      const struct iotide_region_node *node, enum iotide_scope scope)
{
    struct iotide_table_writer row = iotide_row_as_json(json);
    iotide_json_object(json, key);
    for (int metric = 0; metric < IOTIDE_MEASURE_COUNT; metric++)
        if (iotide_measure_nests(metric))
            spread_columns(&row, node, metric, scope);
    iotide_json_end(json);
}

static void region_row(struct iotide_table_writer *table, const struct iotide_regions_page *page,
                       const struct iotide_region_node *node)
{
    bool is_json = table->form == IOTIDE_IN_JSON;
    iotide_col_text(table, "path", NULL, IOTIDE_AS_PATH,
                    iotide_region_path(page->job, node->region).text);
    iotide_col_text(table, "name", NULL, IOTIDE_AS_NAME, node->name);
    iotide_col_text(table, "kind", NULL, IOTIDE_AS_NAME, iotide_region_kind_name(node->kind));
    iotide_col_int(table, "id", NULL, IOTIDE_AS_INDEX, node->region);
    iotide_col_int(table, is_json ? "parent" : NULL, NULL, IOTIDE_AS_INDEX,
                   node->parent ? (int64_t)page->tree->nodes[node->parent].region : IOTIDE_UNKNOWN);
    iotide_col_int(table, "depth", NULL, IOTIDE_AS_INDEX, node->depth);
    iotide_col_int(table, "ranks", NULL, IOTIDE_AS_COUNT, node->ranks);
    for (int metric = 0; is_json && metric < IOTIDE_MEASURE_COUNT; metric++)
        if (!iotide_measure_nests(metric))
            spread_columns(table, node, metric, IOTIDE_EXCLUSIVE);
    iotide_col_double(table, "waiting_share", NULL, IOTIDE_AS_NUMBER, node->waiting_share);
    /* JSON groups the metrics by scope, and CSV the scopes by metric. */
    for (int scope = IOTIDE_INCLUSIVE; is_json && scope >= IOTIDE_EXCLUSIVE; scope--)
        put_scope(table->json, SCOPES[scope], node, scope);
    for (int metric = 0; !is_json && metric < IOTIDE_MEASURE_COUNT; metric++)
        for (int scope = iotide_measure_nests(metric); scope >= IOTIDE_EXCLUSIVE; scope--)
            spread_columns(table, node, metric, scope);
    iotide_end_row(table);
}

static void regions_table(struct iotide_table_writer table, const struct iotide_regions_page *page)
{
    if (table.wants_header)
        region_row(&table, page, &(struct iotide_region_node){0});
    for (size_t i = 1; i < page->tree->count; i++)
        if (page->tree->nodes[i].depth <= page->most_depth)
            region_row(&table, page, &page->tree->nodes[i]);
    iotide_table_end(&table);
}

static int64_t rank_of(const struct iotide_job *job, uint32_t process)
{
    return process == IOTIDE_NONE ? IOTIDE_UNKNOWN : job->processes.items[process].rank;
}

/* Opens an object for a row or block, unless it is of another rank than the page's. */
static bool begin_item(struct iotide_json *json, const struct iotide_regions_page *page,
                       uint32_t region, uint32_t process)
{
    if (page->rank >= 0 && rank_of(page->job, process) != page->rank)
        return false;
    iotide_json_line_object(json, NULL);
    iotide_json_nonneg_int(json, "id", region);
    iotide_json_nonneg_int(json, "rank", rank_of(page->job, process));
    return true;
}

static void put_blocks(struct iotide_json *json, const struct iotide_regions_page *page)
{
    iotide_json_array(json, "loop_blocks");
    for (size_t i = 0; i < page->job->regions.blocks.count; i++) {
        const struct iotide_loop_block *block = &page->job->regions.blocks.items[i];
        if (!begin_item(json, page, block->region, block->process))
            continue;
        iotide_json_int(json, "first", block->first);
        iotide_json_nonneg_int(json, "iterations", block->count);
        iotide_json_nonneg_double(json, "start_s", block->start_s);
        iotide_json_nonneg_double(json, "time_s", block->time_s);
        iotide_json_nonneg_double(json, "shortest_s", block->shortest_s);
        iotide_json_nonneg_double(json, "longest_s", block->longest_s);
        iotide_json_nonneg_double(json, "io_s", block->io_s);
        iotide_json_nonneg_int(json, "bytes_read", block->bytes_read);
        iotide_json_nonneg_int(json, "bytes_written", block->bytes_written);
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

static bool is_other(const struct iotide_region_column *column, size_t row)
{
    return column->metric.measure == IOTIDE_MEASURE_OTHER && iotide_region_cell_exists(column, row);
}

static void put_cell(struct iotide_json *json, const struct iotide_job *job,
                     const struct iotide_region_column *column, size_t row)
{
    const char *key = column->metric.name;
    int64_t cell = iotide_column_get(&column->cells, row);
    if (column->metric.type == IOTIDE_CELL_TEXT)
        iotide_json_text(json, key, iotide_job_blob(job, &column->cells, row).bytes);
    else if (column->metric.type == IOTIDE_CELL_DOUBLE)
        iotide_json_double(json, key, iotide_double_of(cell));
    else if (column->metric.type == IOTIDE_CELL_INTEGER)
        iotide_json_int(json, key, cell);
    else
        iotide_json_unsigned(json, key, (uint64_t)cell);
}

/* Metrics that iotide does not know cannot be summed safely, so they keep the source's rows. */
static void put_other_metrics(struct iotide_json *json, const struct iotide_regions_page *page)
{
    const struct iotide_regions *regions = &page->job->regions;
    iotide_json_array(json, "other_metrics");
    for (size_t row = 0; row < regions->rows.count; row++) {
        size_t i = 0;
        while (i < regions->columns.count && !is_other(&regions->columns.items[i], row))
            i++;
        if (i == regions->columns.count || !begin_item(json, page, regions->rows.items[row].region,
                                                       regions->rows.items[row].process))
            continue;
        iotide_json_object(json, "values");
        for (; i < regions->columns.count; i++)
            if (is_other(&regions->columns.items[i], row))
                put_cell(json, page->job, &regions->columns.items[i], row);
        iotide_json_end(json);
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

int iotide_print_regions_json(FILE *out, const struct iotide_regions_page *page)
{
    const struct iotide_region_tree *tree = page->tree;
    struct iotide_json json = {.out = out};
    iotide_json_object(&json, NULL);
    int result = iotide_json_facts(&json, page->job);
    regions_table(iotide_table_as_json(&json, "regions"), page);
    if (tree->count)
        put_scope(&json, "outside", tree->nodes, IOTIDE_EXCLUSIVE);
    else
        iotide_json_null(&json, "outside");
    put_blocks(&json, page);
    put_other_metrics(&json, page);
    iotide_json_notes(&json, page->job);
    iotide_json_end(&json);
    return result;
}

void iotide_print_regions_csv(FILE *out, const struct iotide_regions_page *page)
{
    regions_table(iotide_table_as_csv(out), page);
}
