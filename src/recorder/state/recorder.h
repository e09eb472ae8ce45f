/* recorder.h: the state of a recorded process and of each of its threads.
 *
 * Nothing in the recorder locks, allocates from the heap or changes errno, so any of it may run in
 * a signal handler, under an allocator's lock, or in the child of a fork.
 */
#ifndef IOTIDE_RECORDER_STATE_RECORDER_H
#define IOTIDE_RECORDER_STATE_RECORDER_H

#include <stdio.h>

#include "recorder/sys/binding.h"
#include "spool/recording.h"

/* What a descriptor's `file` holds when it is not a reference. */
enum { IOTIDE_FILE_UNKNOWN = 0, IOTIDE_FILE_OTHER = 1 };

enum {
    IOTIDE_DESCRIPTOR_PAGE = 1024,
    IOTIDE_DESCRIPTOR_PAGES = 2048,
    IOTIDE_SHARED_POSITIONS = 1024,
    IOTIDE_THREAD_INDEXES = 64,
};

/* A cache line each, so that threads with neighbouring descriptors do not slow each other. */
struct iotide_descriptor {
    _Alignas(64) _Atomic iotide_ref file;
    _Atomic uint8_t flags;
    _Atomic uint16_t shared; /* one more than its index in `positions`, after a dup */
    _Atomic int64_t position;
    const char *read_pointer, *write_pointer; /* of its stream, if libc's transfers are not seen */
    uint64_t submitted_ends[2]; /* of the last asynchronous read and write, plus one; or 0 */
};

/* The offset of an open file that several descriptors refer to. */
struct iotide_shared_position {
    _Atomic int64_t position;
    _Atomic uint32_t users;
};

struct iotide_recorder {
    /* All that a common call reads, in one cache line. */
    struct iotide_journal *journal;
    uint64_t origin, ns_per_tick, layers;
    struct iotide_accumulator *_Atomic sole_accumulator; /* see accumulator_inline.h */
    _Atomic iotide_ref directory;
    _Atomic int highest_descriptor;
    uint32_t segment; /* of the block that is being recorded, or 0 */
    bool from_counter, tracing;
    bool monitored;     /* a monitor exists, or did */
    bool keeps_records; /* false while only totals are wanted */
    bool overlaps;      /* even one thread's operations may, so busy time takes the shared word */

    struct iotide_recording *recording;
    bool shares_journal;  /* counts in its parent's journal, having failed to make its own */
    bool directory_moves; /* libc changes the working directory unseen, so it is never cached */
    int64_t pid;
    uint64_t segment_start; /* when `segment` last changed */
    bool traces_scope;
    _Atomic uint64_t taken_thread_indexes;
    struct iotide_recording *trace_recording; /* whose folder traces spill to */
    _Atomic uint32_t refusals;
    _Atomic uint64_t devices[16]; /* which are Lustre, and which are not */
    char journal_name[80];
    _Alignas(64) _Atomic uint64_t busy;
    struct iotide_descriptor first_descriptors[IOTIDE_DESCRIPTOR_PAGE];
    struct iotide_descriptor *_Atomic descriptor_pages[IOTIDE_DESCRIPTOR_PAGES];
    struct iotide_shared_position positions[IOTIDE_SHARED_POSITIONS];
};

/* Where a thread stands in its regions. */
struct iotide_region_place {
    iotide_ref region;
    uint32_t folded_depth, inherited_depth;
    uint64_t left_at;
};

_Static_assert(offsetof(struct iotide_recorder, recording) <= 64, "that is one line");

struct iotide_thread {
    /* Both are NULL whenever a call has to take the slow way. */
    struct iotide_recorder *recorder;
    struct iotide_journal_slot *ready_slot;
    unsigned
        suppress_depth; /* while not 0, its reads and writes are parts of one that is counted */
    bool forking, starting, exiting;

    struct iotide_journal_slot *slot;
    /* A vfork child borrows this very structure, so its own state is kept apart. */
    struct iotide_recorder *vfork_recorder;
    struct iotide_journal_slot *vfork_slot;
    uint8_t vfork_checks; /* calls that must still ask which process they are in */
    struct iotide_region_place forked_in;
    bool began_regions_unseen; /* while the process was dormant, so their ends may yet come */
    bool in_libaio;
    unsigned printing_to_descriptor; /* plus one, during dprintf() */
    int64_t buffered_bytes;          /* that libc has read into streams' buffers */
};

extern __thread struct iotide_thread iotide_thread __attribute__((tls_model("initial-exec")));
extern struct iotide_recorder iotide_process_recorder __attribute__((visibility("hidden")));
/* Rises in the child of each fork: a call that began before belongs to the parent. */
extern uint32_t iotide_generation __attribute__((visibility("hidden")));

/* True while the process is dormant, or has stopped counting. Never in a spare copy. */
extern bool iotide_is_passthrough;

/* True if another instance of this library, iotide_primary, was loaded first and does the
 * counting (see api/instances.h). Both are set once, at start-up; no instance is ever unloaded. */
extern bool iotide_is_secondary;
extern const struct link_map *iotide_primary;

/* The recording that this process is a member of, or NULL. */
extern struct iotide_recording *iotide_own_recording;

enum iotide_lifecycle_stage {
    IOTIDE_NOT_STARTED,
    IOTIDE_STARTING,
    IOTIDE_COUNTING,
    IOTIDE_PASSTHROUGH
};

struct iotide_lifecycle {
    _Atomic enum iotide_lifecycle_stage stage;
    int64_t pid; /* differs from the caller's in a child that has no state of its own yet */
    atomic_bool finished;
};

extern struct iotide_lifecycle iotide_lifecycle;

/* Each includes those before it, and lasts for the rest of the process's life. */
enum iotide_activation_level {
    IOTIDE_ACTIVE_TOTALS = 1, /* slots' totals, but nothing for each file */
    IOTIDE_ACTIVE_RECORDS,    /* all that a log has, for iotide_snapshot_take() */
};

/* The most that was asked of a process that is not recorded anyway; 0 if nothing was. */
extern _Atomic enum iotide_activation_level iotide_activation_level;

struct iotide_recorder *iotide_recorder_lazy_start(void);

/* The recorder of the calling process, started if need be; NULL if it is not recorded. */
IOTIDE_INLINE struct iotide_recorder *iotide_recorder(void)
{
    struct iotide_recorder *recorder = iotide_thread.recorder;
    return iotide_likely(recorder) ? recorder : iotide_recorder_lazy_start();
}

IOTIDE_INLINE void *iotide_at(const struct iotide_recorder *recorder, iotide_ref ref)
{
    return (char *)recorder->journal + ref;
}

/* The slot that this thread uses for a call nested in `slot`'s, or NULL. Not for a vfork child. */
IOTIDE_INLINE struct iotide_journal_slot *iotide_slot_inner(const struct iotide_journal_slot *slot)
{
    return slot->inner ? iotide_at(&iotide_process_recorder, slot->inner) : NULL;
}

IOTIDE_INLINE uint64_t iotide_now(const struct iotide_recorder *recorder)
{
    return iotide_ticks(recorder->from_counter) - recorder->origin;
}

/* Weak, like every name that glibc 2.28 or musl lacks: the library must load there too. */
extern char __libc_single_threaded __attribute__((weak));

IOTIDE_INLINE bool iotide_is_single_threaded(void)
{
    if (iotide_likely(&__libc_single_threaded))
        return __libc_single_threaded;
#if defined(__x86_64__)
    /* Before 2.32 glibc's own locks ask this field of the thread's header. */
    int has_other_threads;
    __asm__ volatile("movl %%fs:0x18, %0" : "=r"(has_other_threads));
    return !has_other_threads;
#else
    return false;
#endif
}

#endif
