/* parts.h: what the builders and the writers of a document share. */
#ifndef IOTIDE_OUTPUT_DOC_PARTS_H
#define IOTIDE_OUTPUT_DOC_PARTS_H

#include <stdio.h>

#include "output/doc/chart.h"

/* Every document holds this text, by which save.c recognises a file that it may overwrite. */
#define IOTIDE_DOC_MAKER "iotide report "

enum { IOTIDE_SHADES = 10 };

/* doc.c. These yield NULL if memory ran out, or for a NULL argument. */
void *iotide_doc_alloc(struct iotide_doc *doc, size_t size);
const char *iotide_doc_keep(struct iotide_doc *doc, const char *text);
struct iotide_block *iotide_doc_add(struct iotide_doc *doc, enum iotide_block_kind kind,
                                    const struct iotide_card *content);

/* finalise.c: drops what is empty, widens a half that has no partner, and fits the axes. Writers
 * rely on it: every axis then has finite ends, and low < high. */
void iotide_doc_finalise(struct iotide_doc *doc);

static inline size_t iotide_row_count(const struct iotide_doc_table *table)
{
    return table->column_count ? table->cells.count / table->column_count : 0;
}

static inline const struct iotide_doc_cell *iotide_cell_at(const struct iotide_doc_table *table,
                                                           size_t row, size_t column)
{
    return &table->cells.items[row * table->column_count + column];
}

static inline bool iotide_column_is_numeric(const struct iotide_doc_column *column)
{
    return column->style == IOTIDE_CELL_NUMBER || column->style == IOTIDE_CELL_BAR;
}

/* The largest number in the column, or 0. */
double iotide_column_most(const struct iotide_doc_table *table, size_t column);

/* palette.c: 0xRRGGBB, for a light and for a dark page. */
struct iotide_colour {
    uint32_t light, dark;
};
extern const struct iotide_colour iotide_colours[IOTIDE_COLOUR_COUNT];
extern const struct iotide_colour iotide_doc_severities[IOTIDE_DOC_SEVERITY_BAD + 1];

/* html/page.c and pdf/pages.c. Only the stream's own errors are left for the caller to check. */
void iotide_write_html(FILE *out, const struct iotide_doc *doc);
int iotide_pdf_load(struct iotide_error *error);
int iotide_write_pdf(FILE *out, const struct iotide_doc *doc, struct iotide_error *error);

#endif
