/* table.c: prints a profile as the tree of `cali-query -T`, byte for byte.
 *
 * Widths count bytes, as cali-query's do. A newline in a name is printed as it is. Other control
 * characters are escaped, which makes no difference for files that Caliper wrote, because it drops
 * them.
 */
#include <stdlib.h>

#include "base/safe_text.h"
#include "base/utf8.h"
#include "formats/cali/recipes/builder.h"

enum { NARROWEST = 4 };

/* Linked lists of a path's children and rows, ended by IOTIDE_NONE. */
struct path_links {
    uint32_t first_child, next_sibling, first_row;
};

struct cali_table {
    FILE *out;
    const struct iotide_cali_profile *profile;
    size_t path_width;
    size_t *widths;                        /* of each attribute; 0 if it has no column */
    const struct iotide_cali_cell **cells; /* of each attribute, in the current row */
    struct path_links *links;
    uint32_t *next_row, first_root;
};

static void print_bytes(FILE *out, const char *text, size_t length)
{
    for (const char *end = text + length; text < end;) {
        struct iotide_character character = iotide_utf8_next(text);
        if (*text != '\n' && (!character.valid || iotide_character_is_control(character.code))) {
            fputs(iotide_safe_next(&text).text, out);
            continue;
        }
        fwrite(text, 1, character.size, out);
        text += character.size;
    }
}

static bool is_within_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static void print_cell(FILE *out, const char *text, size_t width, bool is_right)
{
    size_t length = strlen(text), head = length, tail = 0;
    bool is_cut = length > width && width >= NARROWEST;
    if (length > width)
        head = is_cut ? width / 2 - 1 : width;
    if (is_cut)
        tail = head;
    while (head && is_within_character(text[head]))
        head--;
    while (tail && is_within_character(text[length - tail]))
        tail--;
    int padding = (int)(width - head - tail - (is_cut ? 2 : 0));
    fprintf(out, "%*s", is_right ? padding : 0, "");
    print_bytes(out, text, head);
    fputs(is_cut ? "~~" : "", out);
    print_bytes(out, text + length - tail, tail);
    fprintf(out, "%*s ", is_right ? 0 : padding, "");
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t fitted(size_t width, size_t widest)
{
    return larger(widest && width > widest ? widest : width, NARROWEST);
}

static void find_widths(struct cali_table *table, size_t widest)
{
    const struct iotide_cali_profile *profile = table->profile;
    struct iotide_cali_digits digits;
    for (size_t i = 0; i < profile->paths.count; i++)
        table->path_width = larger(table->path_width, 2 * (size_t)profile->paths.items[i].depth +
                                                          strlen(profile->paths.items[i].name));
    table->path_width = fitted(table->path_width, widest);
    for (size_t i = 0; i < profile->rows.count; i++) {
        const struct iotide_cali_row *row = &profile->rows.items[i];
        for (uint32_t at = 0; row->path != IOTIDE_NONE && at < row->cell_count; at++) {
            const struct iotide_cali_cell *cell = &profile->cells.items[row->first_cell + at];
            const struct iotide_cali_attribute *attribute =
                &profile->attributes.items[cell->attribute];
            size_t *width = &table->widths[cell->attribute];
            if (!(attribute->properties & IOTIDE_CALI_HIDDEN))
                *width = fitted(larger(larger(*width, strlen(iotide_cali_heading(attribute))),
                                       strlen(iotide_cali_cell_str(cell, true, &digits))),
                                widest);
        }
    }
}

static void link_up(struct cali_table *table, bool first_visit_first)
{
    const struct iotide_cali_profile *profile = table->profile;
    size_t count = profile->paths.count;
    memset(table->links, 0xff, count * sizeof *table->links);
    table->first_root = IOTIDE_NONE;
    for (size_t i = 0; i < count; i++) {
        uint32_t path = (uint32_t)(first_visit_first ? count - 1 - i : i);
        uint32_t parent = profile->paths.items[path].parent;
        uint32_t *first =
            parent == IOTIDE_NONE ? &table->first_root : &table->links[parent].first_child;
        table->links[path].next_sibling = *first;
        *first = path;
    }
    for (size_t row = profile->rows.count; row-- > 0;) {
        uint32_t path = profile->rows.items[row].path;
        if (path == IOTIDE_NONE)
            continue;
        table->next_row[row] = table->links[path].first_row;
        table->links[path].first_row = (uint32_t)row;
    }
}

static void print_label(const struct cali_table *table, uint32_t depth, const char *name)
{
    size_t indent = 2 * (size_t)depth, width = table->path_width;
    fprintf(table->out, "%*s", (int)(indent < width - 2 ? indent : width - 2), "");
    if (indent >= width)
        fputs(".. ", table->out);
    else if (!name)
        fprintf(table->out, "%-*s ", (int)(width - indent), " |-");
    else
        print_cell(table->out, name, width - indent, false);
    if (name && indent + 1 == width)
        fputc(' ', table->out);
}

static void print_values(const struct cali_table *table, const struct iotide_cali_row *row)
{
    const struct iotide_cali_profile *profile = table->profile;
    struct iotide_cali_digits digits;
    for (uint32_t i = row->cell_count; i-- > 0;)
        table->cells[profile->cells.items[row->first_cell + i].attribute] =
            &profile->cells.items[row->first_cell + i];
    for (size_t i = 0; i < profile->attributes.count; i++) {
        enum iotide_cali_type type = profile->attributes.items[i].type;
        if (table->widths[i])
            print_cell(table->out,
                       table->cells[i] ? iotide_cali_cell_str(table->cells[i], true, &digits) : "",
                       table->widths[i], !iotide_cali_is_text(type) && type != IOTIDE_CALI_BOOL);
        table->cells[i] = NULL;
    }
}

static void print_node(const struct cali_table *table, uint32_t index)
{
    const struct iotide_cali_path *path = &table->profile->paths.items[index];
    uint32_t row = table->links[index].first_row;
    bool has_several = row != IOTIDE_NONE && table->next_row[row] != IOTIDE_NONE;
    print_label(table, path->depth, path->name);
    for (; row != IOTIDE_NONE; row = table->next_row[row]) {
        if (has_several) {
            fputc('\n', table->out);
            print_label(table, path->depth, NULL);
        }
        print_values(table, &table->profile->rows.items[row]);
    }
    fputc('\n', table->out);
}

static void print_tree(const struct cali_table *table)
{
    const struct iotide_cali_profile *profile = table->profile;
    print_cell(table->out, "Path", table->path_width, false);
    for (size_t i = 0; i < profile->attributes.count; i++)
        if (table->widths[i])
            print_cell(table->out, iotide_cali_heading(&profile->attributes.items[i]),
                       table->widths[i], false);
    fputc('\n', table->out);
    for (uint32_t path = table->first_root; path != IOTIDE_NONE;) {
        print_node(table, path);
        uint32_t next = table->links[path].first_child;
        for (; next == IOTIDE_NONE && path != IOTIDE_NONE; path = profile->paths.items[path].parent)
            next = table->links[path].next_sibling;
        path = next;
    }
}

static void print_metadata(FILE *out, const struct iotide_cali_profile *profile)
{
    struct iotide_cali_digits digits;
    size_t width = 0;
    for (size_t i = 0; i < profile->globals.count; i++)
        width = larger(width,
                       strlen(profile->attributes.items[profile->globals.items[i].attribute].name));
    for (size_t i = 0; i < profile->globals.count; i++) {
        const struct iotide_cali_cell *cell = &profile->globals.items[i];
        print_cell(out, profile->attributes.items[cell->attribute].name,
                   fitted(width, IOTIDE_CALI_WIDEST_COLUMN), false);
        fputs(": ", out);
        iotide_safe_print(out, iotide_cali_cell_str(cell, false, &digits));
        fputc('\n', out);
    }
}

int iotide_print_cali_table(FILE *out, const struct iotide_cali_profile *profile,
                            const struct iotide_cali_table_style *style)
{
    struct cali_table table = {
        out,
        profile,
        .widths = calloc(profile->attributes.count + 1, sizeof *table.widths),
        .cells = calloc(profile->attributes.count + 1, sizeof(const struct iotide_cali_cell *)),
        .links = calloc(profile->paths.count + 1, sizeof *table.links),
        .next_row = calloc(profile->rows.count + 1, sizeof *table.next_row)};
    bool has_room = table.widths && table.cells && table.links && table.next_row;
    if (has_room) {
        if (style->with_metadata)
            print_metadata(out, profile);
        find_widths(&table, style->widest_column);
        link_up(&table, style->first_visit_first);
        print_tree(&table);
    }
    free(table.widths);
    free(table.cells);
    free(table.links);
    free(table.next_row);
    return has_room ? 0 : -1;
}
