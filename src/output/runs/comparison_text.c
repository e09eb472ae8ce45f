#include <math.h>

#include "base/safe_text.h"
#include "output/diff.h"
#include "output/grid.h"
#include "output/runs/runs.h"

enum { DEEPEST_INDENT = 16, LEAST_WIDTH = 100, SHORT_LABEL = 10 };
static const double NOTABLE_CHANGE = 0.05;

static void add_name(struct iotide_grid *grid, const struct iotide_regions *tree, uint32_t region)
{
    int depth = 0;
    for (uint32_t at = region; at != IOTIDE_ROOT_REGION && depth < DEEPEST_INDENT; depth++)
        at = tree->paths.items[at].parent;
    iotide_grid_format(grid, IOTIDE_STYLE_STRONG, "%*s%s", depth, "",
                       region == IOTIDE_ROOT_REGION ? "(job)" : tree->paths.items[region].name);
}

/* What no input tells is an empty cell, so that a column of them is left out. */
static void add_time(struct iotide_grid *grid, const struct iotide_compared *row,
                     enum iotide_cost cost, bool hides_change)
{
    double change = hides_change ? NAN : row->changes[cost];
    iotide_grid_cell(
        grid, isnan(row->metrics[cost]) ? "" : iotide_duration_text(row->metrics[cost]).text);
    iotide_grid_styled(grid,
                       change > NOTABLE_CHANGE    ? IOTIDE_STYLE_BAD
                       : change < -NOTABLE_CHANGE ? IOTIDE_STYLE_GOOD
                                                  : IOTIDE_STYLE_PLAIN,
                       isnan(change) ? "" : iotide_growth_text(change).text);
}

static void add_row(struct iotide_grid *grid, const struct iotide_comparison *comparison,
                    const struct iotide_compared *row)
{
    if (row == comparison->rows.items || row[-1].region != row->region)
        add_name(grid, comparison->tree, row->region);
    else
        iotide_grid_cell(grid, "");
    iotide_grid_cell(grid, comparison->groups.items[row->group].label);
    /* The speed-up says what the change would. */
    add_time(grid, row, IOTIDE_COST_TIME, comparison->scales || row->group == comparison->baseline);
    bool scales = comparison->scales && isfinite(row->efficiency);
    if (scales)
        iotide_grid_format(grid, IOTIDE_STYLE_PLAIN, "%.2fx", row->speedup);
    else
        iotide_grid_cell(grid, "");
    iotide_grid_cell(grid, scales ? iotide_rough_percent(row->efficiency).text : "");
    add_time(grid, row, IOTIDE_COST_IO_TIME, row->group == comparison->baseline);
    for (enum iotide_cost cost = IOTIDE_COST_BYTES_READ; cost < IOTIDE_COST_COUNT; cost++)
        iotide_grid_cell(grid, row->metrics[cost] < 0x1p63
                                   ? iotide_size_text((int64_t)rint(row->metrics[cost])).text
                                   : "");
}

/* Short labels are mostly numbers. Long ones may have to be shortened. */
static enum iotide_align label_alignment(const struct iotide_comparison *comparison)
{
    for (size_t i = 0; i < comparison->groups.count; i++)
        if (iotide_safe_width(comparison->groups.items[i].label) > SHORT_LABEL)
            return IOTIDE_ALIGN_PATH;
    return IOTIDE_ALIGN_RIGHT;
}

int iotide_print_comparison(const struct iotide_screen *screen,
                            const struct iotide_comparison *comparison)
{
    if (!comparison->rows.count)
        return 0;
    char key[64];
    const struct iotide_grid_column columns[] = {
        {"region", IOTIDE_ALIGN_PATH},
        {iotide_safe_copy(key, sizeof key, comparison->key), label_alignment(comparison)},
        {"time", IOTIDE_ALIGN_RIGHT},
        {"change", IOTIDE_ALIGN_RIGHT},
        {"speed-up", IOTIDE_ALIGN_RIGHT},
        {"effic.", IOTIDE_ALIGN_RIGHT},
        {"I/O time", IOTIDE_ALIGN_RIGHT},
        {"change", IOTIDE_ALIGN_RIGHT},
        {"read", IOTIDE_ALIGN_RIGHT},
        {"written", IOTIDE_ALIGN_RIGHT}};
    fprintf(screen->out, "\nComparison with %s ", key);
    iotide_safe_print(screen->out, comparison->groups.items[comparison->baseline].label);
    fputs(" (the slowest rank's time, all ranks' bytes)\n", screen->out);
    struct iotide_grid grid = IOTIDE_GRID(columns);
    for (size_t i = 0; i < comparison->rows.count; i++)
        add_row(&grid, comparison, &comparison->rows.items[i]);
    /* The figures alone can fill 80 columns, and the tables above are wider than that too. */
    struct iotide_screen wide = *screen;
    wide.width = screen->width > LEAST_WIDTH ? screen->width : LEAST_WIDTH;
    return iotide_grid_print(&grid, &wide);
}
