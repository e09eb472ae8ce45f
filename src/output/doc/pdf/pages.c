/* pages.c: lays out a document's blocks on A4 pages. Blocks are set in rows, and a row is never
 * split between pages. */
#ifdef IOTIDE_HAVE_CAIRO
#include <math.h>

#include "output/doc/pdf/context.h"

enum { PAGE_WIDTH = 960, PAGE_HEIGHT = 1358, MARGIN = 56, WIDTH = PAGE_WIDTH - 2 * MARGIN };
enum { GAP = 12, PANEL_GAP = 24, PADDING = 12, MAX_METRICS = 7 };

static const double A4_WIDTH_PT = 595.276, A4_HEIGHT_PT = 841.89;

static const struct iotide_font TITLE = {28, IOTIDE_PDF_TEXT, true, false};
static const struct iotide_font HEADING = {19, IOTIDE_PDF_TEXT, true, false};
static const struct iotide_font HEADLINE = {16, IOTIDE_PDF_TEXT, true, false};
static const struct iotide_font SUBHEADING = {13.5, IOTIDE_PDF_TEXT, true, false};
static const struct iotide_font BODY = {12.5, IOTIDE_PDF_TEXT, false, false};
static const struct iotide_font DETAIL = {11.5, IOTIDE_PDF_QUIET, false, false};
static const struct iotide_font CODE = {10.5, IOTIDE_PDF_TEXT, false, true};

struct pdf_pages {
    const struct iotide_doc *doc;
    cairo_surface_t *surface;
    struct iotide_pdf_context pdf, measurer;
    double y;
    int page;
    bool is_in_section;
};

/* Blocks that stand side by side. */
struct block_row {
    const struct iotide_block *first, *after;
    int count;
    double width, gap, height;
};

/* Draws a paragraph at `at`, and moves `at` below it. */
static void put_text(struct iotide_pdf_context pdf, struct iotide_font font,
                     struct iotide_pdf_place *at, const char *text, double space_before)
{
    if (!text || !*text)
        return;
    at->y += space_before;
    at->y += iotide_pdf_paragraph(pdf, font, *at, text);
}

static struct iotide_pdf_place inside(struct iotide_pdf_place place, double across, double down)
{
    return (struct iotide_pdf_place){place.x + across, place.y + down, place.width - 2 * across};
}

static double draw_callout(struct iotide_pdf_context pdf, struct iotide_box box,
                           const struct iotide_card *card)
{
    double padding = card->title ? 10 : 5;
    uint32_t colour = iotide_doc_severities[card->severity].light;
    struct iotide_pdf_place at =
        inside((struct iotide_pdf_place){box.x, box.y, box.width}, 16, padding);
    iotide_pdf_fill(pdf, box, colour, 0.09);
    iotide_pdf_fill(pdf, (struct iotide_box){box.x, box.y, 4, box.height}, colour, 1);
    put_text(pdf, HEADLINE, &at, card->title, 0);
    put_text(pdf, BODY, &at, card->text, 0);
    return at.y + padding - box.y;
}

static double draw_card(struct iotide_pdf_context pdf, struct iotide_box box,
                        const struct iotide_card *card)
{
    struct iotide_pdf_place at =
        inside((struct iotide_pdf_place){box.x, box.y, box.width}, PADDING, 10);
    struct iotide_font tag = {11, iotide_doc_severities[card->severity].light, true, false};
    iotide_pdf_frame(pdf, box);
    double used =
        iotide_pdf_text(pdf, tag, (struct iotide_pdf_place){at.x, at.y + 11, at.width / 2},
                        IOTIDE_PDF_LEFT, card->tag);
    tag.colour = IOTIDE_PDF_TEXT;
    iotide_pdf_text(pdf, tag,
                    (struct iotide_pdf_place){at.x + at.width, at.y + 11, at.width - used - 8},
                    IOTIDE_PDF_RIGHT, card->aside);
    at.y += card->tag || card->aside ? 16 : 0;
    put_text(pdf, SUBHEADING, &at, card->title, 2);
    put_text(pdf, DETAIL, &at, card->text, 3);
    put_text(pdf, (struct iotide_font){.size = DETAIL.size, .colour = IOTIDE_PDF_TEXT}, &at,
             card->action, 5);
    if (card->code && *card->code) {
        struct iotide_pdf_place code = inside(at, 8, 12);
        double height = iotide_pdf_paragraph((struct iotide_pdf_context){pdf.cr, true}, CODE, code,
                                             card->code) +
                        12;
        iotide_pdf_fill(pdf, (struct iotide_box){at.x, at.y + 6, at.width, height},
                        IOTIDE_PDF_CODE_BOX, 1);
        iotide_pdf_paragraph(pdf, CODE, code, card->code);
        at.y += height + 6;
    }
    return at.y + PADDING - box.y;
}

static double draw_metric(struct iotide_pdf_context pdf, struct iotide_pdf_place place,
                          const struct iotide_card *card)
{
    struct iotide_pdf_place at = inside(place, PADDING, 9);
    struct iotide_font value = HEADING;
    value.size *= fmin(at.width / (iotide_pdf_text_width(pdf, value, card->title) + 2), 1);
    value.size = fmax(value.size, DETAIL.size);
    put_text(pdf, DETAIL, &at, card->tag, 0);
    iotide_pdf_text(pdf, value, (struct iotide_pdf_place){at.x, at.y + 20, at.width},
                    IOTIDE_PDF_LEFT, card->title);
    at.y += 26;
    put_text(pdf, (struct iotide_font){.size = 10.5, .colour = IOTIDE_PDF_QUIET}, &at, card->text,
             0);
    return at.y + 9 - place.y;
}

/* Returns the height that the block needs. When drawing, `box` is as high as the block's row; when
 * measuring, its height is 0. */
static double draw_block(struct iotide_pdf_context pdf, struct iotide_box box,
                         const struct iotide_block *block)
{
    const struct iotide_card *card = &block->content;
    struct iotide_pdf_place at = {box.x, box.y, box.width};
    switch (block->kind) {
    case IOTIDE_BLOCK_SECTION:
        put_text(pdf, HEADING, &at, card->title, 10);
        iotide_pdf_fill(pdf, (struct iotide_box){at.x, at.y + 2, at.width, 1}, IOTIDE_PDF_LINE, 1);
        break;
    case IOTIDE_BLOCK_TEXT:
        if (card->severity > IOTIDE_DOC_SEVERITY_QUIET)
            return draw_callout(pdf, box, card);
        put_text(pdf, card->severity == IOTIDE_DOC_SEVERITY_QUIET ? DETAIL : BODY, &at, card->text,
                 0);
        break;
    case IOTIDE_BLOCK_BANNER:
        return draw_callout(pdf, box, card);
    case IOTIDE_BLOCK_KEY_METRIC:
        return draw_metric(pdf, at, card);
    case IOTIDE_BLOCK_FACT:
        iotide_pdf_text(pdf, DETAIL, (struct iotide_pdf_place){at.x, at.y + 13, 190},
                        IOTIDE_PDF_LEFT, card->title);
        at = (struct iotide_pdf_place){at.x + 200, at.y, at.width - 200};
        return fmax(iotide_pdf_paragraph(pdf, BODY, at, card->text), 17);
    case IOTIDE_BLOCK_CARD:
        return draw_card(pdf, box, card);
    case IOTIDE_BLOCK_TABLE:
    case IOTIDE_BLOCK_CHART:
        put_text(pdf, SUBHEADING, &at, card->title, 4);
        put_text(pdf, DETAIL, &at, card->text, 0);
        at.y += block->chart ? iotide_pdf_chart(pdf, at, block->chart)
                             : iotide_pdf_table(pdf, at, block->table);
        break;
    }
    return at.y - box.y;
}

static struct block_row row_from(const struct pdf_pages *pages, const struct iotide_block *first)
{
    bool is_half = first->panel_width == IOTIDE_HALF_WIDTH;
    int most = is_half                                  ? 2
               : first->kind == IOTIDE_BLOCK_KEY_METRIC ? MAX_METRICS
               : first->kind == IOTIDE_BLOCK_CARD       ? 3 - pages->is_in_section
                                                        : 1;
    struct block_row row = {first, first->next, 1, .gap = is_half ? PANEL_GAP : GAP};
    for (; row.count < most && row.after && (is_half || row.after->kind == first->kind);
         row.count++)
        row.after = row.after->next;
    row.gap = first->kind == IOTIDE_BLOCK_KEY_METRIC ? 0 : row.gap;
    row.width = (WIDTH - row.gap * (row.count - 1)) / row.count;
    for (const struct iotide_block *it = first; it != row.after; it = it->next)
        row.height = fmax(row.height,
                          draw_block(pages->measurer, (struct iotide_box){.width = row.width}, it));
    return row;
}

static void draw_row(struct pdf_pages *pages, const struct block_row *row)
{
    bool has_metrics = row->first->kind == IOTIDE_BLOCK_KEY_METRIC;
    struct iotide_box box = {MARGIN, pages->y, row->width, row->height};
    if (has_metrics)
        iotide_pdf_frame(pages->pdf, (struct iotide_box){MARGIN, pages->y, WIDTH, row->height});
    for (const struct iotide_block *it = row->first; it != row->after; it = it->next) {
        if (has_metrics && it != row->first)
            iotide_pdf_fill(pages->pdf, (struct iotide_box){box.x, box.y, 1, box.height},
                            IOTIDE_PDF_LINE, 1);
        draw_block(pages->pdf, box, it);
        box.x += row->width + row->gap;
    }
    pages->y += row->height + (row->first->kind == IOTIDE_BLOCK_FACT ? 2 : GAP);
}

static void end_page(struct pdf_pages *pages)
{
    char number[48];
    double y = PAGE_HEIGHT - MARGIN / 2.0;
    snprintf(number, sizeof number, "iotide " IOTIDE_VERSION "  ·  page %d", pages->page++);
    iotide_pdf_text(pages->pdf, DETAIL, (struct iotide_pdf_place){MARGIN, y, 0.7 * WIDTH},
                    IOTIDE_PDF_LEFT, pages->doc->title);
    iotide_pdf_text(pages->pdf, DETAIL, (struct iotide_pdf_place){MARGIN + WIDTH, y, WIDTH},
                    IOTIDE_PDF_RIGHT, number);
    iotide_cairo.show_page(pages->pdf.cr);
    pages->y = MARGIN;
}

/* A heading stays with what follows it, as far as the first table or chart. */
static double height_to_keep(const struct pdf_pages *pages, struct block_row row)
{
    double height = row.height;
    bool is_heading = row.first->kind == IOTIDE_BLOCK_SECTION;
    for (int rows = 0; is_heading && rows < 3 && row.after && height < PAGE_HEIGHT / 8.0; rows++) {
        row = row_from(pages, row.after);
        height += GAP + row.height;
    }
    return height;
}

static void add_bookmark(const struct pdf_pages *pages, const char *title)
{
    char link[64];
    snprintf(link, sizeof link, "page=%d pos=[0 %.0f]", pages->page,
             pages->y * A4_WIDTH_PT / PAGE_WIDTH);
    iotide_cairo.pdf_surface_add_outline(pages->surface, CAIRO_PDF_OUTLINE_ROOT, title, link, 0);
}

static void draw_pages(struct pdf_pages *pages)
{
    struct iotide_pdf_place at = {MARGIN, MARGIN + 24, WIDTH};
    iotide_pdf_text(pages->pdf, TITLE, at, IOTIDE_PDF_LEFT, pages->doc->title);
    put_text(pages->pdf, (struct iotide_font){.size = BODY.size, .colour = IOTIDE_PDF_QUIET}, &at,
             pages->doc->subtitle, 9);
    pages->y = at.y + GAP;
    for (const struct iotide_block *block = pages->doc->first; block;) {
        pages->is_in_section |= block->kind == IOTIDE_BLOCK_SECTION;
        struct block_row row = row_from(pages, block);
        if (pages->y > MARGIN && pages->y + height_to_keep(pages, row) > PAGE_HEIGHT - MARGIN)
            end_page(pages);
        if (block->kind == IOTIDE_BLOCK_SECTION)
            add_bookmark(pages, block->content.title);
        draw_row(pages, &row);
        block = row.after;
    }
    end_page(pages);
}

static cairo_status_t write_bytes(void *out, const unsigned char *bytes, unsigned size)
{
    fwrite(bytes, 1, size, out);
    return CAIRO_STATUS_SUCCESS;
}

int iotide_write_pdf(FILE *out, const struct iotide_doc *doc, struct iotide_error *error)
{
    if (iotide_pdf_load(error) < 0)
        return -1;
    cairo_surface_t *surface =
        iotide_cairo.pdf_surface_create_for_stream(write_bytes, out, A4_WIDTH_PT, A4_HEIGHT_PT);
    /* Later PDF versions may compress the creator string, by which save.c recognises a file that
     * iotide wrote. */
    iotide_cairo.pdf_surface_restrict_to_version(surface, CAIRO_PDF_VERSION_1_4);
    iotide_cairo.pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR,
                                          IOTIDE_DOC_MAKER IOTIDE_VERSION);
    cairo_t *cr = iotide_cairo.create(surface);
    iotide_cairo.scale(cr, A4_WIDTH_PT / PAGE_WIDTH, A4_WIDTH_PT / PAGE_WIDTH);
    draw_pages(&(struct pdf_pages){doc, surface, {cr, false}, {cr, true}, .page = 1});
    cairo_status_t status = iotide_cairo.status(cr);
    iotide_cairo.destroy(cr);
    iotide_cairo.surface_finish(surface);
    status = status ? status : iotide_cairo.surface_status(surface);
    iotide_cairo.surface_destroy(surface);
    if (status)
        return iotide_fail(error, "cannot draw the PDF: %s", iotide_cairo.status_to_string(status));
    return 0;
}
#endif
