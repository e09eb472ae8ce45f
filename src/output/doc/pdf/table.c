/* table.c: draws the first rows of a table in a PDF, shrunk to the page's width. */
#ifdef IOTIDE_HAVE_CAIRO
#include <math.h>

#include "output/doc/pdf/context.h"

enum {
    MOST_ROWS = 24,
    MOST_TREE_ROWS = 48,
    LONGEST_BAR = 54,
    MOST_COLUMNS = 32,
    ROW = 20,
    GAP = 12,
    INDENT = 12,
    DEEPEST = 12
};
/* Text columns are narrowed to this width before the font is made smaller. */
enum { NARROWEST_TEXT = 170 };

static const double TYPE_SIZE = 11;

struct pdf_table_layout {
    size_t rows, columns;
    double widths[MOST_COLUMNS], type_size;
};

static double indent_of(const struct iotide_doc_cell *cell)
{
    return INDENT * fmin(cell->depth, DEEPEST);
}

static double natural_width(struct iotide_pdf_context pdf, const struct iotide_doc_table *table,
                            size_t rows, size_t column)
{
    struct iotide_font font = {.size = TYPE_SIZE};
    double width = iotide_pdf_text_width(pdf, font, table->columns[column].title);
    for (size_t row = 0; row < rows; row++) {
        const struct iotide_doc_cell *cell = iotide_cell_at(table, row, column);
        width = fmax(width, indent_of(cell) + iotide_pdf_text_width(pdf, font, cell->text));
    }
    return width + GAP;
}

static struct pdf_table_layout lay_out(struct iotide_pdf_context pdf,
                                       const struct iotide_doc_table *table, double room)
{
    size_t rows = iotide_row_count(table), most = table->is_tree ? MOST_TREE_ROWS : MOST_ROWS;
    struct pdf_table_layout layout = {
        .rows = rows < most ? rows : most,
        .columns = table->column_count < MOST_COLUMNS ? table->column_count : MOST_COLUMNS};
    double spare[MOST_COLUMNS], total = 0, all_spare = 0;
    for (size_t i = 0; i < layout.columns; i++) {
        total += layout.widths[i] = natural_width(pdf, table, layout.rows, i);
        all_spare += spare[i] = iotide_column_is_numeric(&table->columns[i])
                                    ? 0
                                    : fmax(layout.widths[i] - NARROWEST_TEXT, 0);
    }
    double cut = fmin(fmax(total - room, 0), all_spare), factor = room / (total - cut);
    for (size_t i = 0; i < layout.columns; i++)
        layout.widths[i] = (layout.widths[i] - (cut > 0 ? cut * spare[i] / all_spare : 0)) * factor;
    layout.type_size = TYPE_SIZE * fmin(factor, 1);
    return layout;
}

static void draw_cell(struct iotide_pdf_context pdf, struct iotide_font font,
                      struct iotide_pdf_place at, const struct iotide_doc_column *column,
                      const char *text)
{
    bool is_numeric = iotide_column_is_numeric(column);
    double margin = font.size * GAP / TYPE_SIZE / 2;
    iotide_pdf_text(pdf, font,
                    (struct iotide_pdf_place){is_numeric ? at.x + at.width - margin : at.x + margin,
                                              at.y + 13.5, at.width - 1.5 * margin},
                    is_numeric ? IOTIDE_PDF_RIGHT : IOTIDE_PDF_LEFT, text ? text : "–");
}

static void draw_column(struct iotide_pdf_context pdf, struct iotide_pdf_place at,
                        const struct iotide_doc_table *table, const struct pdf_table_layout *layout,
                        size_t index)
{
    const struct iotide_doc_column *column = &table->columns[index];
    struct iotide_font font = {.size = layout->type_size, .colour = IOTIDE_PDF_QUIET};
    bool has_bars = column->style == IOTIDE_CELL_BAR && layout->rows > 1;
    double most = has_bars ? iotide_column_most(table, index) : 0;
    draw_cell(pdf, font, at, column, column->title);
    for (size_t row = 0; row < layout->rows; row++) {
        const struct iotide_doc_cell *cell = iotide_cell_at(table, row, index);
        double indent = indent_of(cell);
        at.y += ROW;
        if (most > 0 && cell->value > 0) {
            double length = fmin(at.width - GAP, LONGEST_BAR) * cell->value / most;
            iotide_pdf_fill(pdf,
                            (struct iotide_box){at.x + at.width - GAP / 2.0 - length,
                                                at.y + ROW - 3.5, length, 2},
                            iotide_colours[IOTIDE_COLOUR_SKY].light, 1);
        }
        font.colour = cell->text && cell->value != 0 ? IOTIDE_PDF_TEXT : IOTIDE_PDF_QUIET;
        draw_cell(pdf, font, (struct iotide_pdf_place){at.x + indent, at.y, at.width - indent},
                  column, cell->text);
    }
}

double iotide_pdf_table(struct iotide_pdf_context pdf, struct iotide_pdf_place place,
                        const struct iotide_doc_table *table)
{
    struct pdf_table_layout layout = lay_out(pdf, table, place.width);
    struct iotide_pdf_place at = {place.x, place.y + 4, 0};
    for (size_t i = 0; !pdf.measure_only && i < layout.columns; i++) {
        at = (struct iotide_pdf_place){at.x + at.width, at.y, layout.widths[i]};
        draw_column(pdf, at, table, &layout, i);
    }
    for (size_t row = 0; row <= layout.rows; row++) {
        at.y += ROW;
        iotide_pdf_fill(pdf, (struct iotide_box){place.x, at.y - 0.4, place.width, 0.8},
                        row ? IOTIDE_PDF_GRID : IOTIDE_PDF_LINE, 1);
    }
    if (layout.rows < iotide_row_count(table)) {
        char note[96];
        snprintf(note, sizeof note, "The first %zu of %s rows. The HTML report has them all.",
                 layout.rows, iotide_count_text((int64_t)iotide_row_count(table)).text);
        at.y += 4 + iotide_pdf_paragraph(
                        pdf, (struct iotide_font){.size = TYPE_SIZE, .colour = IOTIDE_PDF_QUIET},
                        (struct iotide_pdf_place){place.x, at.y + 4, place.width}, note);
    }
    return at.y - place.y;
}
#endif
