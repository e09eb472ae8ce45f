/* comparison_text.c: a run set's regions, group by group against the baseline, on the terminal. */
#include <math.h>

#include "base/safe_text.h"
#include "output/diff.h"
#include "output/runs/runs.h"
#include "output/table.h"

enum { DEEPEST_INDENT = 16, LEAST_WIDTH = 100, SHORT_LABEL = 10 };
static const double NOTABLE_CHANGE = 0.05;

static void name_column(struct iotide_table_writer *table, const struct iotide_regions *tree,
                        uint32_t region, bool is_repeat)
{
    int depth = 0;
    for (uint32_t at = region; at != IOTIDE_ROOT_REGION && depth < DEEPEST_INDENT; depth++)
        at = tree->paths.items[at].parent;
    unsigned format = is_repeat ? IOTIDE_BLANK : IOTIDE_STYLED(IOTIDE_STYLE_STRONG);
    iotide_col_printf(table, "region", IOTIDE_AS_PATH | format, "%*s%s", depth, "",
                      region == IOTIDE_ROOT_REGION ? "(job)" : tree->paths.items[region].name);
}

/* A value that no input has is a blank cell, so that a column of them is left out. */
static void time_columns(struct iotide_table_writer *table, const char *title,
                         const struct iotide_compared *row, enum iotide_run_metric cost,
                         bool hides_change)
{
    double change = hides_change ? NAN : row->changes[cost];
    enum iotide_text_style style = change > NOTABLE_CHANGE    ? IOTIDE_STYLE_BAD
                                   : change < -NOTABLE_CHANGE ? IOTIDE_STYLE_GOOD
                                                              : IOTIDE_STYLE_PLAIN;
    iotide_col_double(table, NULL, title, IOTIDE_AS_SECONDS | IOTIDE_OPTIONAL, row->metrics[cost]);
    iotide_col_text(table, NULL, "change", IOTIDE_STYLED(style),
                    isnan(change) ? "" : iotide_growth_text(change).text);
}

static void metric_columns(struct iotide_table_writer *table,
                           const struct iotide_comparison *comparison,
                           const struct iotide_compared *row)
{
    bool is_baseline = row->group == comparison->baseline;
    unsigned scaling = comparison->scales && isfinite(row->efficiency) ? 0 : IOTIDE_BLANK;
    /* With a speed-up, the change in time would say the same again. */
    time_columns(table, "time", row, IOTIDE_COST_TIME, comparison->scales || is_baseline);
    iotide_col_printf(table, "speed-up", scaling, "%.2fx", row->speedup);
    iotide_col_text(table, NULL, "effic.", scaling, iotide_rough_percent(row->efficiency).text);
    time_columns(table, "I/O time", row, IOTIDE_COST_IO_TIME, is_baseline);
    iotide_col_double(table, NULL, "read", IOTIDE_AS_BYTES | IOTIDE_OPTIONAL,
                      rint(row->metrics[IOTIDE_COST_BYTES_READ]));
    iotide_col_double(table, NULL, "written", IOTIDE_AS_BYTES | IOTIDE_OPTIONAL,
                      rint(row->metrics[IOTIDE_COST_BYTES_WRITTEN]));
}

/* Short labels are mostly numbers. Long ones may have to be shortened. */
static unsigned label_format(const struct iotide_comparison *comparison)
{
    for (size_t i = 0; i < comparison->groups.count; i++)
        if (iotide_safe_width(comparison->groups.items[i].label) > SHORT_LABEL)
            return IOTIDE_AS_PATH;
    return IOTIDE_AS_NUMBER;
}

int iotide_print_comparison(const struct iotide_screen *screen,
                            const struct iotide_comparison *comparison)
{
    if (!comparison->rows.count)
        return 0;
    char key[64], title[sizeof key + 1];
    fprintf(screen->out, "\nComparison with %s ",
            iotide_safe_copy(key, sizeof key, comparison->key));
    snprintf(title, sizeof title, "|%s", key); /* the key may itself have a bar */
    iotide_safe_print(screen->out, comparison->groups.items[comparison->baseline].label);
    fputs(" (the slowest rank's time, all ranks' bytes)\n", screen->out);
    /* The numbers alone can fill 80 columns, and the tables above are wider than that too. */
    struct iotide_screen wide = *screen;
    wide.width = screen->width > LEAST_WIDTH ? screen->width : LEAST_WIDTH;
    struct iotide_table_writer table = iotide_table_as_text(&wide, 0);
    unsigned format = label_format(comparison);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct iotide_compared *row = &comparison->rows.items[i];
        name_column(&table, comparison->tree, row->region, i && row[-1].region == row->region);
        iotide_col_text(&table, NULL, title, format, comparison->groups.items[row->group].label);
        metric_columns(&table, comparison, row);
        iotide_end_row(&table);
    }
    return iotide_table_end(&table);
}
