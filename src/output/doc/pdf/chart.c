/* chart.c: draws a chart's margins and axes in a PDF, with the same layout as html/charts.js. */
#ifdef IOTIDE_HAVE_CAIRO
#include <math.h>

#include "output/doc/pdf/context.h"
#include "output/doc/ticks.h"

enum { GUTTER = 62, LONGEST_SLANTED = 110, TALLEST = 900 };

static const struct iotide_font TICK = {.size = 11, .colour = IOTIDE_PDF_QUIET};
static const struct iotide_font NAME = {.size = 11, .colour = IOTIDE_PDF_TEXT};

/* The labels of an axis: its names, or else ticks. */
struct axis_labels {
    const struct iotide_axis *axis;
    struct iotide_ticks ticks;
    size_t count;
    double widest;
};

static const char *label_at(const struct axis_labels *labels, size_t i)
{
    return labels->axis->name_count ? labels->axis->names[i] : labels->ticks.items[i].label.text;
}

static double value_at(const struct axis_labels *labels, size_t i)
{
    return labels->axis->name_count ? (double)i : labels->ticks.items[i].value;
}

static struct axis_labels labels_of(struct iotide_pdf_context pdf, const struct iotide_axis *axis,
                                    double wanted)
{
    struct axis_labels labels = {.axis = axis};
    if (axis->is_hidden)
        return labels;
    if (!axis->name_count)
        labels.ticks = iotide_ticks_of(axis, wanted);
    labels.count = axis->name_count ? axis->name_count : labels.ticks.count;
    for (size_t i = 0; i < labels.count; i++)
        labels.widest = fmax(labels.widest, iotide_pdf_text_width(pdf, TICK, label_at(&labels, i)));
    return labels;
}

/* A value's position along an axis, from 0 to 1. It is clamped, because cairo's fixed-point
 * coordinates wrap around far outside the plot. */
static double share_of(const struct iotide_axis *axis, double value)
{
    double share = axis->is_log ? log(fmax(value / axis->low, 1e-3)) / log(axis->high / axis->low)
                                : (value - axis->low) / (axis->high - axis->low);
    share = fmin(fmax(share, -10), 10);
    return axis->is_reversed ? 1 - share : share;
}

double iotide_pdf_x(const struct iotide_chart *chart, struct iotide_box plot, double value)
{
    return plot.x + plot.width * share_of(&chart->x, value);
}

double iotide_pdf_y(const struct iotide_chart *chart, struct iotide_box plot, double value)
{
    return plot.y + plot.height * (1 - share_of(&chart->y, value));
}

static double widest_tag(struct iotide_pdf_context pdf, const struct iotide_chart *chart)
{
    double widest = 0;
    for (const struct iotide_mark *mark = chart->first; mark; mark = mark->next)
        for (size_t i = 0; mark->shape == IOTIDE_SHAPE_TAGS && i < mark->data.count; i++)
            widest = fmax(widest, iotide_pdf_text_width(pdf, TICK, mark->data.items[i].label));
    return widest;
}

static void draw_x_labels(struct iotide_pdf_context pdf, struct iotide_box plot,
                          const struct iotide_chart *chart, const struct axis_labels *labels,
                          bool is_slanted)
{
    bool has_names = chart->x.name_count > 0;
    size_t stride = (size_t)ceil((double)labels->count * 16 / plot.width);
    for (size_t i = 0; i < labels->count; i += stride) {
        double x = iotide_pdf_x(chart, plot, value_at(labels, i));
        if (!has_names)
            iotide_pdf_fill(pdf, (struct iotide_box){x - 0.4, plot.y, 0.8, plot.height},
                            IOTIDE_PDF_GRID, 1);
        iotide_cairo.save(pdf.cr);
        iotide_cairo.translate(pdf.cr, x, plot.y + plot.height + 15);
        iotide_cairo.rotate(pdf.cr, is_slanted ? -35 * M_PI / 180 : 0);
        iotide_pdf_text(pdf, has_names ? NAME : TICK,
                        (struct iotide_pdf_place){0, 0, is_slanted ? LONGEST_SLANTED : plot.width},
                        is_slanted ? IOTIDE_PDF_RIGHT : IOTIDE_PDF_CENTRE, label_at(labels, i));
        iotide_cairo.restore(pdf.cr);
    }
}

static void draw_y_labels(struct iotide_pdf_context pdf, struct iotide_box plot,
                          const struct iotide_chart *chart, const struct axis_labels *labels,
                          double room)
{
    bool has_names = chart->y.name_count > 0;
    size_t stride = (size_t)ceil((double)labels->count * 12 / plot.height);
    for (size_t i = 0; i < labels->count; i += stride) {
        double y = iotide_pdf_y(chart, plot, value_at(labels, i));
        if (!has_names)
            iotide_pdf_fill(pdf, (struct iotide_box){plot.x, y - 0.4, plot.width, 0.8},
                            IOTIDE_PDF_GRID, 1);
        iotide_pdf_text(pdf, has_names ? NAME : TICK,
                        (struct iotide_pdf_place){plot.x - 8, y + 4, room - 8}, IOTIDE_PDF_RIGHT,
                        label_at(labels, i));
    }
}

double iotide_pdf_chart(struct iotide_pdf_context pdf, struct iotide_pdf_place place,
                        const struct iotide_chart *chart)
{
    const struct iotide_axis *x = &chart->x, *y = &chart->y;
    const char *x_title = x->is_hidden ? NULL : x->title, *y_title = y->is_hidden ? NULL : y->title;
    double height = fmin(chart->height, TALLEST);
    struct axis_labels down = labels_of(pdf, y, height / 36);
    double least_left = y->name_count && !x->is_linked ? 0 : GUTTER;
    double left = fmin(fmax(down.widest + 10, least_left), 0.4 * place.width);
    double right = fmin(fmax(widest_tag(pdf, chart) + 8, 16), 0.3 * place.width);
    double top = iotide_pdf_legend(pdf, place, chart) + (y_title ? 26 : 8);
    struct iotide_box plot = {place.x + left, place.y + top, place.width - left - right, height};
    struct axis_labels along =
        labels_of(pdf, x, plot.width / (x->quantity == IOTIDE_AS_DATE ? 100 : 76));
    bool is_slanted = x->name_count && along.widest + 8 > plot.width / (double)x->name_count;
    double below = x->is_hidden ? 4 : 20 + is_slanted * 0.6 * fmin(along.widest, LONGEST_SLANTED);
    below += x_title ? 16 : 0;
    if (pdf.measure_only)
        return top + height + below;
    draw_x_labels(pdf, plot, chart, &along, is_slanted);
    draw_y_labels(pdf, plot, chart, &down, left);
    if (!x->is_hidden)
        iotide_pdf_fill(pdf, (struct iotide_box){plot.x, plot.y + height, plot.width, 0.8},
                        iotide_colours[IOTIDE_COLOUR_FAINT].light, 1);
    iotide_pdf_text(pdf, TICK, (struct iotide_pdf_place){place.x, plot.y - 12, place.width},
                    IOTIDE_PDF_LEFT, y_title);
    iotide_pdf_text(
        pdf, TICK,
        (struct iotide_pdf_place){plot.x + plot.width / 2, plot.y + height + below - 4, plot.width},
        IOTIDE_PDF_CENTRE, x_title);
    iotide_pdf_marks(pdf, plot, chart);
    return top + height + below;
}
#endif
