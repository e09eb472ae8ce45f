/* board.h: where monitors' totals are kept. A monitor owns one watch of a board.
 *
 * A board is private memory, or System V shared memory for monitors that include children. That is
 * marked for removal as it is made, so it needs no descriptor and goes with its last process.
 * Boards are never freed, and a watch is reused only when it has no operation in flight.
 */
#ifndef IOTIDE_RECORDER_MONITOR_BOARD_H
#define IOTIDE_RECORDER_MONITOR_BOARD_H

#include "iotide/monitor.h"
#include "recorder/recorder.h"

#define IOTIDE_BOARDS_VARIABLE "IOTIDE_MONITORS"

enum {
    IOTIDE_BOARD_WATCHES = 16,
    IOTIDE_BOARD_MEMBERS = 1024,
    IOTIDE_SHARED_CELLS = 16,
    IOTIDE_WATCH_CELLS = IOTIDE_LANES + IOTIDE_SHARED_CELLS,
    IOTIDE_WATCH_LEVELS = 32,
    IOTIDE_WATCH_VERDICTS = 64,
    IOTIDE_PATTERNS_SIZE = 8192,
    IOTIDE_BOARDS_TEXT_SIZE = 512,
};

/* Of one backend. The arrays are by direction. */
struct iotide_watch_totals {
    uint64_t operations[2], bytes[2], requested, ticks, errors;
};

/* A writer has its lane's cell, or takes whichever shared one is free, so it never waits. A reader
 * tries until it saw no writer.
 */
struct iotide_watch_cell {
    _Alignas(128) _Atomic uint64_t serial; /* odd while it is taken */
    uint64_t busy;
    struct iotide_watch_totals backends[IOTIDE_BACKEND_COUNT];
    _Atomic uint64_t given_up_at; /* the serial of a writer that readers no longer wait for */
};

/* Times are ticks of the board's clock. */
struct iotide_watch {
    _Alignas(128) _Atomic uint64_t word;  /* see busy_word.h */
    _Atomic uint64_t busy;                /* credited by those who have no lane */
    _Alignas(128) _Atomic uint64_t epoch; /* what began earlier does not count */
    _Atomic uint32_t life;                /* rises with each monitor that owns it */
    /* A call that saw the monitor before may read these while the next one sets them. */
    _Atomic uint32_t first_shift; /* of the timeline; 0 for none */
    atomic_bool filters, from_counter;
    uint64_t bit; /* these two are its link's, if it is private */
    _Atomic uint64_t *verdicts;
    struct iotide_watch_cell cells[IOTIDE_WATCH_CELLS];
    char include[IOTIDE_PATTERNS_SIZE], exclude[IOTIDE_PATTERNS_SIZE]; /* as a setting's lists */
    /* Busy ticks since the epoch. After the first IOTIDE_BUSY_BINS, each level has half that many,
     * twice as wide as the last, so that nothing ever has to be moved. */
    _Atomic uint64_t bins[(IOTIDE_WATCH_LEVELS + 1) * IOTIDE_BUSY_BINS / 2];
};

/* What a process has in flight, for the others to take back should it be killed. */
struct iotide_board_member {
    _Alignas(64) _Atomic uint64_t pid; /* 0 if the place is free */
    uint64_t pid_namespace, start_jiffies;
    _Atomic uint16_t in_flight[IOTIDE_BOARD_WATCHES];
};

struct iotide_board {
    uint64_t token; /* tells it from a later segment with its id */
    uint32_t version;
    bool from_counter;
    uint64_t ns_per_tick;                  /* as in a tree */
    _Atomic uint32_t active, member_count; /* a bit a watch; the places ever used */
    struct iotide_watch watches[IOTIDE_BOARD_WATCHES];
    struct iotide_board_member members[IOTIDE_BOARD_MEMBERS];
};

/* One process's hold on a board. */
struct iotide_board_link {
    struct iotide_board *board;
    struct iotide_board_link *_Atomic next;
    struct iotide_board_member *member; /* NULL on a private board */
    unsigned first_bit;                 /* in a call's `watching`; 64 or more if there is no room */
    int segment;                        /* -1 for a private board */
    bool is_own;                        /* not an ancestor's */
    /* What the filters said lately: a watch's life << 32 | file | 1 if it passed. */
    _Atomic uint64_t verdicts[IOTIDE_BOARD_WATCHES][IOTIDE_WATCH_VERDICTS];
};

extern struct iotide_board_link *_Atomic iotide_boards;

/* Returns NULL with errno set on failure. One thread at a time may add. */
struct iotide_board_link *iotide_board_add(bool is_shared);
/* Joins those of the variable's boards that are still there. */
void iotide_boards_join(const char *text);
/* The variable's value for a new program; empty if no monitor includes children. */
void iotide_boards_name(char text[IOTIDE_BOARDS_TEXT_SIZE]);
/* After any change to which watches are active. */
void iotide_boards_choose_sole(void);
void iotide_boards_after_fork(void);
/* Ends the operations that dead members of the board had in flight. */
void iotide_board_bury_dead(struct iotide_board *board);

#endif
