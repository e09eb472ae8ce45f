/* pages.c: lays out a document's blocks on A4 pages. Blocks are set in rows, and a row is never
 * split between pages. */
#ifdef IOTIDE_HAVE_CAIRO
#include <math.h>

#include "output/doc/pdf/pen.h"

enum { PAGE_WIDTH = 960, PAGE_HEIGHT = 1358, MARGIN = 56, WIDTH = PAGE_WIDTH - 2 * MARGIN };
enum { GAP = 12, PANEL_GAP = 24, PADDING = 12, MOST_FIGURES = 7 };

static const double A4_WIDTH_PT = 595.276, A4_HEIGHT_PT = 841.89;

static const struct iotide_font TITLE = {28, IOTIDE_PDF_TEXT, true, false};
static const struct iotide_font HEADING = {19, IOTIDE_PDF_TEXT, true, false};
static const struct iotide_font HEADLINE = {16, IOTIDE_PDF_TEXT, true, false};
static const struct iotide_font SUBHEADING = {13.5, IOTIDE_PDF_TEXT, true, false};
static const struct iotide_font BODY = {12.5, IOTIDE_PDF_TEXT, false, false};
static const struct iotide_font DETAIL = {11.5, IOTIDE_PDF_QUIET, false, false};
static const struct iotide_font CODE = {10.5, IOTIDE_PDF_TEXT, false, true};

struct book {
    const struct iotide_doc *doc;
    cairo_surface_t *surface;
    struct iotide_pen pen, dry;
    double y;
    int page;
    bool is_in_section;
};

/* Blocks that stand side by side. */
struct row {
    const struct iotide_block *first, *after;
    int count;
    double width, gap, height;
};

/* Draws a paragraph at `at`, and moves `at` below it. */
static void say(struct iotide_pen pen, struct iotide_font font, struct iotide_place *at,
                const char *text, double space_before)
{
    if (!text || !*text)
        return;
    at->y += space_before;
    at->y += iotide_pen_paragraph(pen, font, *at, text);
}

static struct iotide_place inside(struct iotide_place place, double across, double down)
{
    return (struct iotide_place){place.x + across, place.y + down, place.width - 2 * across};
}

static double draw_callout(struct iotide_pen pen, struct iotide_box box,
                           const struct iotide_card *words)
{
    double padding = words->title ? 10 : 5;
    uint32_t colour = iotide_doc_severities[words->mood].light;
    struct iotide_place at = inside((struct iotide_place){box.x, box.y, box.width}, 16, padding);
    iotide_pen_fill(pen, box, colour, 0.09);
    iotide_pen_fill(pen, (struct iotide_box){box.x, box.y, 4, box.height}, colour, 1);
    say(pen, HEADLINE, &at, words->title, 0);
    say(pen, BODY, &at, words->text, 0);
    return at.y + padding - box.y;
}

static double draw_card(struct iotide_pen pen, struct iotide_box box,
                        const struct iotide_card *card)
{
    struct iotide_place at = inside((struct iotide_place){box.x, box.y, box.width}, PADDING, 10);
    struct iotide_font tag = {11, iotide_doc_severities[card->mood].light, true, false};
    iotide_pen_frame(pen, box);
    double used = iotide_pen_line(pen, tag, (struct iotide_place){at.x, at.y + 11, at.width / 2},
                                  IOTIDE_FROM_LEFT, card->tag);
    tag.colour = IOTIDE_PDF_TEXT;
    iotide_pen_line(pen, tag,
                    (struct iotide_place){at.x + at.width, at.y + 11, at.width - used - 8},
                    IOTIDE_FROM_RIGHT, card->aside);
    at.y += card->tag || card->aside ? 16 : 0;
    say(pen, SUBHEADING, &at, card->title, 2);
    say(pen, DETAIL, &at, card->text, 3);
    say(pen, (struct iotide_font){.size = DETAIL.size, .colour = IOTIDE_PDF_TEXT}, &at,
        card->action, 5);
    if (card->code && *card->code) {
        struct iotide_place code = inside(at, 8, 12);
        double height =
            iotide_pen_paragraph((struct iotide_pen){pen.cr, true}, CODE, code, card->code) + 12;
        iotide_pen_fill(pen, (struct iotide_box){at.x, at.y + 6, at.width, height}, IOTIDE_PDF_WELL,
                        1);
        iotide_pen_paragraph(pen, CODE, code, card->code);
        at.y += height + 6;
    }
    return at.y + PADDING - box.y;
}

static double draw_figure(struct iotide_pen pen, struct iotide_place place,
                          const struct iotide_card *words)
{
    struct iotide_place at = inside(place, PADDING, 9);
    struct iotide_font value = HEADING;
    value.size *= fmin(at.width / (iotide_pen_width(pen, value, words->title) + 2), 1);
    value.size = fmax(value.size, DETAIL.size);
    say(pen, DETAIL, &at, words->tag, 0);
    iotide_pen_line(pen, value, (struct iotide_place){at.x, at.y + 20, at.width}, IOTIDE_FROM_LEFT,
                    words->title);
    at.y += 26;
    say(pen, (struct iotide_font){.size = 10.5, .colour = IOTIDE_PDF_QUIET}, &at, words->text, 0);
    return at.y + 9 - place.y;
}

/* Returns the height that the block needs. When drawing, `box` is as high as the block's row; when
 * measuring, its height is 0. */
static double draw_block(struct iotide_pen pen, struct iotide_box box,
                         const struct iotide_block *block)
{
    const struct iotide_card *words = &block->words;
    struct iotide_place at = {box.x, box.y, box.width};
    switch (block->kind) {
    case IOTIDE_BLOCK_SECTION:
        say(pen, HEADING, &at, words->title, 10);
        iotide_pen_fill(pen, (struct iotide_box){at.x, at.y + 2, at.width, 1}, IOTIDE_PDF_LINE, 1);
        break;
    case IOTIDE_BLOCK_TEXT:
        if (words->mood > IOTIDE_DOC_SEVERITY_QUIET)
            return draw_callout(pen, box, words);
        say(pen, words->mood == IOTIDE_DOC_SEVERITY_QUIET ? DETAIL : BODY, &at, words->text, 0);
        break;
    case IOTIDE_BLOCK_BANNER:
        return draw_callout(pen, box, words);
    case IOTIDE_BLOCK_FIGURE:
        return draw_figure(pen, at, words);
    case IOTIDE_BLOCK_FACT:
        iotide_pen_line(pen, DETAIL, (struct iotide_place){at.x, at.y + 13, 190}, IOTIDE_FROM_LEFT,
                        words->title);
        at = (struct iotide_place){at.x + 200, at.y, at.width - 200};
        return fmax(iotide_pen_paragraph(pen, BODY, at, words->text), 17);
    case IOTIDE_BLOCK_CARD:
        return draw_card(pen, box, words);
    case IOTIDE_BLOCK_TABLE:
    case IOTIDE_BLOCK_CHART:
        say(pen, SUBHEADING, &at, words->title, 4);
        say(pen, DETAIL, &at, words->text, 0);
        at.y += block->chart ? iotide_pdf_chart(pen, at, block->chart)
                             : iotide_pdf_table(pen, at, block->table);
        break;
    }
    return at.y - box.y;
}

static struct row row_from(const struct book *book, const struct iotide_block *first)
{
    bool is_half = first->breadth == IOTIDE_HALF_WIDTH;
    int most = is_half                              ? 2
               : first->kind == IOTIDE_BLOCK_FIGURE ? MOST_FIGURES
               : first->kind == IOTIDE_BLOCK_CARD   ? 3 - book->is_in_section
                                                    : 1;
    struct row row = {first, first->next, 1, .gap = is_half ? PANEL_GAP : GAP};
    for (; row.count < most && row.after && (is_half || row.after->kind == first->kind);
         row.count++)
        row.after = row.after->next;
    row.gap = first->kind == IOTIDE_BLOCK_FIGURE ? 0 : row.gap;
    row.width = (WIDTH - row.gap * (row.count - 1)) / row.count;
    for (const struct iotide_block *it = first; it != row.after; it = it->next)
        row.height =
            fmax(row.height, draw_block(book->dry, (struct iotide_box){.width = row.width}, it));
    return row;
}

static void draw_row(struct book *book, const struct row *row)
{
    bool has_figures = row->first->kind == IOTIDE_BLOCK_FIGURE;
    struct iotide_box box = {MARGIN, book->y, row->width, row->height};
    if (has_figures)
        iotide_pen_frame(book->pen, (struct iotide_box){MARGIN, book->y, WIDTH, row->height});
    for (const struct iotide_block *it = row->first; it != row->after; it = it->next) {
        if (has_figures && it != row->first)
            iotide_pen_fill(book->pen, (struct iotide_box){box.x, box.y, 1, box.height},
                            IOTIDE_PDF_LINE, 1);
        draw_block(book->pen, box, it);
        box.x += row->width + row->gap;
    }
    book->y += row->height + (row->first->kind == IOTIDE_BLOCK_FACT ? 2 : GAP);
}

static void end_page(struct book *book)
{
    char number[48];
    double y = PAGE_HEIGHT - MARGIN / 2.0;
    snprintf(number, sizeof number, "iotide " IOTIDE_VERSION "  ·  page %d", book->page++);
    iotide_pen_line(book->pen, DETAIL, (struct iotide_place){MARGIN, y, 0.7 * WIDTH},
                    IOTIDE_FROM_LEFT, book->doc->title);
    iotide_pen_line(book->pen, DETAIL, (struct iotide_place){MARGIN + WIDTH, y, WIDTH},
                    IOTIDE_FROM_RIGHT, number);
    iotide_cairo.show_page(book->pen.cr);
    book->y = MARGIN;
}

/* A heading stays with what follows it, as far as the first table or chart. */
static double height_to_keep(const struct book *book, struct row row)
{
    double height = row.height;
    bool is_heading = row.first->kind == IOTIDE_BLOCK_SECTION;
    for (int rows = 0; is_heading && rows < 3 && row.after && height < PAGE_HEIGHT / 8.0; rows++) {
        row = row_from(book, row.after);
        height += GAP + row.height;
    }
    return height;
}

static void add_bookmark(const struct book *book, const char *title)
{
    char link[64];
    snprintf(link, sizeof link, "page=%d pos=[0 %.0f]", book->page,
             book->y * A4_WIDTH_PT / PAGE_WIDTH);
    iotide_cairo.pdf_surface_add_outline(book->surface, CAIRO_PDF_OUTLINE_ROOT, title, link, 0);
}

static void draw_pages(struct book *book)
{
    struct iotide_place at = {MARGIN, MARGIN + 24, WIDTH};
    iotide_pen_line(book->pen, TITLE, at, IOTIDE_FROM_LEFT, book->doc->title);
    say(book->pen, (struct iotide_font){.size = BODY.size, .colour = IOTIDE_PDF_QUIET}, &at,
        book->doc->subtitle, 9);
    book->y = at.y + GAP;
    for (const struct iotide_block *block = book->doc->first; block;) {
        book->is_in_section |= block->kind == IOTIDE_BLOCK_SECTION;
        struct row row = row_from(book, block);
        if (book->y > MARGIN && book->y + height_to_keep(book, row) > PAGE_HEIGHT - MARGIN)
            end_page(book);
        if (block->kind == IOTIDE_BLOCK_SECTION)
            add_bookmark(book, block->words.title);
        draw_row(book, &row);
        block = row.after;
    }
    end_page(book);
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
    draw_pages(&(struct book){doc, surface, {cr, false}, {cr, true}, .page = 1});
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
