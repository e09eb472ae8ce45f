/* grid.h: lays out cells of text in aligned columns, for output/table.h.
 * Control characters in a cell are escaped.
 *
 *     struct iotide_grid grid = {.columns = columns, .column_count = count};
 *     iotide_grid_cell(&grid, ...);    every cell, row by row
 *     iotide_grid_print(&grid, &screen);
 */
#ifndef IOTIDE_OUTPUT_GRID_H
#define IOTIDE_OUTPUT_GRID_H

#include "base/buffer.h"
#include "output/screen.h"

enum { IOTIDE_GRID_MOST_COLUMNS = 24 };

enum iotide_align {
    IOTIDE_ALIGN_RIGHT,
    IOTIDE_ALIGN_LEFT,
    IOTIDE_ALIGN_PATH,  /* left, and elided in the middle to fit the screen */
    IOTIDE_ALIGN_WORDS, /* left, and cut at the end to fit the screen */
};

/* A column whose cells are all empty is left out. */
struct iotide_grid_column {
    const char *title;
    enum iotide_align align;
};

struct iotide_grid {
    const struct iotide_grid_column *columns;
    size_t column_count;
    bool is_uncut; /* never shorten a cell */
    size_t cell_count, widths[IOTIDE_GRID_MOST_COLUMNS];
    struct iotide_buffer cells; /* for each cell: a style byte, its text, a NUL */
};

void iotide_grid_cell(struct iotide_grid *grid, const char *text);
/* `prefix` is printable ASCII that goes before the text. */
void iotide_grid_styled(struct iotide_grid *grid, enum iotide_text_style style, const char *prefix,
                        const char *text);
/* Prints titles and rows, indented by two, and frees the grid. Returns -1 if memory ran out. */
int iotide_grid_print(struct iotide_grid *grid, const struct iotide_screen *screen);

#endif
