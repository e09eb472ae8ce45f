/* context.h: the types and functions that the files of the PDF writer share. Lengths are CSS
 * pixels, as on the HTML page.
 *
 * A function that draws a block returns its height. With `measure_only` set it draws nothing, so
 * the same code does the layout.
 */
#ifndef IOTIDE_OUTPUT_DOC_PDF_CONTEXT_H
#define IOTIDE_OUTPUT_DOC_PDF_CONTEXT_H

#include "output/doc/parts.h"
#include "output/doc/pdf/cairo.h"

enum {
    IOTIDE_PDF_TEXT = 0x1b2430,
    IOTIDE_PDF_QUIET = 0x5b6675,
    IOTIDE_PDF_LINE = 0xd5dbe3,
    IOTIDE_PDF_GRID = 0xe9edf2,
    IOTIDE_PDF_CODE_BOX = 0xf4f6f9,
};

struct iotide_pdf_context {
    cairo_t *cr;
    bool measure_only;
};

/* A position and a width; the height depends on the content. */
struct iotide_pdf_place {
    double x, y, width;
};

struct iotide_box {
    double x, y, width, height;
};

struct iotide_font {
    double size;
    uint32_t colour;
    bool is_bold, is_monospace;
};

enum iotide_pdf_align { IOTIDE_PDF_LEFT, IOTIDE_PDF_CENTRE, IOTIDE_PDF_RIGHT };

/* context.c. A NULL text is empty. */
void iotide_pdf_colour(struct iotide_pdf_context pdf, uint32_t colour, double opacity);
void iotide_pdf_fill(struct iotide_pdf_context pdf, struct iotide_box box, uint32_t colour,
                     double opacity);
void iotide_pdf_frame(struct iotide_pdf_context pdf, struct iotide_box box);
double iotide_pdf_text_width(struct iotide_pdf_context pdf, struct iotide_font font,
                             const char *text);
/* One line whose baseline is at place.y, with its middle cut out if it is wider than the place.
 * The anchor is at place.x. Returns its width. */
double iotide_pdf_text(struct iotide_pdf_context pdf, struct iotide_font font,
                       struct iotide_pdf_place place, enum iotide_pdf_align align,
                       const char *text);
double iotide_pdf_paragraph(struct iotide_pdf_context pdf, struct iotide_font font,
                            struct iotide_pdf_place place, const char *text);

/* chart.c, marks.c and table.c */
double iotide_pdf_chart(struct iotide_pdf_context pdf, struct iotide_pdf_place place,
                        const struct iotide_chart *chart);
double iotide_pdf_legend(struct iotide_pdf_context pdf, struct iotide_pdf_place place,
                         const struct iotide_chart *chart);
/* Where a value lies along a plot. */
double iotide_pdf_x(const struct iotide_chart *chart, struct iotide_box plot, double value);
double iotide_pdf_y(const struct iotide_chart *chart, struct iotide_box plot, double value);
void iotide_pdf_marks(struct iotide_pdf_context pdf, struct iotide_box plot,
                      const struct iotide_chart *chart);
double iotide_pdf_table(struct iotide_pdf_context pdf, struct iotide_pdf_place place,
                        const struct iotide_doc_table *table);

#endif
