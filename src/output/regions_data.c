#include <math.h>
#include <stdlib.h>

#include "model/facts.h"
#include "output/caveats.h"
#include "output/csv.h"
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

/* Counts and bytes are whole numbers, but for their averages. */
static bool is_whole(enum iotide_measure measure, double value)
{
    return !iotide_measure_is_time(measure) && value == floor(value) && fabs(value) < 0x1p63;
}

static void put_number(struct iotide_json *json, const char *key, enum iotide_measure measure,
                       double value)
{
    if (is_whole(measure, value))
        iotide_json_int(json, key, (int64_t)value);
    else
        iotide_json_double(json, key, value);
}

static void put_spread(struct iotide_json *json, const struct iotide_region_node *node,
                       enum iotide_measure measure, enum iotide_scope scope)
{
    const struct iotide_rank_spread *spread = &node->metrics[measure][scope];
    iotide_json_line_object(json, iotide_measure_name(measure));
    put_number(json, "min", measure, spread->min);
    put_number(json, "max", measure, spread->max);
    put_number(json, "mean", measure, spread->mean);
    put_number(json, "total", measure, spread->total);
    iotide_json_end(json);
}

static void put_scope(struct iotide_json *json, const char *key,
                      const struct iotide_region_node *node, enum iotide_scope scope)
{
    iotide_json_object(json, key);
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        if (iotide_measure_nests(measure))
            put_spread(json, node, measure, scope);
    iotide_json_end(json);
}

static void put_region(struct iotide_json *json, const struct iotide_regions_page *page,
                       const struct iotide_region_node *node)
{
    iotide_json_line_object(json, NULL);
    iotide_json_text(json, "path", iotide_region_path(page->job, node->region).text);
    iotide_json_text(json, "name", node->name);
    iotide_json_text(json, "kind", iotide_region_kind_name(node->kind));
    iotide_json_nonneg_int(json, "id", node->region);
    iotide_json_nonneg_int(json, "parent",
                           node->parent ? (int64_t)page->tree->nodes[node->parent].region : -1);
    iotide_json_nonneg_int(json, "depth", node->depth);
    iotide_json_nonneg_int(json, "ranks", node->ranks);
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        if (!iotide_measure_nests(measure))
            put_spread(json, node, measure, IOTIDE_EXCLUSIVE);
    iotide_json_double(json, "waiting_share", node->waiting_share);
    put_scope(json, SCOPES[IOTIDE_INCLUSIVE], node, IOTIDE_INCLUSIVE);
    put_scope(json, SCOPES[IOTIDE_EXCLUSIVE], node, IOTIDE_EXCLUSIVE);
    iotide_json_end(json);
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

/* Nothing is known of how these add up, so they are given row by row, as their source had them. */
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
    iotide_json_array(&json, "regions");
    for (size_t i = 1; i < tree->count; i++)
        if (tree->nodes[i].depth <= page->most_depth)
            put_region(&json, page, &tree->nodes[i]);
    iotide_json_end(&json);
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

/* The titles of a measure's four cells, if `spread` is NULL. */
static void print_cells(struct iotide_csv *csv, enum iotide_measure measure,
                        enum iotide_scope scope, const struct iotide_rank_spread *spread)
{
    static const char *const STATISTICS[] = {"min", "max", "mean", "total"};
    bool nests = iotide_measure_nests(measure);
    for (size_t i = 0; !spread && i < IOTIDE_COUNT_OF(STATISTICS); i++) {
        char title[64];
        snprintf(title, sizeof title, "%s%s%s_%s", nests ? SCOPES[scope] : "", nests ? "_" : "",
                 iotide_measure_name(measure), STATISTICS[i]);
        iotide_csv_text(csv, title);
    }
    if (!spread)
        return;
    const double values[] = {spread->min, spread->max, spread->mean, spread->total};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(values); i++)
        if (is_whole(measure, values[i]))
            iotide_csv_int(csv, (int64_t)values[i]);
        else
            iotide_csv_double(csv, values[i]);
}

static void print_figures(struct iotide_csv *csv, const struct iotide_region_node *node)
{
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        for (int scope = iotide_measure_nests(measure); scope >= IOTIDE_EXCLUSIVE; scope--)
            print_cells(csv, measure, scope, node ? &node->metrics[measure][scope] : NULL);
    iotide_csv_end_row(csv);
}

void iotide_print_regions_csv(FILE *out, const struct iotide_regions_page *page)
{
    struct iotide_csv csv = {.out = out};
    iotide_csv_text(&csv, "path");
    fputs(",name,kind,id,depth,ranks,waiting_share", out);
    print_figures(&csv, NULL);
    for (size_t i = 1; i < page->tree->count; i++) {
        const struct iotide_region_node *node = &page->tree->nodes[i];
        if (node->depth > page->most_depth)
            continue;
        iotide_csv_text(&csv, iotide_region_path(page->job, node->region).text);
        iotide_csv_text(&csv, node->name);
        iotide_csv_text(&csv, iotide_region_kind_name(node->kind));
        iotide_csv_count(&csv, node->region);
        iotide_csv_count(&csv, node->depth);
        iotide_csv_count(&csv, node->ranks);
        iotide_csv_double(&csv, node->waiting_share);
        print_figures(&csv, node);
    }
}
