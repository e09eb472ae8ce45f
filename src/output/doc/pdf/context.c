/* context.c: the drawing primitives of the PDF writer: colours, boxes and text. */
#ifdef IOTIDE_HAVE_CAIRO
#include "output/doc/pdf/context.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"

enum { LINE_BYTES = 1024, MOST_LINES = 14 };

static const double LEADING = 1.42, CORNER = 7;

void iotide_pdf_colour(struct iotide_pdf_context pdf, uint32_t colour, double opacity)
{
    iotide_cairo.set_source_rgba(pdf.cr, (colour >> 16) / 255.0, (colour >> 8 & 255) / 255.0,
                                 (colour & 255) / 255.0, opacity);
}

void iotide_pdf_fill(struct iotide_pdf_context pdf, struct iotide_box box, uint32_t colour,
                     double opacity)
{
    if (pdf.measure_only)
        return;
    iotide_pdf_colour(pdf, colour, opacity);
    iotide_cairo.rectangle(pdf.cr, box.x, box.y, box.width, box.height);
    iotide_cairo.fill(pdf.cr);
}

void iotide_pdf_frame(struct iotide_pdf_context pdf, struct iotide_box box)
{
    if (pdf.measure_only)
        return;
    iotide_cairo.new_sub_path(pdf.cr);
    for (int corner = 0; corner < 4; corner++) {
        double x = corner == 0 || corner == 3 ? box.x + box.width - CORNER : box.x + CORNER;
        double y = corner < 2 ? box.y + box.height - CORNER : box.y + CORNER;
        iotide_cairo.arc(pdf.cr, x, y, CORNER, corner * M_PI / 2, (corner + 1) * M_PI / 2);
    }
    iotide_cairo.close_path(pdf.cr);
    iotide_pdf_colour(pdf, IOTIDE_PDF_LINE, 1);
    iotide_cairo.set_line_width(pdf.cr, 1);
    iotide_cairo.stroke(pdf.cr);
}

/* Where Inter is absent, fontconfig gives the system's usual face. */
static void choose(struct iotide_pdf_context pdf, struct iotide_font font)
{
    iotide_cairo.select_font_face(pdf.cr, font.is_monospace ? "monospace" : "Inter",
                                  CAIRO_FONT_SLANT_NORMAL,
                                  font.is_bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    iotide_cairo.set_font_size(pdf.cr, font.size);
}

/* cairo fails the entire document if text contains a Unicode noncharacter. */
static bool is_noncharacter(uint32_t code)
{
    return (code >= 0xfdd0 && code <= 0xfdef) || (code & 0xfffe) == 0xfffe;
}

/* Appends the complete, valid characters in `size` bytes of text, as far as the line has room. */
static void append(char line[LINE_BYTES], const char *text, size_t size)
{
    size_t length = strlen(line);
    for (const char *end = text + size; text < end;) {
        struct iotide_character character = iotide_utf8_next(text);
        if (text + character.size > end || length + character.size >= LINE_BYTES)
            break;
        if (character.valid && !is_noncharacter(character.code)) {
            memcpy(line + length, text, character.size);
            length += character.size;
        }
        text += character.size;
    }
    line[length] = '\0';
}

static double advance(struct iotide_pdf_context pdf, const char *text, size_t size)
{
    char line[LINE_BYTES] = "";
    cairo_text_extents_t extents;
    append(line, text, size);
    iotide_cairo.text_extents(pdf.cr, line, &extents);
    return extents.x_advance;
}

double iotide_pdf_text_width(struct iotide_pdf_context pdf, struct iotide_font font,
                             const char *text)
{
    choose(pdf, font);
    return text ? advance(pdf, text, strlen(text)) : 0;
}

static void shorten(struct iotide_pdf_context pdf, const char *text, double room,
                    char line[LINE_BYTES])
{
    size_t size = strlen(text), kept = size < LINE_BYTES - 4 ? size : LINE_BYTES - 4;
    for (;;) {
        size_t head = kept == size ? size : kept / 3;
        *line = '\0';
        append(line, text, head);
        if (kept < size) {
            append(line, "…", strlen("…"));
            append(line, text + size - (kept - head), kept - head);
        }
        double width = advance(pdf, line, strlen(line));
        if (width <= room + 0.01 || kept == 0)
            return;
        kept = (size_t)fmax(fmin((double)kept - 1, (double)kept * room / width), 0);
    }
}

double iotide_pdf_text(struct iotide_pdf_context pdf, struct iotide_font font,
                       struct iotide_pdf_place place, enum iotide_pdf_align align, const char *text)
{
    char line[LINE_BYTES];
    choose(pdf, font);
    shorten(pdf, text ? text : "", place.width, line);
    double width = advance(pdf, line, strlen(line));
    if (!pdf.measure_only) {
        iotide_pdf_colour(pdf, font.colour, 1);
        iotide_cairo.move_to(pdf.cr, place.x - width * (int)align / 2, place.y);
        iotide_cairo.show_text(pdf.cr, line);
        iotide_cairo.new_path(pdf.cr);
    }
    return width;
}

/* The length of the first wrapped line. It breaks after a space or slash where it can, and takes at
 * least one character. */
static size_t first_line(struct iotide_pdf_context pdf, const char *text, double room)
{
    size_t size = 0, last_break = 0;
    for (double width = 0; text[size] && text[size] != '\n';) {
        size_t step = iotide_utf8_next(text + size).size;
        width += advance(pdf, text + size, step);
        if (size && text[size] != ' ' && (width > room || size + step >= LINE_BYTES - 8))
            return last_break ? last_break : size;
        if (text[size] == ' ' || (text[size] == '/' && size > last_break + 8))
            last_break = size + 1;
        size += step;
    }
    return size;
}

double iotide_pdf_paragraph(struct iotide_pdf_context pdf, struct iotide_font font,
                            struct iotide_pdf_place place, const char *text)
{
    int lines = 0;
    choose(pdf, font);
    for (; text && *text; lines++) {
        char line[LINE_BYTES] = "";
        size_t size = first_line(pdf, text, place.width);
        size_t shown = size && text[size - 1] == ' ' ? size - 1 : size;
        append(line, text, shown);
        text += size + (text[size] == '\n');
        if (lines + 1 == MOST_LINES && *text) {
            append(line, " …", strlen(" …"));
            text = NULL;
        }
        double baseline = place.y + font.size * (LEADING * lines + 1.07);
        iotide_pdf_text(pdf, font, (struct iotide_pdf_place){place.x, baseline, place.width + 20},
                        IOTIDE_PDF_LEFT, line);
    }
    return lines * font.size * LEADING;
}
#endif
