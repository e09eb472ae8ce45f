/* regions.c: the report's tree of code regions, and its chart of those with most exclusive time. */
#include <math.h>
#include <stdlib.h>

#include "analysis/period/statistics.h"
#include "output/report/sections.h"

enum { TOP_REGIONS = 10 };

static double total(const struct iotide_region_node *node, enum iotide_measure metric)
{
    return node->metrics[metric][IOTIDE_INCLUSIVE].total;
}

static double mean(const struct iotide_region_node *node, enum iotide_measure metric,
                   enum iotide_scope scope)
{
    return node->metrics[metric][scope].mean;
}

static double weight(const struct iotide_region_node *node)
{
    return fmax(node->metrics[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE].max, 0);
}

static const char *name_of(const struct iotide_region_node *node)
{
    return node->depth ? node->name : "(the whole run)";
}

/* Marks the heaviest nodes that fit in a table, with their parents. Returns how many. */
static size_t choose_rows(const struct iotide_region_tree *tree, double *weights, bool *is_shown)
{
    for (size_t i = 0; i < tree->count; i++)
        weights[i] = weight(&tree->nodes[i]);
    iotide_sort(weights, tree->count);
    double least =
        tree->count > IOTIDE_MOST_TABLE_ROWS ? weights[tree->count - IOTIDE_MOST_TABLE_ROWS] : 0;
    size_t shown = 0, name_bytes = 0;
    for (size_t i = 0; i < tree->count; i++) {
        const struct iotide_region_node *node = &tree->nodes[i];
        is_shown[i] = i == 0 || (is_shown[node->parent] && weight(node) >= least &&
                                 iotide_table_takes(shown, node->name, &name_bytes));
        shown += is_shown[i];
    }
    return shown;
}

static void add_tree(struct iotide_doc *doc, const struct iotide_region_tree *tree,
                     const bool *is_shown, size_t shown)
{
    const char *caption = iotide_doc_format(
        doc, "Times are means over the ranks that entered a region; calls and bytes are totals.%s",
        shown == tree->count
            ? ""
            : iotide_doc_format(doc, " %zu regions are left out.", tree->count - shown));
    struct iotide_table_writer table =
        iotide_table_as_doc(doc, IOTIDE_FULL_WIDTH, "Region tree", caption);
    for (size_t i = 0; i < tree->count; i++) {
        const struct iotide_region_node *node = &tree->nodes[i];
        const struct iotide_rank_spread *time =
            &node->metrics[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE];
        if (!is_shown[i])
            continue;
        iotide_col_branch(&table, "Region", name_of(node), node->depth);
        iotide_col_double(&table, NULL, "Calls", IOTIDE_AS_COUNT,
                          total(node, IOTIDE_MEASURE_CALLS));
        iotide_col_double(&table, NULL, "Time", IOTIDE_AS_SECONDS | IOTIDE_BAR, time->mean);
        iotide_col_double(&table, NULL, "Slowest rank", IOTIDE_AS_SECONDS,
                          node->ranks == 1 ? NAN : time->max);
        iotide_col_double(&table, NULL, "Own time", IOTIDE_AS_SECONDS | IOTIDE_BAR,
                          mean(node, IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE));
        iotide_col_double(&table, NULL, "In I/O", IOTIDE_AS_SECONDS | IOTIDE_BAR,
                          mean(node, IOTIDE_MEASURE_IO_TIME, IOTIDE_INCLUSIVE));
        iotide_col_double(&table, NULL, "Read", IOTIDE_AS_BYTES | IOTIDE_BAR,
                          total(node, IOTIDE_MEASURE_BYTES_READ));
        iotide_col_double(&table, NULL, "Written", IOTIDE_AS_BYTES | IOTIDE_BAR,
                          total(node, IOTIDE_MEASURE_BYTES_WRITTEN));
        iotide_end_row(&table);
    }
}

static void add_top(struct iotide_doc *doc, const struct iotide_region_tree *tree, double *own_s)
{
    const char *names[TOP_REGIONS];
    double io_s[TOP_REGIONS], other_s[TOP_REGIONS];
    size_t count = 0;
    bool has_io = false;
    for (size_t i = 0; i < tree->count; i++)
        own_s[i] = fmax(mean(&tree->nodes[i], IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE), 0);
    for (; count < TOP_REGIONS; count++) {
        size_t best = iotide_argmax(own_s, tree->count);
        const struct iotide_region_node *node = &tree->nodes[best];
        if (own_s[best] <= 0)
            break;
        names[count] = node->depth ? node->name : "(outside all regions)";
        io_s[count] = fmax(mean(node, IOTIDE_MEASURE_IO_TIME, IOTIDE_EXCLUSIVE), 0);
        other_s[count] = own_s[best] - io_s[count];
        has_io |= io_s[count] > 0;
        own_s[best] = 0;
    }
    const struct iotide_series series[] = {
        {"I/O", IOTIDE_COLOUR_PURPLE, io_s},
        {has_io ? "Other" : NULL, has_io ? IOTIDE_COLOUR_FAINT : IOTIDE_COLOUR_SKY, other_s}};
    struct iotide_chart *chart =
        iotide_doc_chart(doc, &(struct iotide_chart_plan){
                                  .title = "Regions with the most time of their own",
                                  .x = {.title = "Mean time a rank", .quantity = IOTIDE_AS_SECONDS},
                                  .y = {.names = names, .name_count = count}});
    iotide_chart_bars(chart, series, IOTIDE_COUNT_OF(series), true);
}

void iotide_add_regions(struct iotide_doc *doc, const struct iotide_region_tree *tree)
{
    if (!doc || tree->count < 2)
        return;
    double *scratch = calloc(tree->count, sizeof *scratch);
    bool *is_shown = calloc(tree->count, sizeof *is_shown);
    if (scratch && is_shown) {
        iotide_doc_section(doc, "regions", "Regions");
        add_tree(doc, tree, is_shown, choose_rows(tree, scratch, is_shown));
        add_top(doc, tree, scratch);
    } else {
        doc->failed = true;
    }
    free(scratch);
    free(is_shown);
}
