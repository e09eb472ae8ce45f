/* watch.c: one double word holds a watch's operations in flight, the time of its last change and
 * its busy time up to then, so one compare-and-swap keeps the exact union.
 *
 * A thread may be held up between reading the clock and changing the word. Its time is then moved
 * up to the last change, which is still within its call.
 */
#include "recorder/monitor/watch.h"

#include "base/glob.h"
#include "recorder/monitor/board.h"
#include "recorder/names.h"
#include "spool/policy.h"

enum { SPARE_BITS = 64 - IOTIDE_WATCH_BITS, MOST_IN_FLIGHT = 0xffff, HALF = IOTIDE_BUSY_BINS / 2 };

/* Each half of the word has a time above, and a byte of the count below. */
struct state {
    uint64_t stamp, busy;
    unsigned in_flight;
};

IOTIDE_INLINE __uint128_t glimpse(const struct iotide_watch *watch)
{
    /* It may be torn, and then the swap fails. */
    const uint64_t *halves = (const uint64_t *)&watch->busy;
    uint64_t low = __atomic_load_n(&halves[0], __ATOMIC_ACQUIRE);
    return (__uint128_t)__atomic_load_n(&halves[1], __ATOMIC_ACQUIRE) << 64 | low;
}

IOTIDE_INLINE struct state unpack(__uint128_t word)
{
    uint64_t low = (uint64_t)word, high = (uint64_t)(word >> 64);
    return (struct state){low >> SPARE_BITS, high >> SPARE_BITS,
                          (uint8_t)low | (unsigned)(uint8_t)high << SPARE_BITS};
}

IOTIDE_INLINE bool swap(struct iotide_watch *watch, __uint128_t old, struct state state)
{
    uint64_t low = state.stamp << SPARE_BITS | (uint8_t)state.in_flight;
    uint64_t high = state.busy << SPARE_BITS | (uint8_t)(state.in_flight >> SPARE_BITS);
    return __sync_bool_compare_and_swap(&watch->busy, old, (__uint128_t)high << 64 | low);
}

static void add_to_timeline(struct iotide_watch *watch, uint64_t start, uint64_t end)
{
    uint64_t epoch = watch->epoch;
    if (end <= epoch)
        return;
    end -= epoch;
    for (uint64_t at = start > epoch ? start - epoch : 0; at < end;) {
        uint64_t beyond = (at >> watch->first_shift) / IOTIDE_BUSY_BINS;
        unsigned level = beyond ? 64 - (unsigned)__builtin_clzll(beyond) : 0;
        if (level >= IOTIDE_WATCH_LEVELS)
            return;
        unsigned shift = watch->first_shift + level;
        uint64_t number = at >> shift, until = (number + 1) << shift;
        until = until < end ? until : end;
        atomic_fetch_add_explicit(&watch->bins[(size_t)level * HALF + number], until - at,
                                  memory_order_relaxed);
        at = until;
    }
}

/* Tries to move the word on from `old` to `*now`, which becomes the time that it then has. */
IOTIDE_INLINE bool advance(struct iotide_watch *watch, __uint128_t old, uint64_t *now, int change)
{
    struct state state = unpack(old);
    int64_t ahead = (int64_t)((*now - state.stamp) << SPARE_BITS) >> SPARE_BITS;
    uint64_t stamp = ahead < 0 ? *now - (uint64_t)ahead : *now;
    uint64_t busy = ahead > 0 && state.in_flight ? (uint64_t)ahead : 0;
    unsigned in_flight = change < 0 && !state.in_flight ? 0 : state.in_flight + (unsigned)change;
    if (!swap(watch, old, (struct state){stamp, state.busy + busy, in_flight}))
        return false;
    *now = stamp;
    if (iotide_unlikely(watch->first_shift) && busy)
        add_to_timeline(watch, stamp - busy, stamp);
    return true;
}

uint64_t iotide_watch_settle(struct iotide_watch *watch, uint64_t now)
{
    __uint128_t old;
    uint64_t stamp;
    do {
        old = glimpse(watch);
        stamp = now;
    } while (!advance(watch, old, &stamp, 0));
    struct state state = unpack(old);
    uint64_t since = state.in_flight ? stamp - state.stamp : 0;
    return (state.busy + since) << SPARE_BITS >> SPARE_BITS;
}

bool iotide_watch_renew(struct iotide_watch *watch, uint64_t now)
{
    /* Whoever saw the old life and has not yet entered fails its swap, and looks again. */
    __uint128_t old = glimpse(watch);
    if (unpack(old).in_flight || !swap(watch, old, (struct state){now, unpack(old).busy + 1, 0}))
        return false;
    watch->life++;
    return true;
}

void iotide_watch_forget(struct iotide_watch *watch, unsigned count)
{
    __uint128_t old;
    struct state state;
    do {
        old = glimpse(watch);
        state = unpack(old);
        state.in_flight -= count < state.in_flight ? count : state.in_flight;
    } while (!swap(watch, old, state));
}

void iotide_watch_forget_all(struct iotide_watch *watch)
{
    iotide_watch_forget(watch, MOST_IN_FLIGHT);
    for (size_t i = 0; i < IOTIDE_WATCH_CELLS; i++)
        if (watch->cells[i].serial & 1)
            watch->cells[i].serial++;
}

static __attribute__((noinline)) bool passes_filter(struct iotide_board_link *link, unsigned index,
                                                    iotide_ref file)
{
    const struct iotide_watch *watch = &link->board->watches[index];
    _Atomic uint64_t *verdict = &link->verdicts[index][file * 0x9e3779b1u >> 26];
    _Static_assert(IOTIDE_WATCH_VERDICTS == 1 << (32 - 26), "the hash covers the verdicts");
    uint64_t key = (uint64_t)watch->life << 32 | file;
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
        __uint128_t old = glimpse(watch);
        if (!(link->board->active >> index & 1) || unpack(old).in_flight == MOST_IN_FLIGHT ||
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
    while (!advance(watch, glimpse(watch), &now, -1))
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
        struct iotide_watch_cell *cell = &watch->cells[at % IOTIDE_WATCH_CELLS];
        *serial = atomic_load_explicit(&cell->serial, memory_order_relaxed);
        if (!(*serial & 1) && atomic_compare_exchange_strong(&cell->serial, serial, *serial + 1))
            return cell;
    }
    return NULL;
}

IOTIDE_INLINE enum iotide_backend backend_of(enum iotide_layer layer)
{
    return layer == IOTIDE_LAYER_GDS           ? IOTIDE_BACKEND_GDS
           : layer == IOTIDE_LAYER_MMAP        ? IOTIDE_BACKEND_MMAP
           : layer == IOTIDE_LAYER_REMOTE_HTTP ? IOTIDE_BACKEND_REMOTE_HTTP
           : layer == IOTIDE_LAYER_REMOTE_HDFS ? IOTIDE_BACKEND_REMOTE_HDFS
                                               : IOTIDE_BACKEND_POSIX;
}

/* A later life of the watch has a later epoch, so nothing strays into it. */
IOTIDE_INLINE void add(struct iotide_watch *watch, const struct iotide_watched *operation,
                       uint64_t start, uint64_t end)
{
    uint64_t serial;
    struct iotide_watch_cell *cell = take_cell(watch, &serial);
    if (!cell)
        return;
    if (start >= watch->epoch) {
        struct iotide_watch_totals *totals = &cell->backends[backend_of(operation->layer)];
        totals->operations[operation->direction]++;
        totals->bytes[operation->direction] += operation->moved;
        totals->requested += operation->asked;
        totals->ticks += end - start;
        totals->errors += operation->failed;
    }
    atomic_store_explicit(&cell->serial, serial + 2, memory_order_release);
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
