/* dataset.c: access shapes, renaming and function tables for HDF5 and PnetCDF; see the header. */
#include "recorder/wrap/library/dataset.h"

#include <stdlib.h>

/* Counts a shape in the record's list, whose only writer is the slot's holder. Once the list is
 * full, a new shape evicts one that was seen once, so a frequent shape can get in late. A count is
 * never too high, and what was dropped is counted as untallied. */
static void tally(struct iotide_recorder *recorder, struct iotide_journal_record *record,
                  const struct iotide_access_shape *shape)
{
    struct iotide_journal_shape *entry, *rare = NULL;
    unsigned length = 0;
    for (iotide_ref ref = record->shapes; ref; ref = entry->next, length++) {
        entry = iotide_at(recorder, ref);
        if (memcmp(&entry->shape, shape, sizeof *shape) == 0) {
            entry->count++;
            return;
        }
        if (entry->count == 1 && (!rare || (record->shapes_untallied + length) % 4 == 0))
            rare = entry;
    }
    iotide_ref ref = length < IOTIDE_MOST_SHAPES
                         ? iotide_allocate(recorder, sizeof *entry, IOTIDE_NEED_DETAIL)
                         : 0;
    if (ref) {
        entry = iotide_at(recorder, ref);
        *entry = (struct iotide_journal_shape){.count = 1, .shape = *shape};
        iotide_publish(&record->shapes, ref, &entry->next);
        return;
    }
    record->shapes_untallied++;
    if (rare)
        rare->shape = *shape;
}

struct iotide_journal_record *iotide_count_shaped(const struct iotide_call *call,
                                                  enum iotide_kind direction,
                                                  const struct iotide_access_shape *shape,
                                                  bool failed)
{
    struct iotide_journal_record *record =
        iotide_count_library_transfer(call, direction, -1, shape->bytes, failed ? EIO : 0);
    if (record && shape->bytes)
        tally(call->recorder, record, shape);
    return record;
}

struct iotide_call iotide_call_share(const struct iotide_call *call, size_t index, size_t count)
{
    struct iotide_call share = *call;
    uint64_t ticks = (call->end - call->start) / count;
    share.start += index * ticks;
    if (index + 1 < count)
        share.end = share.start + ticks;
    return share;
}

bool iotide_is_one_dataset(const struct iotide_call *call,
                           const struct iotide_journal_record *record)
{
    return record && iotide_file(call->recorder, record->file)->kind == IOTIDE_NAME_FILE;
}

void iotide_dataset_rename(struct iotide_recorder *recorder, iotide_ref from, iotide_ref to)
{
    if (from <= IOTIDE_FILE_OTHER || to <= IOTIDE_FILE_OTHER || from == to)
        return;
    struct iotide_journal_file *old = iotide_file(recorder, from), *new = iotide_file(recorder, to);
    if (old->kind != IOTIDE_NAME_FILE || new->kind != IOTIDE_NAME_FILE)
        return;
    old->successor = to;
    for (iotide_ref ref = atomic_exchange(&old->records, 0), next; ref; ref = next) {
        struct iotide_journal_record *record = iotide_at(recorder, ref);
        next = record->next;
        record->file = to;
        iotide_publish(&new->records, ref, &record->next);
    }
}

void *iotide_library_functions(struct iotide_library *library, const char *names, size_t size)
{
    void *kept = library->state;
    void **table = kept ? NULL : calloc(1, size);
    if (!table)
        return kept;
    for (size_t i = 0; *names; names += strlen(names) + 1)
        table[i++] = iotide_library_symbol(library, names);
    if (atomic_compare_exchange_strong(&library->state, &kept, table))
        return table;
    free(table);
    return kept;
}
