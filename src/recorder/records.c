#include "recorder/records.h"

#include "recorder/names.h"

static struct iotide_journal_record *record_of(struct iotide_recorder *recorder,
                                               struct iotide_journal_slot *slot, iotide_ref file,
                                               enum iotide_layer layer, enum iotide_need need)
{
    if (!file)
        return NULL;
    _Atomic iotide_ref *head = &iotide_file(recorder, file)->records;
    struct iotide_journal_record *record = NULL;
    iotide_ref ref = atomic_load_explicit(head, memory_order_acquire);
    for (; ref; ref = record->next) {
        record = iotide_at(recorder, ref);
        if (record->slot == slot->self && record->layer == layer)
            break;
    }
    if (!ref) {
        ref = iotide_allocate(recorder, sizeof *record, need);
        if (!ref)
            return NULL;
        record = iotide_at(recorder, ref);
        record->file = file;
        record->slot = slot->self;
        record->layer = (uint8_t)layer;
        iotide_publish(head, ref, &record->next);
    }
    *iotide_recent_record(slot, file, layer) = ref;
    return record;
}

struct iotide_journal_record *iotide_record_find(struct iotide_recorder *recorder,
                                                 struct iotide_journal_slot *slot, iotide_ref file,
                                                 enum iotide_layer layer)
{
    /* A file that got its name in time gets its record too, if that is at all possible. */
    struct iotide_journal_record *record =
        record_of(recorder, slot, file, layer, IOTIDE_NEED_FOLDER);
    if (!record)
        record = record_of(recorder, slot,
                           iotide_folder_fold(recorder, iotide_file(recorder, file)->name), layer,
                           IOTIDE_NEED_FOLDER);
    if (!record)
        record =
            record_of(recorder, slot, iotide_catch_all(recorder), layer, IOTIDE_NEED_ESSENTIAL);
    if (!record)
        recorder->journal->lost++;
    return record;
}

static struct iotide_journal_detail *own_detail(struct iotide_recorder *recorder,
                                                struct iotide_journal_record *record,
                                                enum iotide_need need)
{
    if (!record)
        return NULL;
    if (!record->detail)
        record->detail = iotide_allocate(recorder, sizeof(struct iotide_journal_detail), need);
    return record->detail ? iotide_at(recorder, record->detail) : NULL;
}

struct iotide_journal_detail *iotide_detail_add(struct iotide_recorder *recorder,
                                                struct iotide_journal_record *record)
{
    /* With no room at all, samples go where nobody reads them. */
    static struct iotide_journal_detail nowhere;
    bool is_fold = iotide_file(recorder, record->file)->kind != IOTIDE_NAME_FILE;
    struct iotide_journal_detail *detail =
        own_detail(recorder, record, is_fold ? IOTIDE_NEED_FOLDER : IOTIDE_NEED_DETAIL);
    if (detail)
        return detail;
    record->histograms_folded = true;
    struct iotide_journal_record *catch_all =
        record_of(recorder, iotide_at(recorder, record->slot), iotide_catch_all(recorder),
                  record->layer, IOTIDE_NEED_ESSENTIAL);
    detail = own_detail(recorder, catch_all, IOTIDE_NEED_ESSENTIAL);
    if (detail)
        return detail;
    nowhere.sizes.table = nowhere.strides.table = nowhere.errors.table = 0;
    return &nowhere;
}

void iotide_count_error(struct iotide_recorder *recorder, struct iotide_journal_record *record,
                        int number)
{
    record->errors++;
    if (!record->first_errno)
        record->first_errno = (uint16_t)number;
    if (record->first_errno == number && record->first_errno_count < UINT16_MAX)
        record->first_errno_count++;
    else
        iotide_tally(recorder, &iotide_detail(recorder, record)->errors, (uint64_t)number,
                     IOTIDE_TALLY_ERRORS);
}
