/* grid.c: see grid.h. */
#include "output/grid.h"

#include <string.h>

#include "base/safe_text.h"

enum { GAP = 2, LEAST_SHORTENED_WIDTH = 10 };

void iotide_grid_styled(struct iotide_grid *grid, enum iotide_text_style style, const char *prefix,
                        const char *text)
{
    size_t *widest = &grid->widths[grid->cell_count++ % grid->column_count];
    size_t width = strlen(prefix) + iotide_safe_width(text);
    if (width > *widest)
        *widest = width;
    iotide_buffer_u8(&grid->cells, (uint8_t)style);
    iotide_buffer_add(&grid->cells, prefix, strlen(prefix));
    iotide_buffer_add(&grid->cells, text, strlen(text) + 1);
}

void iotide_grid_cell(struct iotide_grid *grid, const char *text)
{
    iotide_grid_styled(grid, IOTIDE_STYLE_PLAIN, "", text);
}

/* The widest column that may still be shortened, or NULL. */
static size_t *widest_elastic(struct iotide_grid *grid)
{
    size_t *widest = NULL;
    for (size_t i = 0; i < grid->column_count; i++)
        if (grid->columns[i].align >= IOTIDE_ALIGN_PATH &&
            grid->widths[i] > (widest ? *widest : LEAST_SHORTENED_WIDTH))
            widest = &grid->widths[i];
    return widest;
}

static void fit(struct iotide_grid *grid, size_t screen_width)
{
    size_t total = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        size_t *width = &grid->widths[i], title = iotide_safe_width(grid->columns[i].title);
        if (*width && *width < title)
            *width = title;
        total += *width ? *width + GAP : 0;
    }
    for (size_t *width;
         !grid->is_uncut && total > screen_width && (width = widest_elastic(grid));) {
        --*width;
        total--;
    }
}

/* Padding is held back in `pending_spaces` until text follows, so that no line ends in spaces. */
static void print_cell(const struct iotide_grid *grid, const struct iotide_screen *screen,
                       size_t column, enum iotide_text_style style, const char *text,
                       size_t *pending_spaces)
{
    size_t width = grid->widths[column], needed = iotide_safe_width(text);
    enum iotide_align align = grid->columns[column].align;
    if (!width)
        return;
    *pending_spaces += GAP;
    if (!*text) {
        *pending_spaces += width;
        return;
    }
    size_t before = align == IOTIDE_ALIGN_RIGHT ? width - needed : 0;
    fprintf(screen->out, "%*s", (int)(*pending_spaces + before), "");
    if (style != IOTIDE_STYLE_PLAIN)
        iotide_screen_style(screen, style);
    size_t used = align == IOTIDE_ALIGN_WORDS ? iotide_safe_print_cut(screen->out, text, width)
                                              : iotide_safe_print_elided(screen->out, text, width);
    if (style != IOTIDE_STYLE_PLAIN)
        iotide_screen_style(screen, IOTIDE_STYLE_PLAIN);
    *pending_spaces = width - before - used;
}

static void print_rows(const struct iotide_grid *grid, const struct iotide_screen *screen)
{
    size_t pending_spaces = 0;
    for (size_t i = 0; i < grid->column_count; i++)
        print_cell(grid, screen, i, IOTIDE_STYLE_STRONG, grid->columns[i].title, &pending_spaces);
    const char *cell = (const char *)grid->cells.bytes;
    for (size_t i = 0; i < grid->cell_count; i++, cell += strlen(cell + 1) + 2) {
        if (i % grid->column_count == 0) {
            putc('\n', screen->out);
            pending_spaces = 0;
        }
        print_cell(grid, screen, i % grid->column_count, (enum iotide_text_style)cell[0], cell + 1,
                   &pending_spaces);
    }
    putc('\n', screen->out);
}

int iotide_grid_print(struct iotide_grid *grid, const struct iotide_screen *screen)
{
    bool failed = grid->cells.failed;
    if (!failed && grid->cell_count) {
        fit(grid, screen->width);
        print_rows(grid, screen);
    }
    iotide_buffer_free(&grid->cells);
    return failed ? -1 : 0;
}
