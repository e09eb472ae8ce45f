#include "recorder/monitor/watch.h"

#include "base/glob.h"
#include "recorder/monitor/busy_word.h"
#include "recorder/monitor/sole_watch.h"
#include "recorder/names.h"
#include "spool/policy.h"

enum { HALF = IOTIDE_BUSY_BINS / 2 };

void iotide_watch_spread(struct iotide_watch *watch, uint64_t start, uint64_t end)
{
    uint64_t epoch = watch->epoch;
    unsigned first_shift = watch->first_shift;
    if (end <= epoch || !first_shift)
        return;
    end -= epoch;
    for (uint64_t at = start > epoch ? start - epoch : 0; at < end;) {
        uint64_t beyond = (at >> first_shift) / IOTIDE_BUSY_BINS;
        unsigned level = beyond ? 64 - (unsigned)__builtin_clzll(beyond) : 0;
        if (level >= IOTIDE_WATCH_LEVELS)
            return;
        unsigned shift = first_shift + level;
        uint64_t number = at >> shift, until = (number + 1) << shift;
        until = until < end ? until : end;
        atomic_fetch_add_explicit(&watch->bins[(size_t)level * HALF + number], until - at,
                                  memory_order_relaxed);
        at = until;
    }
}

void iotide_watch_clear_bins(struct iotide_watch *watch, size_t count)
{
    for (size_t i = 0; i < count; i++)
        atomic_store_explicit(&watch->bins[i], 0, memory_order_relaxed);
}

IOTIDE_INLINE bool advance(struct iotide_watch *watch, uint64_t old, uint64_t *now, int change)
{
    int64_t busy = iotide_word_advance(watch, old, now, change);
    if (busy > 0)
        atomic_fetch_add_explicit(&watch->busy, (uint64_t)busy, memory_order_relaxed);
    return busy >= 0;
}

void iotide_watch_settle(struct iotide_watch *watch, uint64_t now)
{
    while (!advance(watch, iotide_word_of(watch), &now, 0))
        continue;
}

bool iotide_watch_renew(struct iotide_watch *watch, uint64_t now)
{
    /* Whoever saw the old life and has not yet entered fails its swap, and looks again. */
    uint64_t old = iotide_word_of(watch);
    if (iotide_in_flight(old) ||
        !atomic_compare_exchange_strong(&watch->word, &old, now << IOTIDE_FLIGHT_BITS))
        return false;
    watch->life++;
    return true;
}

void iotide_watch_forget(struct iotide_watch *watch, unsigned count)
{
    uint64_t old = iotide_word_of(watch);
    while (!atomic_compare_exchange_weak(
        &watch->word, &old, old - (count < iotide_in_flight(old) ? count : iotide_in_flight(old))))
        continue;
}

void iotide_watch_forget_all(struct iotide_watch *watch)
{
    iotide_watch_forget(watch, IOTIDE_MOST_IN_FLIGHT);
    for (size_t i = 0; i < IOTIDE_WATCH_CELLS; i++)
        if (watch->cells[i].serial & 1)
            watch->cells[i].serial++;
}

static __attribute__((noinline)) bool passes_filter(struct iotide_board_link *link, unsigned index,
                                                    iotide_ref file)
{
    const struct iotide_watch *watch = &link->board->watches[index];
    _Atomic uint64_t *verdict = &link->verdicts[index][iotide_verdict_place(file)];
    uint64_t key = iotide_verdict_key(watch, file);
    uint64_t known = atomic_load_explicit(verdict, memory_order_relaxed);
    if ((known | 1) == (key | 1))
        return known & 1;
    bool passes = iotide_path_passes(watch->include, watch->exclude,
                                     iotide_file(&iotide_process_recorder, file)->name);
    atomic_store_explicit(verdict, key | passes, memory_order_relaxed);
    return passes;
}

/* A child may have been told to use another clock than its parent. */
IOTIDE_INLINE uint64_t board_time(const struct iotide_board *board, uint64_t ticks)
{
    const struct iotide_recorder *recorder = &iotide_process_recorder;
    return iotide_likely(board->from_counter == recorder->from_counter)
               ? ticks + recorder->origin
               : iotide_ticks(board->from_counter);
}

IOTIDE_INLINE void note_in_flight(struct iotide_board_link *link, unsigned index, int change)
{
    if (iotide_unlikely(link->member))
        atomic_fetch_add_explicit(&link->member->in_flight[index], (uint16_t)change,
                                  memory_order_relaxed);
}

IOTIDE_INLINE bool enter(struct iotide_board_link *link, unsigned index, iotide_ref file,
                         uint64_t now)
{
    struct iotide_watch *watch = &link->board->watches[index];
    for (;;) {
        uint64_t old = iotide_word_of(watch);
        if (!(link->board->active >> index & 1) ||
            iotide_in_flight(old) >= IOTIDE_MOST_IN_FLIGHT - IOTIDE_LANES ||
            (watch->filters && !passes_filter(link, index, file)))
            return false;
        note_in_flight(link, index, 1);
        if (advance(watch, old, &now, 1))
            return true;
        note_in_flight(link, index, -1);
    }
}

IOTIDE_INLINE uint64_t leave(struct iotide_board_link *link, unsigned index, uint64_t now)
{
    struct iotide_watch *watch = &link->board->watches[index];
    while (!advance(watch, iotide_word_of(watch), &now, -1))
        continue;
    note_in_flight(link, index, -1);
    return now;
}

uint64_t iotide_watches_enter(iotide_ref file, uint64_t now)
{
    uint64_t entered = 0;
    for (struct iotide_board_link *link = iotide_boards; link && link->first_bit < 64;
         link = link->next)
        for (uint32_t left = link->board->active; left; left &= left - 1) {
            unsigned index = (unsigned)__builtin_ctz(left);
            if (enter(link, index, file, board_time(link->board, now)))
                entered |= UINT64_C(1) << (link->first_bit + index);
        }
    return entered;
}

IOTIDE_INLINE uint32_t entered_on(const struct iotide_board_link *link, uint64_t entered)
{
    _Static_assert(IOTIDE_BOARD_WATCHES == 16, "a board's set is 16 bits");
    return link->first_bit < 64 ? (uint16_t)(entered >> link->first_bit) : 0;
}

void iotide_watches_leave(uint64_t entered)
{
    for (struct iotide_board_link *link = iotide_boards; link; link = link->next)
        for (uint32_t left = entered_on(link, entered); left; left &= left - 1)
            leave(link, (unsigned)__builtin_ctz(left), iotide_ticks(link->board->from_counter));
}

/* NULL only if as many writers as there are cells were killed holding one. */
IOTIDE_INLINE struct iotide_watch_cell *take_cell(struct iotide_watch *watch, uint64_t *serial)
{
    enum { MOST_TRIES = 1 << 24 };
    uint64_t first =
        ((uintptr_t)&iotide_thread + (uint64_t)iotide_process_recorder.pid) * 0x9e3779b97f4a7c15u >>
        32;
    for (uint64_t at = first; at < first + MOST_TRIES; at++) {
        struct iotide_watch_cell *cell = &watch->cells[IOTIDE_LANES + at % IOTIDE_SHARED_CELLS];
        *serial = atomic_load_explicit(&cell->serial, memory_order_relaxed);
        if (!(*serial & 1) && atomic_compare_exchange_strong(&cell->serial, serial, *serial + 1)) {
            atomic_thread_fence(memory_order_release); /* as in iotide_cell_open() */
            return cell;
        }
    }
    return NULL;
}

IOTIDE_INLINE void add(struct iotide_watch *watch, const struct iotide_watched *operation,
                       uint64_t start, uint64_t end)
{
    uint64_t serial;
    struct iotide_watch_cell *cell = take_cell(watch, &serial);
    if (!cell)
        return;
    iotide_cell_add(watch, cell, operation, start, end);
    iotide_cell_close(cell, serial + 1);
}

static uint64_t duration_on(const struct iotide_board *board, uint64_t ticks)
{
    const struct iotide_recorder *recorder = &iotide_process_recorder;
    if (iotide_likely(board->from_counter == recorder->from_counter))
        return ticks;
    return (uint64_t)((__uint128_t)ticks * recorder->ns_per_tick / board->ns_per_tick);
}

void iotide_watches_count(uint64_t entered, const struct iotide_watched *operation)
{
    for (struct iotide_board_link *link = iotide_boards; link; link = link->next) {
        struct iotide_board *board = link->board;
        uint32_t inside = entered_on(link, entered), left = inside | board->active;
        if (!left)
            continue;
        uint64_t end = board_time(board, operation->end);
        uint64_t start = end - duration_on(board, operation->end - operation->start);
        for (; left; left &= left - 1) {
            unsigned index = (unsigned)__builtin_ctz(left);
            struct iotide_watch *watch = &board->watches[index];
            if (inside >> index & 1 ||
                (start >= watch->epoch && enter(link, index, operation->file, start)))
                add(watch, operation, start, leave(link, index, end));
        }
    }
}

static bool is_mentioned(const char *list, const char *path)
{
    while (*list && !iotide_glob_matches_path(list, path))
        list = iotide_next_item(list);
    return *list;
}

bool iotide_watches_mention(const char *path)
{
    for (const struct iotide_board_link *link = iotide_boards; link; link = link->next)
        for (uint32_t left = link->board->active; left; left &= left - 1) {
            const struct iotide_watch *watch = &link->board->watches[__builtin_ctz(left)];
            if (watch->filters &&
                (is_mentioned(watch->include, path) || is_mentioned(watch->exclude, path)))
                return true;
        }
    return false;
}

void iotide_watches_note_ending(void)
{
    for (const struct iotide_board_link *link = iotide_boards; link; link = link->next)
        if (link->segment >= 0)
            iotide_board_bury_dead(link->board);
}
