/* records.h: finds a slot's counters for a file, and adds samples to their histograms. */
#ifndef IOTIDE_RECORDER_RECORDS_H
#define IOTIDE_RECORDER_RECORDS_H

#include "base/error.h"
#include "recorder/tally.h"

struct iotide_journal_record *iotide_record_find(struct iotide_recorder *recorder,
                                                 struct iotide_journal_slot *slot, iotide_ref file,
                                                 enum iotide_layer layer);

IOTIDE_INLINE iotide_ref *iotide_recent_record(struct iotide_journal_slot *slot, iotide_ref file,
                                               enum iotide_layer layer)
{
    return &slot->recent_records[(file + layer) * 0x9e3779b1u >> 24];
}

/* Past the cap this may be the record of a fold. NULL if there is no room, which is a loss. */
IOTIDE_INLINE struct iotide_journal_record *iotide_record(struct iotide_recorder *recorder,
                                                          struct iotide_journal_slot *slot,
                                                          iotide_ref file, enum iotide_layer layer)
{
    iotide_ref recent = *iotide_recent_record(slot, file, layer);
    struct iotide_journal_record *record = iotide_at(recorder, recent);
    if (iotide_likely(recent && record->file == file && record->layer == layer))
        return record;
    return iotide_record_find(recorder, slot, file, layer);
}

struct iotide_journal_detail *iotide_detail_add(struct iotide_recorder *recorder,
                                                struct iotide_journal_record *record);

/* The record's own, or past the cap the catch-all's. Never NULL. */
IOTIDE_INLINE struct iotide_journal_detail *iotide_detail(struct iotide_recorder *recorder,
                                                          struct iotide_journal_record *record)
{
    iotide_ref ref = atomic_load_explicit(&record->detail, memory_order_relaxed);
    return iotide_likely(ref) ? iotide_at(recorder, ref) : iotide_detail_add(recorder, record);
}

IOTIDE_INLINE void iotide_sample_size(struct iotide_recorder *recorder,
                                      struct iotide_journal_record *record, unsigned direction,
                                      uint64_t size)
{
    if (iotide_unlikely(record->size_count < IOTIDE_COUNT_OF(record->first_sizes)) &&
        size <= INT32_MAX) {
        record->first_sizes[record->size_count] = (uint32_t)size << 1 | direction;
        atomic_signal_fence(memory_order_seq_cst);
        record->size_count++;
        return;
    }
    struct iotide_journal_detail *detail = iotide_detail(recorder, record);
    detail->size_bins[direction][iotide_size_bin(size)]++;
    if (size)
        iotide_tally(recorder, &detail->sizes, size, IOTIDE_TALLY_SIZES);
}

IOTIDE_INLINE void iotide_sample_latency(struct iotide_recorder *recorder,
                                         struct iotide_journal_record *record, unsigned class,
                                         uint64_t ticks)
{
    unsigned bin = iotide_latency_bin((uint64_t)((__uint128_t)ticks * recorder->ns_per_tick >> 24));
    if (iotide_unlikely(record->latency_count < IOTIDE_COUNT_OF(record->first_latencies))) {
        record->first_latencies[record->latency_count] = (uint8_t)(bin << 2 | class);
        atomic_signal_fence(memory_order_seq_cst);
        record->latency_count++;
        return;
    }
    iotide_detail(recorder, record)->latency_bins[class][bin]++;
}

IOTIDE_INLINE void iotide_count_kind(struct iotide_recorder *recorder,
                                     struct iotide_journal_record *record, enum iotide_kind kind)
{
    if (iotide_unlikely(++record->calls[kind] == 0))
        iotide_detail(recorder, record)->calls_high[kind]++;
}

void iotide_count_error(struct iotide_recorder *recorder, struct iotide_journal_record *record,
                        int number);

#endif
