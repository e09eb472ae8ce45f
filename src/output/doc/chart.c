/* chart.c: adds charts and marks to a document, and builds bars, steps and heatmaps from marks. */
#include <math.h>

#include "output/doc/parts.h"

/* A heatmap's shades span at most this many halvings, and leave to the lightest shade the cells
 * that together hold less than this share. */
enum { FEWEST_HALVINGS = 2, MOST_HALVINGS = 10 };
static const double UNSHADED_SHARE = 0.01;
/* The share of a name's room that its bars take. */
static const double BAR_ROOM = 0.76;

static struct iotide_axis keep_axis(struct iotide_doc *doc, struct iotide_axis axis)
{
    const char **names = iotide_doc_alloc(doc, axis.name_count * sizeof *names);
    for (size_t i = 0; names && i < axis.name_count; i++)
        names[i] = iotide_doc_keep(doc, axis.names[i] ? axis.names[i] : "");
    axis.names = names;
    axis.title = iotide_doc_keep(doc, axis.title);
    return axis;
}

struct iotide_chart *iotide_doc_chart(struct iotide_doc *doc, const struct iotide_chart_plan *plan)
{
    struct iotide_block *block =
        iotide_doc_add(doc, IOTIDE_BLOCK_CHART,
                       &(struct iotide_card){.title = plan->title, .text = plan->caption});
    struct iotide_chart *chart = iotide_doc_alloc(doc, sizeof *chart);
    if (!block || !chart)
        return NULL;
    *chart = (struct iotide_chart){.doc = doc,
                                   .x = keep_axis(doc, plan->x),
                                   .y = keep_axis(doc, plan->y),
                                   .height = plan->height};
    block->panel_width = plan->panel_width;
    return block->chart = chart;
}

struct iotide_mark *iotide_chart_mark(struct iotide_chart *chart, enum iotide_mark_shape shape,
                                      enum iotide_palette_colour colour, const char *name)
{
    struct iotide_mark *mark = chart ? iotide_doc_alloc(chart->doc, sizeof *mark) : NULL;
    if (!mark)
        return NULL;
    *mark = (struct iotide_mark){.doc = chart->doc,
                                 .shape = shape,
                                 .colour = colour,
                                 .name = iotide_doc_keep(chart->doc, name)};
    *(chart->last ? &chart->last->next : &chart->first) = mark;
    return chart->last = mark;
}

void iotide_mark_add(struct iotide_mark *mark, struct iotide_datum datum)
{
    if (!mark)
        return;
    bool is_break = mark->shape == IOTIDE_SHAPE_LINE && isnan(datum.y);
    if (!is_break && !isfinite(datum.x + datum.y + datum.x2 + datum.y2))
        return;
    datum.label = iotide_doc_keep(mark->doc, datum.label);
    if (iotide_append(&mark->data, datum) < 0)
        mark->doc->failed = true;
}

static double lowest_shaded(const double *values, size_t count, double high)
{
    double sums[MOST_HALVINGS + 1] = {0}, total = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i] > 0)
            sums[(size_t)fmin(log2(high / values[i]), MOST_HALVINGS)] += values[i];
        total += values[i];
    }
    int halvings = MOST_HALVINGS;
    for (double below = sums[halvings]; halvings > FEWEST_HALVINGS; halvings--)
        if ((below += sums[halvings - 1]) >= UNSHADED_SHARE * total)
            break;
    /* One more halving, so that the cells at the low end can still be seen. */
    return ldexp(high, -halvings - 1);
}

void iotide_chart_cells(struct iotide_chart *chart, enum iotide_palette_colour colour,
                        struct iotide_datum box, const struct iotide_cells *cells)
{
    size_t count = cells->columns * cells->rows;
    struct iotide_mark *mark = iotide_chart_mark(chart, IOTIDE_SHAPE_CELLS, colour, NULL);
    double *values = mark ? iotide_doc_alloc(chart->doc, count * sizeof *values) : NULL;
    if (!values)
        return;
    double high = 0;
    for (size_t i = 0; i < count; i++) {
        if (cells->values[i] > cells->low && isfinite(cells->values[i])) {
            values[i] = cells->values[i];
            high = fmax(high, values[i]);
        }
    }
    if (!isnormal(ldexp(high, -MOST_HALVINGS - 1)))
        return;
    mark->cells = *cells;
    mark->cells.values = values;
    mark->cells.low = fmax(lowest_shaded(values, count, high), fmin(cells->low, high / 2));
    mark->cells.high = high;
    iotide_mark_add(mark, box);
}

static bool has_any(const struct iotide_series *series, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (series->values[i] > 0)
            return true;
    return false;
}

/* The height of the first `count` series at one name, if they are stacked. */
static double stack_of(const struct iotide_series *series, size_t count, size_t name)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fmax(series[i].values[name], 0);
    return sum;
}

static void tag_bar(struct iotide_mark *tags, const struct iotide_axis *axis, double value,
                    double place)
{
    if (value > 0)
        iotide_mark_add(
            tags, (struct iotide_datum){.x = value,
                                        .y = place,
                                        .label = iotide_quantity_text(axis->quantity, value).text});
}

void iotide_chart_bars(struct iotide_chart *chart, const struct iotide_series *series, size_t count,
                       bool stacked)
{
    if (!chart)
        return;
    bool is_horizontal = chart->y.name_count > 0;
    size_t names = is_horizontal ? chart->y.name_count : chart->x.name_count, slots = 0, slot = 0;
    for (size_t i = 0; i < count; i++)
        slots += has_any(&series[i], names);
    slots = stacked || !slots ? 1 : slots;
    if (is_horizontal && !chart->height)
        chart->height = (unsigned)(names * (slots > 1 ? 14 * slots + 6 : 26));
    /* Shares that fill the axis need no total. */
    bool is_tagged = is_horizontal && !(stacked && chart->x.quantity == IOTIDE_AS_SHARE);
    struct iotide_mark *tags =
        is_tagged ? iotide_chart_mark(chart, IOTIDE_SHAPE_TAGS, IOTIDE_COLOUR_STRONG, NULL) : NULL;
    double thickness = BAR_ROOM / (double)slots;
    for (size_t i = 0; i < count; i++) {
        if (!has_any(&series[i], names))
            continue;
        struct iotide_mark *mark =
            iotide_chart_mark(chart, is_horizontal ? IOTIDE_SHAPE_BARS : IOTIDE_SHAPE_COLUMNS,
                              series[i].colour, series[i].name);
        for (size_t k = 0; k < names; k++) {
            double value = series[i].values[k], base = stacked ? stack_of(series, i, k) : 0;
            double from = (double)k - BAR_ROOM / 2 + thickness * (double)slot,
                   to = from + thickness;
            if (!(value > 0))
                continue;
            iotide_mark_add(mark, is_horizontal
                                      ? (struct iotide_datum){base, from, base + value, to, NULL}
                                      : (struct iotide_datum){from, base, to, base + value, NULL});
            if (!stacked)
                tag_bar(tags, &chart->x, value, (from + to) / 2);
        }
        slot += !stacked;
    }
    for (size_t k = 0; stacked && k < names; k++)
        tag_bar(tags, &chart->x, stack_of(series, count, k), (double)k);
}

void iotide_chart_steps(struct iotide_chart *chart, const struct iotide_series *series,
                        size_t bin_count, double origin, double width)
{
    struct iotide_mark *mark =
        iotide_chart_mark(chart, IOTIDE_SHAPE_AREA, series->colour, series->name);
    const double *values = series->values;
    for (size_t from = 0, to = 1; from < bin_count; from = to++) {
        while (to < bin_count && fabs(values[to] - values[from]) <= 1e-9 * values[from])
            to++;
        if (values[from] > 0)
            iotide_mark_add(mark, (struct iotide_datum){.x = origin + (double)from * width,
                                                        .x2 = origin + (double)to * width,
                                                        .y = values[from]});
    }
}
