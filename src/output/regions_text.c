#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "base/units.h"
#include "output/grid.h"
#include "output/regions.h"
#include "output/summary/text.h"

enum { DEEPEST_INDENT = 8, TOP_REGIONS = 3 };

static const char OUTSIDE[] = "(outside regions)";

static const struct iotide_rank_spread *spread_of(const struct iotide_region_node *node,
                                                  enum iotide_measure measure,
                                                  enum iotide_scope scope)
{
    return &node->metrics[measure][node->depth ? scope : IOTIDE_EXCLUSIVE];
}

static void add_name(struct iotide_grid *grid, const struct iotide_region_node *node)
{
    bool is_unclosed = spread_of(node, IOTIDE_MEASURE_UNCLOSED, IOTIDE_EXCLUSIVE)->total > 0;
    const char *mark = is_unclosed ? " (not ended)" : "";
    if (!node->depth)
        iotide_grid_styled(grid, IOTIDE_STYLE_FAINT, OUTSIDE);
    else if (node->depth <= DEEPEST_INDENT)
        iotide_grid_format(grid, IOTIDE_STYLE_PLAIN, "%*s%s%s", 2 * (int)(node->depth - 1), "",
                           node->name, mark);
    else
        iotide_grid_format(grid, IOTIDE_STYLE_PLAIN, "%*s[%u] %s%s", 2 * (DEEPEST_INDENT - 1), "",
                           node->depth, node->name, mark);
}

static int64_t whole(double value)
{
    return value >= 0 && value < 0x1p63 ? llround(value) : IOTIDE_UNKNOWN;
}

static void add_time(struct iotide_grid *grid, double seconds)
{
    iotide_grid_cell(grid, isnan(seconds) ? "" : iotide_duration_text(seconds).text);
}

/* The eye looks for where the I/O is, so zeros are left blank. */
static void add_count(struct iotide_grid *grid, double count)
{
    iotide_grid_cell(grid, count > 0 ? iotide_short_count_text(whole(count)).text : "");
}

static void add_io(struct iotide_grid *grid, const struct iotide_region_node *node,
                   enum iotide_scope scope)
{
    double read = spread_of(node, IOTIDE_MEASURE_BYTES_READ, scope)->total;
    double written = spread_of(node, IOTIDE_MEASURE_BYTES_WRITTEN, scope)->total;
    double seconds = spread_of(node, IOTIDE_MEASURE_IO_TIME, scope)->total;
    iotide_grid_styled(grid, IOTIDE_STYLE_READ, read > 0 ? iotide_size_text(whole(read)).text : "");
    iotide_grid_styled(grid, IOTIDE_STYLE_WRITE,
                       written > 0 ? iotide_size_text(whole(written)).text : "");
    add_count(grid, spread_of(node, IOTIDE_MEASURE_OPERATIONS, scope)->total);
    add_time(grid, seconds > 0 ? seconds : NAN);
}

static bool has_io(const struct iotide_region_node *node, enum iotide_scope scope)
{
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        if (iotide_measure_is_io(measure) && spread_of(node, measure, scope)->total > 0)
            return true;
    return false;
}

typedef void row_maker(struct iotide_grid *grid, const struct iotide_regions_page *page,
                       const struct iotide_region_node *node);

static void add_only_rank(struct iotide_grid *grid, const struct iotide_regions_page *page,
                          const struct iotide_region_node *node)
{
    add_name(grid, node);
    add_count(grid, spread_of(node, IOTIDE_MEASURE_CALLS, IOTIDE_EXCLUSIVE)->total);
    add_time(grid, spread_of(node, IOTIDE_MEASURE_TIME, IOTIDE_INCLUSIVE)->total);
    add_time(grid, spread_of(node, IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE)->total);
    add_io(grid, node, page->io_scope);
}

static void add_ranks_time(struct iotide_grid *grid, const struct iotide_regions_page *page,
                           const struct iotide_region_node *node)
{
    (void)page;
    const struct iotide_rank_spread *time = spread_of(node, IOTIDE_MEASURE_TIME, IOTIDE_INCLUSIVE);
    add_name(grid, node);
    add_count(grid, (double)node->ranks);
    add_count(grid, spread_of(node, IOTIDE_MEASURE_CALLS, IOTIDE_EXCLUSIVE)->total);
    add_time(grid, time->min);
    add_time(grid, time->mean);
    add_time(grid, time->max);
    add_time(grid, time->total);
    add_time(grid, spread_of(node, IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE)->mean);
}

static void add_ranks_io(struct iotide_grid *grid, const struct iotide_regions_page *page,
                         const struct iotide_region_node *node)
{
    if (!has_io(node, IOTIDE_INCLUSIVE))
        return;
    double most = spread_of(node, IOTIDE_MEASURE_IO_TIME, page->io_scope)->max;
    add_name(grid, node);
    add_io(grid, node, page->io_scope);
    add_time(grid, most > 0 ? most : NAN);
}

static void add_loop(struct iotide_grid *grid, const struct iotide_regions_page *page,
                     const struct iotide_region_node *node)
{
    (void)page;
    double passes = spread_of(node, IOTIDE_MEASURE_ITERATIONS, IOTIDE_EXCLUSIVE)->total;
    if (!(passes > 0) && isnan(node->waiting_share))
        return;
    iotide_grid_cell(grid, node->name);
    add_count(grid, passes);
    add_time(grid, node->pass_s.min);
    add_time(grid, node->pass_s.mean);
    add_time(grid, node->pass_s.max);
    iotide_grid_cell(
        grid, isnan(node->waiting_share) ? "" : iotide_percent_text(node->waiting_share).text);
}

/* The root comes last, since it stands for what is left over. */
static int print_table(const struct iotide_screen *screen, const struct iotide_regions_page *page,
                       struct iotide_grid grid, row_maker *add_row, const char *title)
{
    const struct iotide_region_node *nodes = page->tree->nodes;
    grid.whole = page->whole;
    for (size_t i = 1; i < page->tree->count; i++)
        if (nodes[i].depth <= page->most_depth)
            add_row(&grid, page, &nodes[i]);
    if (has_io(nodes, IOTIDE_EXCLUSIVE) ||
        spread_of(nodes, IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE)->total > 0)
        add_row(&grid, page, nodes);
    if (title && grid.cell_count) {
        fputs(add_row == add_ranks_time ? "" : "\n", screen->out);
        iotide_screen_print(screen, IOTIDE_STYLE_STRONG, title);
        putc('\n', screen->out);
    }
    return iotide_grid_print(&grid, screen);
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

/* clang-format off */
#define NAME(title) {title, IOTIDE_ALIGN_WORDS}
#define FIGURE(title) {title, IOTIDE_ALIGN_RIGHT}
#define IO_FIGURES FIGURE("read"), FIGURE("written"), FIGURE("ops"), FIGURE("I/O time")
/* clang-format on */
#define GRID(columns) ((struct iotide_grid)IOTIDE_GRID(columns))

int iotide_print_regions_text(const struct iotide_screen *screen,
                              const struct iotide_regions_page *page)
{
    static const struct iotide_grid_column ONLY_RANK[] = {
        NAME("region"), FIGURE("calls"), FIGURE("time"), FIGURE("self"), IO_FIGURES};
    static const struct iotide_grid_column TIME[] = {
        NAME("region"), FIGURE("ranks"), FIGURE("calls"), FIGURE("min"),
        FIGURE("avg"),  FIGURE("max"),   FIGURE("total"), FIGURE("avg self")};
    static const struct iotide_grid_column IO[] = {NAME("region"), IO_FIGURES,
                                                   FIGURE("max a rank")};
    static const struct iotide_grid_column LOOPS[] = {
        NAME("loop"),      FIGURE("iterations"), FIGURE("shortest"),
        FIGURE("average"), FIGURE("longest"),    FIGURE("waiting for input")};
    if (page->tree->count < 2) {
        fputs("  no regions\n", screen->out);
        return 0;
    }
    bool failed;
    if (has_several_ranks(page->tree))
        failed = print_table(screen, page, GRID(TIME), add_ranks_time, "Time of a rank") < 0 ||
                 print_table(screen, page, GRID(IO), add_ranks_io,
                             page->io_scope == IOTIDE_INCLUSIVE ? "I/O of all ranks"
                                                                : "Own I/O of all ranks") < 0;
    else
        failed = print_table(screen, page, GRID(ONLY_RANK), add_only_rank, NULL) < 0;
    return failed ? -1 : print_table(screen, page, GRID(LOOPS), add_loop, "Loops");
}

static double own(const struct iotide_region_node *node, enum iotide_measure measure)
{
    return fmax(node->metrics[measure][IOTIDE_EXCLUSIVE].total, 0);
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
    static const struct iotide_grid_column COLUMNS[] = {
        {"region (exclusive)", IOTIDE_ALIGN_PATH}, FIGURE("time"), IO_FIGURES};
    struct iotide_region_tree tree;
    if (job->regions.paths.count < 2)
        return 0;
    if (iotide_region_tree_of(job, &tree) < 0)
        return -1;
    qsort(tree.nodes + 1, tree.count - 1, sizeof *tree.nodes, most_io_first);
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    size_t shown = all || tree.count - 1 < TOP_REGIONS ? tree.count - 1 : TOP_REGIONS;
    for (const struct iotide_region_node *node = tree.nodes + 1; node <= tree.nodes + shown;
         node++) {
        iotide_grid_cell(&grid, iotide_region_path(job, node->region).text);
        add_time(&grid, node->metrics[IOTIDE_MEASURE_TIME][IOTIDE_EXCLUSIVE].total);
        add_io(&grid, node, IOTIDE_EXCLUSIVE);
    }
    putc('\n', screen->out);
    int result = iotide_grid_print(&grid, screen);
    iotide_print_rows_cut(screen, tree.count - 1 - shown, "iotide regions");
    print_most_starved(screen, &tree);
    iotide_region_tree_free(&tree);
    return result;
}
