/* monitor_shm.h: where monitors' totals are kept. A monitor owns one watch of a board.
 *
 * A board is private memory, or System V shared memory for monitors that include children. That is
 * marked for removal as it is made, so it needs no descriptor and goes with its last process.
 * Boards are never freed, and a watch is reused only when it has no operation in flight.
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

/* Of one backend. The arrays are by direction. */
struct iotide_cell_totals {
    uint64_t operations[2], bytes[2], requested, ticks, errors;
};

/* A writer has its lane's cell, or takes whichever shared one is free, so it never waits. A reader
 * tries until it saw no writer.
 */
struct iotide_cell {
    _Alignas(128) _Atomic uint64_t serial; /* odd while it is taken */
    uint64_t busy;
    struct iotide_cell_totals backends[IOTIDE_BACKEND_COUNT];
    _Atomic uint64_t given_up_at; /* the serial of a writer that readers no longer wait for */
};

/* Times are ticks of the board's clock. */
struct iotide_accumulator {
    _Alignas(128) _Atomic uint64_t word;  /* see accumulator_busy.h */
    _Atomic uint64_t busy;                /* credited by those who have no lane */
    _Alignas(128) _Atomic uint64_t epoch; /* what began earlier does not count */
    _Atomic uint32_t incarnation;         /* rises with each monitor that owns it */
    /* A call that saw the monitor before may read these while the next one sets them. */
    _Atomic uint32_t first_shift; /* of the timeline; 0 for none */
    atomic_bool filters, from_counter;
    uint64_t bit; /* these two are its link's, if it is private */
    _Atomic uint64_t *filter_cache;
    struct iotide_cell cells[IOTIDE_ACCUMULATOR_CELLS];
    char include[IOTIDE_PATTERNS_SIZE], exclude[IOTIDE_PATTERNS_SIZE]; /* as a setting's lists */
    /* Busy ticks since the epoch. After the first IOTIDE_BUSY_BINS, each level has half that many,
     * twice as wide as the last, so that nothing ever has to be moved. */
    _Atomic uint64_t bins[(IOTIDE_BUSY_LEVELS + 1) * IOTIDE_BUSY_BINS / 2];
};

/* What a process has in flight, for the others to take back should it be killed. */
struct iotide_shm_member {
    _Alignas(64) _Atomic uint64_t pid; /* 0 if the place is free */
    uint64_t pid_namespace, start_jiffies;
    _Atomic uint16_t in_flight[IOTIDE_SHM_ACCUMULATORS];
};

struct iotide_monitor_shm {
    uint64_t token; /* tells it from a later segment with its id */
    uint32_t version;
    bool from_counter;
    uint64_t ns_per_tick;                  /* as in a tree */
    _Atomic uint32_t active, member_count; /* a bit a watch; the places ever used */
    struct iotide_accumulator accumulators[IOTIDE_SHM_ACCUMULATORS];
    struct iotide_shm_member members[IOTIDE_SHM_MEMBERS];
};

/* One process's hold on a board. */
struct iotide_shm_link {
    struct iotide_monitor_shm *shm;
    struct iotide_shm_link *_Atomic next;
    struct iotide_shm_member *member; /* NULL on a private board */
    unsigned first_bit; /* in a call's `entered_monitors`; 64 or more if there is no room */
    int shm_id;         /* -1 for a private board */
    bool is_own;        /* not an ancestor's */
    /* What the filters said lately: a watch's life << 32 | file | 1 if it passed. */
    _Atomic uint64_t filter_cache[IOTIDE_SHM_ACCUMULATORS][IOTIDE_FILTER_CACHE_SIZE];
};

extern struct iotide_shm_link *_Atomic iotide_shm_links;

/* The variable's value for a new program; empty if no monitor includes children. */
void iotide_shm_names(char text[IOTIDE_SHM_NAMES_SIZE]);
/* True if a filter mentions the path, which then needs a name of its own. */
bool iotide_monitors_mention(const char *path);

#endif
