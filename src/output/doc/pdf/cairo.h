/* cairo.h: the cairo functions that we use, called as `iotide_cairo.fill(cr)`. cairo is loaded only
 * to write a PDF, because linking it and its twenty libraries would slow the start of every
 * command. */
#ifndef IOTIDE_OUTPUT_DOC_PDF_CAIRO_H
#define IOTIDE_OUTPUT_DOC_PDF_CAIRO_H

#include <cairo/cairo-pdf.h>

/* clang-format off */
#define IOTIDE_CAIRO_FUNCTIONS(X)                                                                \
    X(pdf_surface_create_for_stream) X(pdf_surface_restrict_to_version)                          \
    X(pdf_surface_set_metadata) X(pdf_surface_add_outline) X(surface_finish) X(surface_status)   \
    X(surface_destroy) X(create) X(destroy) X(status) X(status_to_string) X(show_page) X(save)   \
    X(restore) X(scale) X(translate) X(rotate) X(clip) X(move_to) X(line_to) X(rectangle) X(arc) \
    X(new_path) X(new_sub_path) X(close_path) X(fill) X(fill_preserve) X(stroke)                 \
    X(set_source_rgba) X(set_line_width) X(set_line_cap) X(set_line_join) X(set_dash)            \
    X(select_font_face) X(set_font_size) X(text_extents) X(show_text)                            \
    X(image_surface_create) X(image_surface_get_data) X(image_surface_get_stride)                \
    X(surface_mark_dirty) X(set_source_surface) X(get_source) X(pattern_set_filter) X(paint)
/* clang-format on */

#define IOTIDE_CAIRO_MEMBER(name) __typeof__(cairo_##name) *(name);
/* Filled by iotide_pdf_load(). */
extern struct iotide_cairo {
    IOTIDE_CAIRO_FUNCTIONS(IOTIDE_CAIRO_MEMBER)
} iotide_cairo;

#endif
