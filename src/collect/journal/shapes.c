#include "collect/journal/shapes.h"

#include <stdlib.h>
#include <string.h>

#include "schema/library_layers.h"

int iotide_shape_counts_add(struct iotide_shape_counts *counts, struct iotide_journal_view *view,
                            const struct iotide_journal_record *record)
{
    const struct iotide_library_layer *library = iotide_library_layer(record->layer);
    if (!library || !library->has_shapes)
        return 0;
    counts->untallied += record->shapes_untallied;
    const struct iotide_journal_shape *shape =
        iotide_view_as(iotide_journal_shape, view, record->shapes);
    for (int length = 0; shape && length < IOTIDE_MOST_SHAPES; length++) {
        struct iotide_journal_shape *entry = iotide_push(&counts->entries);
        if (!entry)
            return -1;
        *entry = *shape;
        shape = iotide_view_as(iotide_journal_shape, view, entry->next);
    }
    return 0;
}

static int by_falling_size(const void *a, const void *b)
{
    const struct iotide_journal_shape *x = a, *y = b;
    if (x->shape.bytes != y->shape.bytes)
        return x->shape.bytes < y->shape.bytes ? 1 : -1;
    return memcmp(&y->shape, &x->shape, sizeof x->shape);
}

static int by_falling_count(const void *a, const void *b)
{
    const struct iotide_journal_shape *x = a, *y = b;
    return x->count == y->count ? by_falling_size(a, b) : x->count < y->count ? 1 : -1;
}

void iotide_shape_counts_rank(struct iotide_shape_counts *counts)
{
    struct iotide_journal_shape *entries = counts->entries.items;
    if (counts->entries.count < 2)
        return;
    qsort(entries, counts->entries.count, sizeof *entries, by_falling_size);
    size_t last = 0;
    for (size_t i = 1; i < counts->entries.count; i++) {
        if (by_falling_size(&entries[i], &entries[last]) == 0)
            entries[last].count += entries[i].count;
        else
            entries[++last] = entries[i];
    }
    counts->entries.count = last + 1;
    qsort(entries, counts->entries.count, sizeof *entries, by_falling_count);
}
