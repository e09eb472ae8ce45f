/* finalise.c: the layout decisions that HTML and PDF share, made once the document is complete. */
#include <math.h>
#include <stdlib.h>

#include "output/doc/parts.h"

enum { USUAL_HEIGHT = 190, NAME_HEIGHT = 24 };

static const double HEADROOM = 0.05;

struct extent {
    double low, high;
};

static void widen(struct extent *extent, const struct iotide_axis *axis, double value)
{
    if (value > 0 || !axis->is_log)
        *extent = (struct extent){fmin(extent->low, value), fmax(extent->high, value)};
}

static struct extent extent_of(const struct iotide_chart *chart, const struct iotide_axis *axis)
{
    bool is_x = axis == &chart->x;
    struct extent extent = {INFINITY, -INFINITY};
    for (const struct iotide_mark *mark = chart->first; mark; mark = mark->next) {
        enum iotide_mark_shape shape = mark->shape;
        bool is_upright = shape == IOTIDE_SHAPE_BANDS || shape == IOTIDE_SHAPE_RULES;
        bool has_box = shape == IOTIDE_SHAPE_COLUMNS || shape == IOTIDE_SHAPE_BARS ||
                       shape == IOTIDE_SHAPE_SEGMENTS || shape == IOTIDE_SHAPE_CELLS;
        bool has_x2 = has_box || shape == IOTIDE_SHAPE_AREA || shape == IOTIDE_SHAPE_BANDS;
        for (size_t i = 0; (is_x || !is_upright) && i < mark->data.count; i++) {
            const struct iotide_datum *datum = &mark->data.items[i];
            if (isnan(datum->y))
                continue;
            widen(&extent, axis, is_x ? datum->x : datum->y);
            if (is_x ? has_x2 : has_box)
                widen(&extent, axis, is_x ? datum->x2 : datum->y2);
        }
    }
    return extent;
}

static bool has_dots(const struct iotide_chart *chart)
{
    for (const struct iotide_mark *mark = chart->first; mark; mark = mark->next)
        if (mark->shape == IOTIDE_SHAPE_DOTS)
            return true;
    return false;
}

static struct extent padded(struct extent extent, const struct iotide_axis *axis, double share)
{
    if (axis->is_log) {
        double factor = fmax(pow(extent.high / extent.low, share), share > 0 ? 1.25 : 1);
        return (struct extent){extent.low / factor, extent.high * factor};
    }
    if (!axis->is_tight && axis->quantity != IOTIDE_AS_DATE)
        extent = (struct extent){fmin(extent.low, 0), fmax(extent.high, 0)};
    double room = (extent.high - extent.low) * share;
    return (struct extent){extent.low == 0 ? 0 : extent.low - room, extent.high + room};
}

static bool is_usable(struct extent extent, const struct iotide_axis *axis)
{
    double length = extent.high - extent.low;
    return isnormal(length) && length > 1e-12 * fabs(extent.high) &&
           (!axis->is_log || (extent.low > 0 && isfinite(extent.high / extent.low)));
}

static void fit_axis(struct iotide_chart *chart, struct iotide_axis *axis)
{
    struct extent extent = {axis->low, axis->high};
    if (axis->name_count) {
        extent = (struct extent){-0.5, (double)axis->name_count - 0.5};
        axis->is_reversed = axis == &chart->y;
        axis->is_log = false;
    }
    if (!is_usable(extent, axis)) {
        bool needs_room = axis == &chart->y || has_dots(chart);
        extent = padded(extent_of(chart, axis), axis, needs_room ? HEADROOM : 0);
    }
    if (!is_usable(extent, axis)) {
        double middle = extent.low;
        double room = axis->quantity == IOTIDE_AS_DATE ? 3600 : fabs(middle) / 2;
        extent = (struct extent){middle - room, middle + room};
    }
    if (!is_usable(extent, axis))
        extent = axis->is_log ? (struct extent){1, 10} : (struct extent){0, 1};
    axis->low = extent.low;
    axis->high = extent.high;
}

static bool finalise_chart(struct iotide_chart *chart)
{
    for (struct iotide_mark **link = &chart->first; *link;) {
        if ((*link)->data.count)
            link = &(*link)->next;
        else
            *link = (*link)->next;
    }
    fit_axis(chart, &chart->x);
    fit_axis(chart, &chart->y);
    if (!chart->height)
        chart->height =
            chart->y.name_count ? NAME_HEIGHT * (unsigned)chart->y.name_count : USUAL_HEIGHT;
    return chart->first != NULL;
}

static void drop_column(struct iotide_doc_table *table, size_t dropped)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->cells.count; i++)
        if (i % table->column_count != dropped)
            table->cells.items[kept++] = table->cells.items[i];
    table->cells.count = kept;
    table->column_count--;
    for (size_t i = dropped; i < table->column_count; i++)
        table->columns[i] = table->columns[i + 1];
}

static bool finalise_table(struct iotide_doc_table *table)
{
    for (size_t column = table->column_count; column-- > 0;) {
        size_t row = 0;
        while (row < iotide_row_count(table) && !iotide_cell_at(table, row, column)->text)
            row++;
        if (row == iotide_row_count(table))
            drop_column(table, column);
    }
    if (iotide_row_count(table))
        return true;
    free(table->cells.items);
    return false;
}

static bool has_content(struct iotide_block *block)
{
    return block->table ? finalise_table(block->table)
                        : !block->chart || finalise_chart(block->chart);
}

static bool heads_something(struct iotide_block *block)
{
    return block->kind != IOTIDE_BLOCK_SECTION ||
           (block->next && block->next->kind != IOTIDE_BLOCK_SECTION);
}

static void keep_only(struct iotide_doc *doc, bool (*is_kept)(struct iotide_block *))
{
    doc->last = NULL;
    for (struct iotide_block **link = &doc->first; *link;) {
        if (is_kept(*link)) {
            doc->last = *link;
            link = &(*link)->next;
        } else {
            *link = (*link)->next;
        }
    }
}

void iotide_doc_finalise(struct iotide_doc *doc)
{
    keep_only(doc, has_content);
    keep_only(doc, heads_something);
    for (struct iotide_block *block = doc->first; block; block = block->next) {
        if (block->panel_width == IOTIDE_HALF_WIDTH && block->next &&
            block->next->panel_width == IOTIDE_HALF_WIDTH)
            block = block->next;
        else
            block->panel_width = IOTIDE_FULL_WIDTH;
    }
}
