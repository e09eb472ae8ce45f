/* records.h: finds a slot's counters for a file, and adds samples to their histograms. */
#ifndef IOTIDE_RECORDER_COUNT_RECORDS_H
#define IOTIDE_RECORDER_COUNT_RECORDS_H

#include "base/error.h"
#include "recorder/count/tally.h"
#include "recorder/state/names.h"

enum { IOTIDE_BOTH_DIRECTIONS = 1 << IOTIDE_KIND_READ | 1 << IOTIDE_KIND_WRITE };

struct iotide_journal_record *iotide_record_find(struct iotide_recorder *recorder,
                                                 struct iotide_journal_slot *slot, iotide_ref file,
                                                 enum iotide_layer layer);

IOTIDE_INLINE iotide_ref *iotide_recent_record(struct iotide_journal_slot *slot, iotide_ref file,
                                               enum iotide_layer layer)
{
    return &slot->recent_records[(file + layer) * 0x9e3779b1u >> 24];
}

/* Past the cap this may be the record of a fold. NULL if there is no room, which is a loss, and
 * while the recorder keeps no records. */
IOTIDE_INLINE struct iotide_journal_record *iotide_record(struct iotide_recorder *recorder,
                                                          struct iotide_journal_slot *slot,
                                                          iotide_ref file, enum iotide_layer layer)
{
    iotide_ref recent = *iotide_recent_record(slot, file, layer);
    struct iotide_journal_record *record = iotide_at(recorder, recent);
    if (iotide_likely(recent && record->file == file && record->layer == layer))
        return record;
    return recorder->keeps_records ? iotide_record_find(recorder, slot, file, layer) : NULL;
}

/* The same for a file that has just been looked up by name, whose own link is at hand. */
IOTIDE_INLINE struct iotide_journal_record *iotide_record_of_name(struct iotide_recorder *recorder,
                                                                  struct iotide_journal_slot *slot,
                                                                  iotide_ref file,
                                                                  enum iotide_layer layer)
{
    iotide_ref newest =
        atomic_load_explicit(&iotide_file(recorder, file)->records, memory_order_acquire);
    struct iotide_journal_record *record = iotide_at(recorder, newest);
    if (iotide_unlikely(!newest || record->slot != slot->self || record->layer != layer))
        return iotide_record_find(recorder, slot, file, layer);
    *iotide_recent_record(slot, file, layer) = newest;
    return record;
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

void iotide_sample_new_size(struct iotide_recorder *recorder, struct iotide_journal_record *record,
                            unsigned direction, uint64_t size);

IOTIDE_INLINE void iotide_sample_size(struct iotide_recorder *recorder,
                                      struct iotide_journal_record *record, unsigned direction,
                                      uint64_t size)
{
    unsigned count = record->size_count;
    if (iotide_likely(count && record->sizes[count - 1] == (size << 1 | direction) &&
                      record->size_repeats < UINT32_MAX))
        record->size_repeats++;
    else
        iotide_sample_new_size(recorder, record, direction, size);
}

void iotide_flush_latencies(struct iotide_recorder *recorder, struct iotide_journal_record *record);

IOTIDE_INLINE void iotide_sample_latency(struct iotide_recorder *recorder,
                                         struct iotide_journal_record *record, unsigned class,
                                         uint64_t ticks)
{
    unsigned bin = iotide_latency_bin((uint64_t)((__uint128_t)ticks * recorder->ns_per_tick >> 24));
    if (iotide_unlikely(record->latency_count >= IOTIDE_COUNT_OF(record->latencies) - 1)) {
        /* The detail is rarely in the cache, so it is sent for one call ahead. */
        const struct iotide_journal_detail *detail = iotide_at(recorder, record->detail);
        if (record->latency_count < IOTIDE_COUNT_OF(record->latencies))
            __builtin_prefetch(&detail->latency_bins[class][bin], 1);
        else
            iotide_flush_latencies(recorder, record);
    }
    uint8_t count = record->latency_count;
    record->latencies[count] = (uint8_t)(bin << 2 | class);
    atomic_signal_fence(memory_order_seq_cst);
    record->latency_count = count + 1;
}

IOTIDE_INLINE void iotide_count_kind(struct iotide_recorder *recorder,
                                     struct iotide_journal_record *record, enum iotide_kind kind)
{
    if (iotide_unlikely(++record->calls[kind] == 0))
        iotide_detail(recorder, record)->calls_high[kind]++;
}

/* The `count` words of the layer's own counters. Never NULL: for no record, or with no room (which
 * is a loss), they are words that nobody reads. */
uint64_t *iotide_record_own(struct iotide_recorder *recorder, struct iotide_journal_record *record,
                            size_t count);

void iotide_count_error(struct iotide_recorder *recorder, struct iotide_journal_record *record,
                        int number);

#endif
