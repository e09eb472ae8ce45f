/* column.c: allocates a column's pages, and widens a page when a value does not fit it. */
#include "model/column.h"

#include <stdlib.h>

#include "base/array.h"

static unsigned width_of(int64_t value)
{
    if (value == 0)
        return 0;
    return value == (int8_t)value    ? 1
           : value == (int16_t)value ? 2
           : value == (int32_t)value ? 4
                                     : 8;
}

static void page_put(struct iotide_page *page, size_t at, int64_t value)
{
    if (page->width == 1)
        ((int8_t *)page->cells)[at] = (int8_t)value;
    else if (page->width == 2)
        ((int16_t *)page->cells)[at] = (int16_t)value;
    else if (page->width == 4)
        ((int32_t *)page->cells)[at] = (int32_t)value;
    else if (page->width == 8)
        ((int64_t *)page->cells)[at] = value;
}

static int widen(struct iotide_page *page, unsigned width)
{
    struct iotide_page wider = {calloc(IOTIDE_PAGE_ROWS, width), width};
    if (!wider.cells)
        return -1;
    for (size_t at = 0; page->width && at < IOTIDE_PAGE_ROWS; at++)
        page_put(&wider, at, iotide_page_get(page, at));
    free(page->cells);
    *page = wider;
    return 0;
}

static int add_pages_up_to(struct iotide_column *column, size_t number)
{
    if (iotide_reserve(&column->pages, &column->page_capacity, number + 1, sizeof *column->pages) <
        0)
        return -1;
    while (column->page_count <= number)
        column->pages[column->page_count++] = (struct iotide_page){0};
    return 0;
}

const struct iotide_page *iotide_column_page(struct iotide_column *column, size_t number,
                                             unsigned width)
{
    if (add_pages_up_to(column, number) < 0)
        return NULL;
    struct iotide_page *page = &column->pages[number];
    page->width = 0;
    return widen(page, width) < 0 ? NULL : page;
}

int iotide_column_set(struct iotide_column *column, size_t row, int64_t value)
{
    size_t number = row / IOTIDE_PAGE_ROWS;
    if (number >= column->page_count) {
        if (value == 0)
            return 0;
        if (add_pages_up_to(column, number) < 0)
            return -1;
    }
    struct iotide_page *page = &column->pages[number];
    unsigned width = width_of(value);
    if (width > page->width && widen(page, width) < 0)
        return -1;
    page_put(page, row % IOTIDE_PAGE_ROWS, value);
    return 0;
}

int iotide_column_set_double(struct iotide_column *column, size_t row, double value)
{
    return iotide_column_set(column, row, iotide_bits_of(value));
}

bool iotide_column_is_blank(const struct iotide_column *column)
{
    for (size_t page = 0; page < column->page_count; page++)
        if (column->pages[page].width)
            return false;
    return true;
}

void iotide_column_free(struct iotide_column *column)
{
    for (size_t i = 0; i < column->page_count; i++)
        free(column->pages[i].cells);
    free(column->pages);
    *column = (struct iotide_column){0};
}
