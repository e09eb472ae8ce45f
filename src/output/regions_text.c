/* regions_text.c: the region tree on the terminal, and the summary's table of top regions. */
#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "base/units.h"
#include "output/regions.h"
#include "output/usage_columns.h"

enum { DEEPEST_INDENT = 8, TOP_REGIONS = 3 };

static const struct iotide_rank_spread *spread_of(const struct iotide_region_node *node,
                                                  enum iotide_measure metric,
                                                  enum iotide_scope scope)
{
    return &node->metrics[metric][node->depth ? scope : IOTIDE_EXCLUSIVE];
}

static void name_column(struct iotide_table_writer *table, const struct iotide_region_node *node)
{
    bool is_unclosed = spread_of(node, IOTIDE_MEASURE_UNCLOSED, IOTIDE_EXCLUSIVE)->total > 0;
    const char *mark = is_unclosed ? " (not ended)" : "";
    if (!node->depth)
        iotide_col_text(table, NULL, "region", IOTIDE_AS_WORDS | IOTIDE_STYLED(IOTIDE_STYLE_FAINT),
                        "(outside regions)");
    else if (node->depth <= DEEPEST_INDENT)
        iotide_col_printf(table, "region", IOTIDE_AS_WORDS, "%*s%s%s", 2 * (int)(node->depth - 1),
                          "", node->name, mark);
    else
        iotide_col_printf(table, "region", IOTIDE_AS_WORDS, "%*s[%u] %s%s",
                          2 * (DEEPEST_INDENT - 1), "", node->depth, node->name, mark);
}

static void time_column(struct iotide_table_writer *table, const char *title, double seconds)
{
    iotide_col_double(table, NULL, title, IOTIDE_AS_SECONDS | (isnan(seconds) ? IOTIDE_BLANK : 0),
                      seconds);
}

/* The eye looks for where the I/O is, so zeros are left blank. */
static void total_column(struct iotide_table_writer *table, const char *title, unsigned format,
                         const struct iotide_rank_spread *spread)
{
    iotide_col_double(table, NULL, title, format | IOTIDE_BLANK_ZERO, spread->total);
}

static void io_columns(struct iotide_table_writer *table, const struct iotide_region_node *node,
                       enum iotide_scope scope)
{
    total_column(table, "read", IOTIDE_AS_BYTES | IOTIDE_READ_STYLE,
                 spread_of(node, IOTIDE_MEASURE_BYTES_READ, scope));
    total_column(table, "written", IOTIDE_AS_BYTES | IOTIDE_WRITE_STYLE,
                 spread_of(node, IOTIDE_MEASURE_BYTES_WRITTEN, scope));
    total_column(table, "ops", IOTIDE_AS_COUNT, spread_of(node, IOTIDE_MEASURE_OPERATIONS, scope));
    total_column(table, "I/O time", IOTIDE_AS_SECONDS,
                 spread_of(node, IOTIDE_MEASURE_IO_TIME, scope));
}

static bool has_io(const struct iotide_region_node *node, enum iotide_scope scope)
{
    for (int metric = 0; metric < IOTIDE_MEASURE_COUNT; metric++)
        if (iotide_measure_is_io(metric) && spread_of(node, metric, scope)->total > 0)
            return true;
    return false;
}

typedef void row_writer(struct iotide_table_writer *table, const struct iotide_region_node *node,
                        enum iotide_scope io_scope);

static void only_rank_row(struct iotide_table_writer *table, const struct iotide_region_node *node,
                          enum iotide_scope io_scope)
{
    name_column(table, node);
    total_column(table, "calls", IOTIDE_AS_COUNT,
                 spread_of(node, IOTIDE_MEASURE_CALLS, IOTIDE_EXCLUSIVE));
    time_column(table, "time", spread_of(node, IOTIDE_MEASURE_TIME, IOTIDE_INCLUSIVE)->total);
    time_column(table, "self", spread_of(node, IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE)->total);
    io_columns(table, node, io_scope);
    iotide_end_row(table);
}

static void time_row(struct iotide_table_writer *table, const struct iotide_region_node *node,
                     enum iotide_scope io_scope)
{
    (void)io_scope;
    const struct iotide_rank_spread *time = spread_of(node, IOTIDE_MEASURE_TIME, IOTIDE_INCLUSIVE);
    name_column(table, node);
    iotide_col_int(table, NULL, "ranks", IOTIDE_AS_COUNT | IOTIDE_BLANK_ZERO, node->ranks);
    total_column(table, "calls", IOTIDE_AS_COUNT,
                 spread_of(node, IOTIDE_MEASURE_CALLS, IOTIDE_EXCLUSIVE));
    time_column(table, "min", time->min);
    time_column(table, "avg", time->mean);
    time_column(table, "max", time->max);
    time_column(table, "total", time->total);
    time_column(table, "avg self", spread_of(node, IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE)->mean);
    iotide_end_row(table);
}

static void io_row(struct iotide_table_writer *table, const struct iotide_region_node *node,
                   enum iotide_scope io_scope)
{
    if (!has_io(node, IOTIDE_INCLUSIVE))
        return;
    double most = spread_of(node, IOTIDE_MEASURE_IO_TIME, io_scope)->max;
    name_column(table, node);
    io_columns(table, node, io_scope);
    time_column(table, "max a rank", most > 0 ? most : NAN);
    iotide_end_row(table);
}

static void loop_row(struct iotide_table_writer *table, const struct iotide_region_node *node,
                     enum iotide_scope io_scope)
{
    (void)io_scope;
    const struct iotide_rank_spread *passes =
        spread_of(node, IOTIDE_MEASURE_ITERATIONS, IOTIDE_EXCLUSIVE);
    if (!(passes->total > 0) && isnan(node->waiting_share))
        return;
    iotide_col_text(table, NULL, "loop", IOTIDE_AS_WORDS, node->name);
    total_column(table, "iterations", IOTIDE_AS_COUNT, passes);
    time_column(table, "shortest", node->pass_s.min);
    time_column(table, "average", node->pass_s.mean);
    time_column(table, "longest", node->pass_s.max);
    iotide_col_double(table, NULL, "waiting for input", IOTIDE_AS_SHARE | IOTIDE_OPTIONAL,
                      node->waiting_share);
    iotide_end_row(table);
}

/* The root comes last, since it stands for what is left over. */
static int print_table(const struct iotide_screen *screen, const struct iotide_regions_page *page,
                       row_writer *write_row, const char *title)
{
    const struct iotide_region_node *nodes = page->tree->nodes;
    struct iotide_table_writer table =
        iotide_table_as_text(screen, page->is_uncut ? IOTIDE_TABLE_UNCUT : 0);
    for (size_t i = 1; i < page->tree->count; i++)
        if (nodes[i].depth <= page->most_depth)
            write_row(&table, &nodes[i], page->io_scope);
    if (has_io(nodes, IOTIDE_EXCLUSIVE) ||
        spread_of(nodes, IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE)->total > 0)
        write_row(&table, nodes, page->io_scope);
    if (title && table.row_count) {
        fputs(write_row == time_row ? "" : "\n", screen->out);
        iotide_screen_print(screen, IOTIDE_STYLE_STRONG, title);
        putc('\n', screen->out);
    }
    return iotide_table_end(&table);
}

static bool has_several_ranks(const struct iotide_region_tree *tree)
{
    for (size_t i = 1; i < tree->count; i++) {
        const struct iotide_rank_spread *time =
            spread_of(&tree->nodes[i], IOTIDE_MEASURE_TIME, IOTIDE_INCLUSIVE);
        if (tree->nodes[i].ranks > 1 || time->total > time->max)
            return true;
    }
    return false;
}

int iotide_print_regions_text(const struct iotide_screen *screen,
                              const struct iotide_regions_page *page)
{
    if (page->tree->count < 2) {
        fputs("  no regions\n", screen->out);
        return 0;
    }
    bool failed;
    if (has_several_ranks(page->tree))
        failed = print_table(screen, page, time_row, "Time of a rank") < 0 ||
                 print_table(screen, page, io_row,
                             page->io_scope == IOTIDE_INCLUSIVE ? "I/O of all ranks"
                                                                : "Own I/O of all ranks") < 0;
    else
        failed = print_table(screen, page, only_rank_row, NULL) < 0;
    return failed ? -1 : print_table(screen, page, loop_row, "Loops");
}

static double own(const struct iotide_region_node *node, enum iotide_measure metric)
{
    return fmax(node->metrics[metric][IOTIDE_EXCLUSIVE].total, 0);
}

static int most_io_first(const void *left, const void *right)
{
    const struct iotide_region_node *a = left, *b = right;
    static const enum iotide_measure KEYS[] = {IOTIDE_MEASURE_IO_TIME, IOTIDE_MEASURE_TIME};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(KEYS); i++)
        if (own(a, KEYS[i]) != own(b, KEYS[i]))
            return own(a, KEYS[i]) > own(b, KEYS[i]) ? -1 : 1;
    return iotide_order(a->region, b->region);
}

static void print_most_starved(const struct iotide_screen *screen,
                               const struct iotide_region_tree *tree)
{
    const struct iotide_region_node *worst = iotide_most_starved_loop(tree);
    if (worst)
        iotide_screen_fact(screen, "waiting for input", "%s of the loop '%.100s'",
                           iotide_percent_text(worst->waiting_share).text, worst->name);
}

int iotide_print_top_regions(const struct iotide_screen *screen, const struct iotide_job *job,
                             bool all)
{
    struct iotide_region_tree tree;
    if (job->regions.paths.count < 2)
        return 0;
    if (iotide_region_tree_of(job, &tree) < 0)
        return -1;
    qsort(tree.nodes + 1, tree.count - 1, sizeof *tree.nodes, most_io_first);
    struct iotide_table_writer table = iotide_table_as_text(screen, IOTIDE_TABLE_SPACED);
    size_t shown = all || tree.count - 1 < TOP_REGIONS ? tree.count - 1 : TOP_REGIONS;
    for (const struct iotide_region_node *node = tree.nodes + 1; node <= tree.nodes + shown;
         node++) {
        iotide_col_text(&table, NULL, "region (exclusive)", IOTIDE_AS_PATH,
                        iotide_region_path(job, node->region).text);
        time_column(&table, "time", node->metrics[IOTIDE_MEASURE_TIME][IOTIDE_EXCLUSIVE].total);
        io_columns(&table, node, IOTIDE_EXCLUSIVE);
        iotide_end_row(&table);
    }
    int result = iotide_table_end_of(&table, tree.count - 1, "iotide regions");
    print_most_starved(screen, &tree);
    iotide_region_tree_free(&tree);
    return result;
}
