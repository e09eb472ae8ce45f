/* records.h: finds a slot's record of a file, and adds samples to the record's histograms.
 *
 * Only the thread that holds a slot writes to the slot's records, so there are no atomic updates.
 * Signal fences order the stores, so that a kill between any two leaves a record consistent.
 */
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

/* In a full journal this may be the record of a fold (state/names.h). NULL if there is no room at
 * all, which is counted as a loss, and while the recorder keeps no records. */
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

/* The same for a file that has just been looked up by name, so that its node is in the cache. */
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

/* The record's histograms, or in a full journal those of the catch-all record. Never NULL. */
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
        /* The histograms are rarely in the cache, so prefetch them one call ahead of the flush. */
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

/* The record's node for a kind that is not common, or in a full journal that of the catch-all
 * record. Never NULL. */
struct iotide_journal_calls *iotide_other_calls(struct iotide_recorder *recorder,
                                                struct iotide_journal_record *record,
                                                enum iotide_kind kind);

/* Reads and writes have their time in `transfers`. */
IOTIDE_INLINE void iotide_count_kind_time(struct iotide_recorder *recorder,
                                          struct iotide_journal_record *record,
                                          enum iotide_kind kind, uint64_t ticks)
{
    if ((int)kind >= IOTIDE_COMMON_KINDS)
        iotide_other_calls(recorder, record, kind)->ticks += ticks;
    else if (kind >= IOTIDE_KIND_OPEN)
        record->kind_ticks[kind - IOTIDE_KIND_OPEN] += ticks;
}

IOTIDE_INLINE void iotide_count_kind(struct iotide_recorder *recorder,
                                     struct iotide_journal_record *record, enum iotide_kind kind)
{
    if ((int)kind >= IOTIDE_COMMON_KINDS)
        iotide_other_calls(recorder, record, kind)->count++;
    else if (iotide_unlikely(++record->calls[kind] == 0))
        iotide_detail(recorder, record)->calls_high[kind]++;
}

/* The `count` counters that schema/own_counters.h lists for the record's layer. Never NULL: if
 * `record` is NULL or there is no room (a loss), they are dummies that nothing reads. */
uint64_t *iotide_record_own(struct iotide_recorder *recorder, struct iotide_journal_record *record,
                            size_t count);

void iotide_count_error(struct iotide_recorder *recorder, struct iotide_journal_record *record,
                        int number);

#endif
