/* collector.h: the state that the parts of a collection share. They return -1 if memory ran out. */
#ifndef IOTIDE_COLLECT_JOURNAL_COLLECTOR_H
#define IOTIDE_COLLECT_JOURNAL_COLLECTOR_H

#include "collect/journal/collect.h"
#include "collect/journal/mounts.h"
#include "collect/journal/spool.h"
#include "collect/journal/view.h"
#include "schema/journal_regions.h"

/* A process of the tree; its index is also that of the job's process. */
struct iotide_member {
    const char *journal_name; /* NULL if only its parent knows of it */
    const char *program, *command, *host;
    struct iotide_identity identity;
    int64_t parent_pid, rank;
    int64_t given_rank, launch_size;
    int launcher;
    bool is_agent; /* of a launcher, and so of no rank */
    uint64_t start_ticks, end_ticks;
    enum iotide_ending ending;
    int ending_code;
    bool is_unrecorded; /* the program that it ran last */
    bool has_metadata, inherits_regions;
    uint64_t region_ticks; /* of the thread that was in regions the longest */
    struct iotide_journal_io outside_regions;
};

struct iotide_route_totals {
    uint64_t rings, completions, requests; /* of io_uring that was not followed */
    uint64_t left_mapped, unmeasured;
};

struct iotide_late_touch {
    iotide_ref file;
    bool is_written;
    uint64_t bytes;
};

struct iotide_collector {
    struct iotide_job *job;
    const struct iotide_collect_options *options;
    const struct iotide_recording *tree;
    int folder;
    bool is_same_boot;
    double ns_per_tick;
    struct iotide_anchor latest_anchor;
    struct iotide_mount_table mounts;
    struct iotide_names journal_names;
    IOTIDE_ARRAY(struct iotide_member) members;
    IOTIDE_ARRAY(struct iotide_child_exit_status) sightings;
    struct iotide_map laid_out; /* the files that have their LUSTRE row */
    struct iotide_row_writer *rows;
    struct iotide_trace_streams *streams;

    /* Totals over the journals. */
    uint64_t seen_bytes[2], lost, guests, damaged, sandboxed, blinded, inferred_streams;
    uint64_t unfollowed_streams;
    uint64_t mismatches, unclosed_regions, refused_metadata;
    const char *first_mismatch;
    bool has_folded_regions;
    struct iotide_route_totals routes;
    struct iotide_proc_io kernel;
    bool has_kernel, unknown_mpi;
};

/* What one journal adds up to, while it is being read. */
struct iotide_journal_reading {
    struct iotide_journal_view view;
    uint32_t process;
    uint64_t last_ticks; /* of any operation */
    uint64_t call_ticks; /* added over threads */
    uint64_t remote_bytes[2];
    IOTIDE_ARRAY(struct iotide_late_touch) late_touches; /* by file */
};

/* In whole nanoseconds, which is what lets a log store a trace's times compactly. */
static inline double iotide_ticks_as_seconds(uint64_t ticks, double ns_per_tick)
{
    return __builtin_rint((double)ticks * ns_per_tick) / 1e9;
}

static inline double iotide_seconds(const struct iotide_collector *collector, uint64_t ticks)
{
    return iotide_ticks_as_seconds(ticks, collector->ns_per_tick);
}

static inline uint64_t iotide_collector_now(const struct iotide_collector *collector)
{
    return iotide_ticks(collector->tree->from_counter) - collector->tree->origin.ticks;
}

/* members.c: lists the processes in the order in which they began, with how each ended. */
int iotide_collect_members(struct iotide_collector *collector);
/* ranks.c: settles their ranks, and the job's number of them if a launcher gave that. */
int iotide_collect_ranks(struct iotide_collector *collector);
/* files.c: a row for each file and layer. */
int iotide_collect_files(struct iotide_collector *collector,
                         struct iotide_journal_reading *reading);
/* layouts.c: after the files. */
int iotide_collect_layouts(struct iotide_collector *collector,
                           struct iotide_journal_reading *reading);
/* timelines.c */
int iotide_collect_timelines(struct iotide_collector *collector,
                             struct iotide_journal_reading *reading);
/* regions.c: a row for each region; and when all journals are read, those of the root. */
int iotide_collect_regions(struct iotide_collector *collector,
                           struct iotide_journal_reading *reading);
int iotide_finish_regions(struct iotide_collector *collector);
/* metadata.c: when all journals are read. */
int iotide_collect_metadata(struct iotide_collector *collector);
/* notes.c: what the user must know about the recording. */
int iotide_collect_notes(struct iotide_collector *collector);

#endif
