/* table.c: a table as plain HTML, to which tables.js adds sorting, search and folding. */
#include <math.h>
#include <string.h>

#include "output/doc/html/html.h"

static const char *const CLASSES[] = {[IOTIDE_CELL_NUMBER] = "",
                                      [IOTIDE_CELL_BAR] = "",
                                      [IOTIDE_CELL_WORDS] = " class=\"words\"",
                                      [IOTIDE_CELL_PATH] = " class=\"path\""};

/* The directory is set apart, so that the name stands out. */
static void write_path(FILE *out, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (slash && slash[1]) {
        fputs("<span>", out);
        for (; path <= slash; path++)
            iotide_html_text(out, (char[]){*path, '\0'});
        fputs("</span><wbr>", out);
    }
    iotide_html_text(out, path);
}

static void write_cell(FILE *out, const struct iotide_doc_column *column,
                       const struct iotide_doc_cell *cell)
{
    fprintf(out, "<td%s", CLASSES[column->style]);
    if (!isnan(cell->value))
        fprintf(out, " data-v=\"%.15g\"", cell->value);
    fputc('>', out);
    if (!cell->text)
        fputs("–", out);
    else if (column->style == IOTIDE_CELL_PATH)
        write_path(out, cell->text);
    else
        iotide_html_text(out, cell->text);
}

void iotide_html_table(FILE *out, const struct iotide_doc_table *table)
{
    fprintf(out, "<div class=\"scroll\"><table%s><thead><tr>",
            table->is_tree ? " class=\"tree\"" : "");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct iotide_doc_column *column = &table->columns[i];
        fprintf(out, "<th scope=\"col\"%s", CLASSES[column->style]);
        if (column->style == IOTIDE_CELL_BAR)
            fprintf(out, " data-most=\"%.6g\"", iotide_column_most(table, i));
        fputc('>', out);
        iotide_html_text(out, column->title ? column->title : "");
    }
    fputs("<tbody>\n", out);
    for (size_t row = 0; row < iotide_row_count(table); row++) {
        if (table->is_tree)
            fprintf(out, "<tr data-depth=\"%u\">", iotide_cell_at(table, row, 0)->depth);
        else
            fputs("<tr>", out);
        for (size_t i = 0; i < table->column_count; i++)
            write_cell(out, &table->columns[i], iotide_cell_at(table, row, i));
        fputc('\n', out);
    }
    fputs("</table></div>", out);
}
