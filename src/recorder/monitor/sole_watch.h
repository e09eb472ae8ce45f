/* sole_watch.h: watch.h, inline, for a process whose one monitor is private.
 *
 * A system call leaves the branch predictor cold, so going through the boards costs more than all
 * of the counting does. Here a slot has a cell of its own, and a lone thread needs no busy word:
 * nobody can look while its call is in flight.
 */
#ifndef IOTIDE_RECORDER_MONITOR_SOLE_WATCH_H
#define IOTIDE_RECORDER_MONITOR_SOLE_WATCH_H

#include "recorder/monitor/busy_word.h"

IOTIDE_INLINE unsigned iotide_verdict_place(iotide_ref file)
{
    _Static_assert(IOTIDE_WATCH_VERDICTS == 1 << (32 - 26), "the hash covers the verdicts");
    return file * 0x9e3779b1u >> 26;
}

IOTIDE_INLINE uint64_t iotide_verdict_key(const struct iotide_watch *watch, iotide_ref file)
{
    return (uint64_t)atomic_load_explicit(&watch->life, memory_order_relaxed) << 32 | file;
}

IOTIDE_INLINE bool iotide_is_known_to_pass(const struct iotide_watch *watch, iotide_ref file)
{
    uint64_t verdict =
        atomic_load_explicit(&watch->verdicts[iotide_verdict_place(file)], memory_order_relaxed);
    return !watch->filters | (verdict == (iotide_verdict_key(watch, file) | 1));
}

IOTIDE_INLINE enum iotide_backend iotide_backend_of(enum iotide_layer layer)
{
    return layer == IOTIDE_LAYER_GDS           ? IOTIDE_BACKEND_GDS
           : layer == IOTIDE_LAYER_MMAP        ? IOTIDE_BACKEND_MMAP
           : layer == IOTIDE_LAYER_REMOTE_HTTP ? IOTIDE_BACKEND_REMOTE_HTTP
           : layer == IOTIDE_LAYER_REMOTE_HDFS ? IOTIDE_BACKEND_REMOTE_HDFS
                                               : IOTIDE_BACKEND_POSIX;
}

/* A later life of the watch has a later epoch, so nothing strays into it. */
IOTIDE_INLINE void iotide_cell_add(const struct iotide_watch *watch, struct iotide_watch_cell *cell,
                                   const struct iotide_watched *operation, uint64_t start,
                                   uint64_t end)
{
    if (iotide_unlikely(start < watch->epoch))
        return;
    struct iotide_watch_totals *totals = &cell->backends[iotide_backend_of(operation->layer)];
    totals->operations[operation->direction]++;
    totals->bytes[operation->direction] += operation->moved;
    totals->requested += operation->asked;
    totals->ticks += end - start;
    totals->errors += operation->failed;
}

/* For a lane's cell. The swap of the word that follows makes it known, as a reset needs. */
IOTIDE_INLINE uint64_t iotide_cell_open(struct iotide_watch_cell *cell)
{
    uint64_t serial = atomic_load_explicit(&cell->serial, memory_order_relaxed) | 1;
    atomic_store_explicit(&cell->serial, serial, memory_order_relaxed);
    atomic_thread_fence(memory_order_release); /* whoever sees a new total sees that it is open */
    return serial;
}

IOTIDE_INLINE void iotide_cell_close(struct iotide_watch_cell *cell, uint64_t serial)
{
    atomic_store_explicit(&cell->serial, serial + 1, memory_order_release);
}

IOTIDE_INLINE bool iotide_is_alone(const struct iotide_recorder *recorder)
{
    return !recorder->overlaps & iotide_is_single_threaded();
}

IOTIDE_INLINE uint64_t iotide_watches_enter_inline(const struct iotide_recorder *recorder,
                                                   unsigned lane, iotide_ref file, uint64_t now)
{
    struct iotide_watch *watch = atomic_load_explicit(&recorder->sole_watch, memory_order_acquire);
    if (iotide_likely((watch != NULL) & iotide_is_alone(recorder)))
        return 0;
    if (iotide_unlikely(!watch || !lane || !iotide_is_known_to_pass(watch, file)))
        return iotide_watches_enter(file, now);
    uint64_t old = iotide_word_of(watch), time = now + recorder->origin;
    if (iotide_unlikely(iotide_in_flight(old) >= IOTIDE_MOST_IN_FLIGHT - IOTIDE_LANES))
        return 0;
    struct iotide_watch_cell *cell = &watch->cells[lane];
    uint64_t serial = iotide_cell_open(cell);
    int64_t busy;
    while (iotide_unlikely((busy = iotide_word_advance(watch, old, &time, 1)) < 0))
        old = iotide_word_of(watch);
    cell->busy += (uint64_t)busy;
    iotide_cell_close(cell, serial);
    return watch->bit;
}

/* False, with nothing done, if it takes iotide_watches_count(). */
IOTIDE_INLINE bool iotide_sole_watch_count(const struct iotide_recorder *recorder, unsigned lane,
                                           uint64_t entered, const struct iotide_watched *operation)
{
    struct iotide_watch *watch = atomic_load_explicit(&recorder->sole_watch, memory_order_acquire);
    if (iotide_unlikely(!watch || !lane))
        return false;
    struct iotide_watch_cell *cell = &watch->cells[lane];
    uint64_t start = operation->start + recorder->origin, end = operation->end + recorder->origin;
    bool passes = iotide_is_known_to_pass(watch, operation->file);
    bool is_alone = iotide_is_alone(recorder), is_lone = !entered & is_alone & passes;
    if (iotide_unlikely(!is_lone & (entered != watch->bit)))
        return false;
    uint64_t serial = iotide_cell_open(cell);
    int64_t busy = (int64_t)(end - start);
    if (iotide_unlikely(!is_lone)) {
        while (iotide_unlikely(
            (busy = iotide_word_advance(watch, iotide_word_of(watch), &end, -1)) < 0))
            continue;
    } else if (iotide_unlikely(watch->first_shift)) {
        iotide_watch_spread(watch, start, end);
    }
    cell->busy += (uint64_t)busy;
    iotide_cell_add(watch, cell, operation, start, end);
    iotide_cell_close(cell, serial);
    return true;
}

#endif
