/* monitor_shm.h: the memory in which monitors' totals are kept. Each monitor owns one accumulator.
 *
 * A struct iotide_monitor_shm is private memory, or System V shared memory for monitors that
 * include children. A shared segment is marked for removal when it is created, so it needs no
 * descriptor and goes with its last process. It is never unmapped, and an accumulator is reused
 * only when it has no operation in flight.
 *
 * count/accumulator.h writes the totals; api/monitor/ creates the memory and reads them.
 */
#ifndef IOTIDE_RECORDER_STATE_MONITOR_SHM_H
#define IOTIDE_RECORDER_STATE_MONITOR_SHM_H

#include "iotide/monitor.h"
#include "recorder/state/recorder.h"

#define IOTIDE_MONITORS_VARIABLE "IOTIDE_MONITORS"

enum {
    IOTIDE_SHM_ACCUMULATORS = 16,
    IOTIDE_SHM_MEMBERS = 1024,
    IOTIDE_SHARED_CELLS = 16,
    IOTIDE_ACCUMULATOR_CELLS = IOTIDE_THREAD_INDEXES + IOTIDE_SHARED_CELLS,
    IOTIDE_BUSY_LEVELS = 32,
    IOTIDE_FILTER_CACHE_SIZE = 64,
    IOTIDE_PATTERNS_SIZE = 8192,
    IOTIDE_SHM_NAMES_SIZE = 512,
};

/* The totals of one backend. The arrays are indexed by direction. */
struct iotide_cell_totals {
    uint64_t operations[2], bytes[2], requested, ticks, errors;
};

/* A seqlock around totals. A writer uses the cell of its thread index, or takes a free shared cell
 * by compare-and-swap, so it never waits. It makes `serial` odd, issues a release fence, writes,
 * and makes `serial` even with a release store. A reader copies the cell, issues an acquire fence,
 * and retries if `serial` was odd or has changed. */
struct iotide_cell {
    _Alignas(128) _Atomic uint64_t serial; /* odd while a writer is in the cell */
    uint64_t busy;
    struct iotide_cell_totals backends[IOTIDE_BACKEND_COUNT];
    _Atomic uint64_t given_up_at; /* the serial of a writer that readers no longer wait for */
};

/* One monitor's totals. Times are ticks of the clock that its iotide_monitor_shm names. */
struct iotide_accumulator {
    _Alignas(128) _Atomic uint64_t word;  /* see count/accumulator_busy.h */
    _Atomic uint64_t busy;                /* busy ticks that are credited to no cell */
    _Alignas(128) _Atomic uint64_t epoch; /* operations that began before this do not count */
    _Atomic uint32_t incarnation;         /* rises with each monitor that owns it */
    /* Atomic, since a call that saw the previous monitor may read these while the next one sets
     * them. */
    _Atomic uint32_t first_shift; /* of the timeline; 0 for none */
    atomic_bool filters, from_counter;
    uint64_t bit; /* if private: its bit in `entered_monitors`, and its link's filter cache */
    _Atomic uint64_t *filter_cache;
    struct iotide_cell cells[IOTIDE_ACCUMULATOR_CELLS];
    char include[IOTIDE_PATTERNS_SIZE], exclude[IOTIDE_PATTERNS_SIZE]; /* NUL-separated globs */
    /* Busy ticks since the epoch. After the first IOTIDE_BUSY_BINS, each level has half that many,
     * twice as wide as the last, so that nothing ever has to be moved. */
    _Atomic uint64_t bins[(IOTIDE_BUSY_LEVELS + 1) * IOTIDE_BUSY_BINS / 2];
};

/* A process's operations in flight, which the other processes subtract if it is killed. */
struct iotide_shm_member {
    _Alignas(64) _Atomic uint64_t pid; /* 0 if this entry is free */
    uint64_t pid_namespace, start_jiffies;
    _Atomic uint16_t in_flight[IOTIDE_SHM_ACCUMULATORS];
};

struct iotide_monitor_shm {
    uint64_t token; /* tells this segment from a later one with the same id */
    uint32_t version;
    bool from_counter;
    uint64_t ns_per_tick;                  /* as in struct iotide_recording */
    _Atomic uint32_t active, member_count; /* a bit an accumulator; members ever used */
    struct iotide_accumulator accumulators[IOTIDE_SHM_ACCUMULATORS];
    struct iotide_shm_member members[IOTIDE_SHM_MEMBERS];
};

/* One process's attachment to an iotide_monitor_shm. Links form an append-only list: one thread at
 * a time appends with a sequentially consistent store, and readers take no lock. */
struct iotide_shm_link {
    struct iotide_monitor_shm *shm;
    struct iotide_shm_link *_Atomic next;
    struct iotide_shm_member *member; /* NULL if the memory is private */
    unsigned first_bit; /* in a call's `entered_monitors`; 64 or more if there is no room */
    int shm_id;         /* -1 if the memory is private */
    bool is_own;        /* not an ancestor's */
    /* A direct-mapped cache of the filters' results, with relaxed ordering. An entry is the
     * accumulator's incarnation << 32 | file | 1 if the file passed. */
    _Atomic uint64_t filter_cache[IOTIDE_SHM_ACCUMULATORS][IOTIDE_FILTER_CACHE_SIZE];
};

extern struct iotide_shm_link *_Atomic iotide_shm_links;

/* The value of IOTIDE_MONITORS_VARIABLE for a new program; empty if no monitor includes children.
 */
void iotide_shm_names(char text[IOTIDE_SHM_NAMES_SIZE]);
/* True if a monitor's filter mentions the path, which must then not be counted under its system
 * directory. */
bool iotide_monitors_mention(const char *path);

#endif
