/* accumulator_inline.h: the fast path of accumulator.h, for a process whose only monitor is
 * private.
 *
 * A system call leaves the branch predictor cold, so walking the list of links would cost more than
 * the counting does. Here each thread index has a cell of its own. A process with one thread skips
 * the busy word, since nothing can read the monitor while its call is in flight.
 */
#ifndef IOTIDE_RECORDER_COUNT_ACCUMULATOR_INLINE_H
#define IOTIDE_RECORDER_COUNT_ACCUMULATOR_INLINE_H

#include "recorder/count/accumulator_busy.h"

IOTIDE_INLINE unsigned iotide_filter_cache_index(iotide_ref file)
{
    _Static_assert(IOTIDE_FILTER_CACHE_SIZE == 1 << (32 - 26), "the hash covers the cache");
    return file * 0x9e3779b1u >> 26;
}

IOTIDE_INLINE uint64_t iotide_filter_cache_key(const struct iotide_accumulator *acc,
                                               iotide_ref file)
{
    return (uint64_t)atomic_load_explicit(&acc->incarnation, memory_order_relaxed) << 32 | file;
}

IOTIDE_INLINE bool iotide_is_known_to_pass(const struct iotide_accumulator *acc, iotide_ref file)
{
    uint64_t cached = atomic_load_explicit(&acc->filter_cache[iotide_filter_cache_index(file)],
                                           memory_order_relaxed);
    return !acc->filters | (cached == (iotide_filter_cache_key(acc, file) | 1));
}

IOTIDE_INLINE enum iotide_backend iotide_backend_of(enum iotide_layer layer)
{
    return layer == IOTIDE_LAYER_GDS           ? IOTIDE_BACKEND_GDS
           : layer == IOTIDE_LAYER_MMAP        ? IOTIDE_BACKEND_MMAP
           : layer == IOTIDE_LAYER_REMOTE_HTTP ? IOTIDE_BACKEND_REMOTE_HTTP
           : layer == IOTIDE_LAYER_REMOTE_HDFS ? IOTIDE_BACKEND_REMOTE_HDFS
                                               : IOTIDE_BACKEND_POSIX;
}

/* A later incarnation has a later epoch, so a late operation of the previous monitor is dropped. */
IOTIDE_INLINE void iotide_cell_add(const struct iotide_accumulator *acc, struct iotide_cell *cell,
                                   const struct iotide_monitored_op *operation, uint64_t start,
                                   uint64_t end)
{
    if (iotide_unlikely(start < acc->epoch))
        return;
    struct iotide_cell_totals *totals = &cell->backends[iotide_backend_of(operation->layer)];
    totals->operations[operation->direction]++;
    totals->bytes[operation->direction] += operation->transferred;
    totals->requested += operation->asked;
    totals->ticks += end - start;
    totals->errors += operation->failed;
}

/* Takes the seqlock of a thread's own cell. The compare-and-swap of the busy word that follows
 * makes the odd serial visible to a concurrent reset. */
IOTIDE_INLINE uint64_t iotide_cell_write_begin(struct iotide_cell *cell)
{
    uint64_t serial = atomic_load_explicit(&cell->serial, memory_order_relaxed) | 1;
    atomic_store_explicit(&cell->serial, serial, memory_order_relaxed);
    atomic_thread_fence(memory_order_release); /* a reader of a new total sees the odd serial */
    return serial;
}

IOTIDE_INLINE void iotide_cell_write_end(struct iotide_cell *cell, uint64_t serial)
{
    atomic_store_explicit(&cell->serial, serial + 1, memory_order_release);
}

IOTIDE_INLINE bool iotide_is_alone(const struct iotide_recorder *recorder)
{
    return !recorder->overlaps & iotide_is_single_threaded();
}

IOTIDE_INLINE uint64_t iotide_monitors_enter_inline(const struct iotide_recorder *recorder,
                                                    unsigned thread_index, iotide_ref file,
                                                    uint64_t now)
{
    struct iotide_accumulator *acc =
        atomic_load_explicit(&recorder->sole_accumulator, memory_order_acquire);
    if (iotide_likely((acc != NULL) & iotide_is_alone(recorder)))
        return 0;
    if (iotide_unlikely(!acc || !thread_index || !iotide_is_known_to_pass(acc, file)))
        return iotide_monitors_enter(file, now);
    uint64_t old = iotide_busy_word(acc), time = now + recorder->origin;
    if (iotide_unlikely(iotide_in_flight(old) >= IOTIDE_MOST_IN_FLIGHT - IOTIDE_THREAD_INDEXES))
        return 0;
    struct iotide_cell *cell = &acc->cells[thread_index];
    uint64_t serial = iotide_cell_write_begin(cell);
    int64_t busy;
    while (iotide_unlikely((busy = iotide_busy_word_advance(acc, old, &time, 1)) < 0))
        old = iotide_busy_word(acc);
    cell->busy += (uint64_t)busy;
    iotide_cell_write_end(cell, serial);
    return acc->bit;
}

/* False, with nothing done, if the operation needs iotide_monitors_count() instead. */
IOTIDE_INLINE bool iotide_sole_accumulator_count(const struct iotide_recorder *recorder,
                                                 unsigned thread_index, uint64_t entered,
                                                 const struct iotide_monitored_op *operation)
{
    struct iotide_accumulator *acc =
        atomic_load_explicit(&recorder->sole_accumulator, memory_order_acquire);
    if (iotide_unlikely(!acc || !thread_index))
        return false;
    struct iotide_cell *cell = &acc->cells[thread_index];
    uint64_t start = operation->start + recorder->origin, end = operation->end + recorder->origin;
    bool passes = iotide_is_known_to_pass(acc, operation->file);
    bool is_alone = iotide_is_alone(recorder), is_lone = !entered & is_alone & passes;
    if (iotide_unlikely(!is_lone & (entered != acc->bit)))
        return false;
    uint64_t serial = iotide_cell_write_begin(cell);
    int64_t busy = (int64_t)(end - start);
    if (iotide_unlikely(!is_lone)) {
        while (iotide_unlikely(
            (busy = iotide_busy_word_advance(acc, iotide_busy_word(acc), &end, -1)) < 0))
            continue;
    } else if (iotide_unlikely(acc->first_shift)) {
        iotide_accumulator_spread(acc, start, end);
    }
    cell->busy += (uint64_t)busy;
    iotide_cell_add(acc, cell, operation, start, end);
    iotide_cell_write_end(cell, serial);
    return true;
}

#endif
