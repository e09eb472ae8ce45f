/* table.c: the writer of output/table.h that adds a table to a document, for HTML and PDF alike. */
#include "output/table.h"

#include <ctype.h>
#include <string.h>

#include "output/doc/parts.h"

static void add_column(struct iotide_doc_table *table, const char *title, unsigned format)
{
    enum iotide_align align = iotide_format_align(format);
    enum iotide_cell_style style = align == IOTIDE_ALIGN_PATH    ? IOTIDE_CELL_PATH
                                   : align != IOTIDE_ALIGN_RIGHT ? IOTIDE_CELL_WORDS
                                   : format & IOTIDE_BAR         ? IOTIDE_CELL_BAR
                                                                 : IOTIDE_CELL_NUMBER;
    title = iotide_doc_format(table->doc, "%c%.*s", toupper((unsigned char)*title),
                              (int)strcspn(title + 1, "|"), title + 1);
    if (table->column_count == IOTIDE_GRID_MOST_COLUMNS)
        table->doc->failed = true;
    else
        table->columns[table->column_count++] =
            (struct iotide_doc_column){iotide_doc_keep(table->doc, title), style};
}

static void add_cell(struct iotide_doc_table *table, const char *text, double value, unsigned depth)
{
    if (iotide_append(&table->cells, {iotide_doc_keep(table->doc, text), value, depth}) < 0)
        table->doc->failed = true;
}

static void put_doc(struct iotide_table_writer *writer, const char *key, const char *title,
                    struct iotide_table_cell cell)
{
    (void)key;
    struct iotide_doc_table *table = writer->doc;
    if (!table || !title || !*title || *title == '|')
        return;
    if (!writer->row_count)
        add_column(table, title, cell.format);
    if (cell.type == IOTIDE_TABLE_STRING)
        add_cell(table, cell.is_known && *cell.text ? cell.text : NULL, NAN, 0);
    else if (!cell.is_known || isinf(iotide_table_number(cell)))
        add_cell(table, NULL, NAN, 0);
    else if (cell.type == IOTIDE_TABLE_BOOL || cell.type == IOTIDE_TABLE_UNSIGNED)
        add_cell(table, iotide_table_exact_text(cell).text, NAN, 0);
    else
        add_cell(table,
                 iotide_quantity_text(cell.format & IOTIDE_QUANTITY_MASK, iotide_table_number(cell))
                     .text,
                 iotide_table_number(cell), 0);
}

struct iotide_table_writer iotide_table_as_doc(struct iotide_doc *doc,
                                               enum iotide_panel_width panel_width,
                                               const char *title, const char *caption)
{
    struct iotide_table_writer writer = {.form = IOTIDE_IN_DOC, .put = put_doc};
    struct iotide_block *block = iotide_doc_add(
        doc, IOTIDE_BLOCK_TABLE, &(struct iotide_card){.title = title, .text = caption});
    struct iotide_doc_table *table = iotide_doc_alloc(doc, sizeof *table);
    struct iotide_doc_column *columns =
        iotide_doc_alloc(doc, IOTIDE_GRID_MOST_COLUMNS * sizeof *columns);
    if (block && table && columns) {
        *table = (struct iotide_doc_table){.doc = doc, .columns = columns};
        block->panel_width = panel_width;
        block->table = writer.doc = table;
    }
    return writer;
}

void iotide_col_branch(struct iotide_table_writer *table, const char *title, const char *text,
                       unsigned depth)
{
    if (!table->doc)
        return;
    if (!table->row_count)
        add_column(table->doc, title, IOTIDE_AS_WORDS);
    add_cell(table->doc, text, NAN, depth);
    table->doc->is_tree = true;
}
