/* data.c: a chart as JSON for the page's script. Unlike base/json.h this rounds, to keep pages
 * small, and escapes `<`, which could end the element that holds it. */
#include <math.h>

#include "output/doc/html/html.h"
#include "output/doc/ticks.h"

#define SCRIPT_NAME(identifier, name) name,
static const char *const QUANTITIES[] = {IOTIDE_QUANTITIES(SCRIPT_NAME)};
static const char *const SHAPES[] = {IOTIDE_SHAPES(SCRIPT_NAME)};

enum { CELL_DIGITS = 4, DATUM_DIGITS = 8, ALL_DIGITS = 15 };

static void write_text(FILE *out, const char *text)
{
    if (!text) {
        fputs("null", out);
        return;
    }
    fputc('"', out);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || *text == '<')
            fprintf(out, "\\u%04x", *text);
        else
            fputc(*text, out);
    }
    fputc('"', out);
}

/* Integers stay exact, except in a heatmap. */
static void write_number(FILE *out, double value, int digits)
{
    if (value == 0)
        fputc('0', out);
    else if (isfinite(value))
        fprintf(out, "%.*g", digits > CELL_DIGITS && value == floor(value) ? ALL_DIGITS : digits,
                value);
    else
        fputs("null", out);
}

static void write_axis(FILE *out, const char *key, const struct iotide_axis *axis)
{
    fprintf(out,
            "\"%s\":{\"quantity\":\"%s\",\"low\":%.17g,\"high\":%.17g,\"log\":%d,\"reversed\":%d,"
            "\"hidden\":%d,\"linked\":%d,\"title\":",
            key, QUANTITIES[axis->quantity], axis->low, axis->high, axis->is_log, axis->is_reversed,
            axis->is_hidden, axis->is_linked);
    write_text(out, axis->title);
    for (size_t i = 0; i < axis->name_count; i++) {
        fputs(i ? "," : ",\"names\":[", out);
        write_text(out, axis->names[i]);
    }
    fputs(axis->name_count ? "]}," : "},", out);
}

/* [x, y, x2, y2, label], less the zeros at its end. */
static void write_datum(FILE *out, const struct iotide_datum *datum, int x_digits)
{
    double numbers[] = {datum->x, datum->y, datum->x2, datum->y2};
    size_t count = IOTIDE_COUNT_OF(numbers);
    while (!datum->label && count > 2 && numbers[count - 1] == 0)
        count--;
    for (size_t i = 0; i < count; i++) {
        fputc(i ? ',' : '[', out);
        write_number(out, numbers[i], i % 2 ? DATUM_DIGITS : x_digits);
    }
    if (datum->label) {
        fputc(',', out);
        write_text(out, datum->label);
    }
    fputc(']', out);
}

static void write_cells(FILE *out, const struct iotide_cells *cells)
{
    fprintf(out,
            ",\"cells\":{\"columns\":%zu,\"rows\":%zu,\"quantity\":\"%s\",\"low\":%.6g,"
            "\"high\":%.6g,\"shades\":%d,\"values\":",
            cells->columns, cells->rows, QUANTITIES[cells->quantity], cells->low, cells->high,
            IOTIDE_SHADES);
    for (size_t i = 0; i < cells->columns * cells->rows; i++) {
        fputc(i ? ',' : '[', out);
        write_number(out, cells->values[i], CELL_DIGITS);
    }
    fputs("]}", out);
}

void iotide_html_chart_data(FILE *out, const struct iotide_chart *chart)
{
    int x_digits = chart->x.quantity == IOTIDE_AS_DATE ? ALL_DIGITS : DATUM_DIGITS;
    fprintf(out, "<script type=\"application/json\">{\"height\":%u,", chart->height);
    write_axis(out, "x", &chart->x);
    write_axis(out, "y", &chart->y);
    fputs("\"marks\":[", out);
    for (const struct iotide_mark *mark = chart->first; mark; mark = mark->next) {
        fprintf(out, "\n{\"shape\":\"%s\",\"ink\":%d,\"name\":", SHAPES[mark->shape], mark->colour);
        write_text(out, mark->name);
        if (mark->cells.values)
            write_cells(out, &mark->cells);
        for (size_t i = 0; i < mark->data.count; i++) {
            fputs(i ? "," : ",\"data\":[", out);
            write_datum(out, &mark->data.items[i], x_digits);
        }
        fputs(mark->next ? "]}," : "]}", out);
    }
    fputs("]}</script>", out);
}

void iotide_html_unit_data(FILE *out)
{
    fputs("<script type=\"application/json\" id=\"units\">", out);
    for (enum iotide_quantity quantity = 0; quantity < IOTIDE_QUANTITY_COUNT; quantity++) {
        fprintf(out, "%c\"%s\":[", quantity ? ',' : '{', QUANTITIES[quantity]);
        for (const struct iotide_axis_unit *it = iotide_axis_units(quantity); it->suffix; it++)
            fprintf(out, "{\"suffix\":\"%s\",\"size\":%.17g,\"from\":%.17g}%c", it->suffix,
                    it->size, it->from, it[1].suffix ? ',' : ']');
    }
    fputs("}</script>\n", out);
}
