/* table_regions.c: the tree of regions, over all ranks and for each. */
#include <stdlib.h>

#include "analysis/regions.h"
#include "api/tables.h"

/* A measure's columns: inclusive then exclusive, each as total, least, greatest and mean. */
#define SPREAD_NAMES(name)                           \
    {                                                \
        name, name "_min", name "_max", name "_mean" \
    }
#define MEASURE_NAMES(NAME, name, is_time) {SPREAD_NAMES(#name), SPREAD_NAMES("exclusive_" #name)},
enum { SPREAD_COLUMNS = 4 };
static const char *const NAMES[][2][SPREAD_COLUMNS] = {IOTIDE_MEASURES(MEASURE_NAMES)};
static const enum iotide_scope SCOPES[] = {IOTIDE_INCLUSIVE, IOTIDE_EXCLUSIVE};

static size_t scopes_of(enum iotide_measure measure)
{
    return iotide_measure_nests(measure) ? 2 : 1;
}

static int add_headings(struct iotide_sheet *sheet, const struct iotide_heading *own,
                        size_t own_count, size_t spread_columns)
{
    static const struct iotide_heading KEYS[] = {{"region", IOTIDE_ARROW_INT},
                                                 {"parent", IOTIDE_ARROW_INT},
                                                 {"name", IOTIDE_ARROW_TEXT},
                                                 {"path", IOTIDE_ARROW_TEXT},
                                                 {"kind", IOTIDE_ARROW_TEXT}};
    int result = iotide_sheet_add_headings(sheet, KEYS, IOTIDE_COUNT_OF(KEYS));
    result |= iotide_sheet_add_headings(sheet, own, own_count);
    for (size_t column = 0; column < spread_columns; column++)
        for (enum iotide_measure measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
            for (size_t scope = 0; scope < scopes_of(measure); scope++) {
                struct iotide_heading heading = {NAMES[measure][scope][column],
                                                 IOTIDE_ARROW_DOUBLE};
                result |= iotide_sheet_add_headings(sheet, &heading, 1);
            }
    return result;
}

static void add_keys(struct iotide_sheet *sheet, uint32_t region)
{
    const struct iotide_region *it = &sheet->job->regions.paths.items[region];
    iotide_cell_int(&sheet->batch, region);
    iotide_cell_count(&sheet->batch, it->parent == IOTIDE_NONE ? -1 : (int64_t)it->parent);
    iotide_cell_text(&sheet->batch, it->name);
    iotide_cell_text(&sheet->batch, iotide_region_path(sheet->job, region).text);
    iotide_cell_text(&sheet->batch, iotide_region_kind_name(it->kind));
}

static int add_tree_headings(struct iotide_sheet *sheet)
{
    static const struct iotide_heading OWN[] = {{"depth", IOTIDE_ARROW_INT},
                                                {"ranks", IOTIDE_ARROW_INT},
                                                {"waiting_share", IOTIDE_ARROW_DOUBLE}};
    return add_headings(sheet, OWN, IOTIDE_COUNT_OF(OWN), SPREAD_COLUMNS);
}

static int add_node(struct iotide_sheet *sheet, const struct iotide_region_node *node)
{
    add_keys(sheet, node->region);
    iotide_cell_int(&sheet->batch, node->depth);
    iotide_cell_count(&sheet->batch, node->ranks);
    iotide_cell_number(&sheet->batch, node->waiting_share);
    for (size_t column = 0; column < SPREAD_COLUMNS; column++)
        for (enum iotide_measure measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
            for (size_t scope = 0; scope < scopes_of(measure); scope++) {
                const struct iotide_rank_spread *it = &node->metrics[measure][SCOPES[scope]];
                const double spread[SPREAD_COLUMNS] = {it->total, it->min, it->max, it->mean};
                iotide_cell_number(&sheet->batch, spread[column]);
            }
    return iotide_sheet_end_row(sheet);
}

static int add_tree(struct iotide_sheet *sheet)
{
    struct iotide_region_tree tree;
    if (iotide_region_tree_of(sheet->job, &tree) < 0)
        return iotide_fail_memory(&sheet->error);
    int result = 0;
    for (size_t i = 0; result == 0 && i < tree.count; i++)
        result = add_node(sheet, &tree.nodes[i]);
    iotide_region_tree_free(&tree);
    return result;
}

const struct iotide_sheet_type iotide_sheet_regions = {"regions", false, add_tree_headings,
                                                       add_tree};

static int add_rank_headings(struct iotide_sheet *sheet)
{
    return add_headings(sheet, &(struct iotide_heading){"rank", IOTIDE_ARROW_INT}, 1, 1);
}

static int add_sample(void *context, const struct iotide_region_sample *sample)
{
    struct iotide_sheet *sheet = context;
    add_keys(sheet, sample->region);
    iotide_cell_count(&sheet->batch, sample->rank);
    for (enum iotide_measure measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        for (size_t scope = 0; scope < scopes_of(measure); scope++)
            iotide_cell_number(&sheet->batch, sample->metrics[measure][SCOPES[scope]]);
    return iotide_sheet_end_row(sheet);
}

static int add_ranks(struct iotide_sheet *sheet)
{
    return iotide_regions_by_rank(sheet->job, add_sample, sheet) < 0
               ? iotide_fail_memory(&sheet->error)
               : 0;
}

const struct iotide_sheet_type iotide_sheet_regions_by_rank = {"regions_by_rank", false,
                                                               add_rank_headings, add_ranks};
