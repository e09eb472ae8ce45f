/* merger.h: what the parts of merging share. */
#ifndef IOTIDE_MODEL_MERGER_H
#define IOTIDE_MODEL_MERGER_H

#include "model/merge.h"

struct iotide_span {
    size_t first, end;
};

/* Where one input went. Its times and ranks are as they came until the merger finishes. */
struct iotide_merged_part {
    struct iotide_span processes, timelines, loop_blocks, rows[IOTIDE_LAYER_COUNT];
    int64_t start_unix_ns, rank_count;
    double wall_s, shift_s;
    uint32_t *objects;      /* the new index of each; IOTIDE_NONE if it is filtered out */
    uint32_t *regions;      /* the new index of each */
    struct iotide_job *job; /* these three outlive the copying only for a trace */
    bool is_borrowed;       /* the job is still the caller's */
};

struct iotide_merger {
    struct iotide_job *job;
    struct iotide_filter filter;
    IOTIDE_ARRAY(struct iotide_merged_part) parts;
    struct iotide_map seen; /* mounts, metadata and notes, by a hash of their text */
    struct iotide_map part_by_rank;
    IOTIDE_ARRAY(uint64_t)
    metadata_ranks; /* for each item, the lowest rank of a part that has it */
    bool keep_ranks, are_separate_jobs;
    size_t parts_with_folded_rows, parts_with_trace, parts_with_timelines;
};

/* These return -1 if memory ran out. */
int iotide_merge_rows(struct iotide_merger *merger, struct iotide_merged_part *part,
                      enum iotide_layer layer);
int iotide_merge_regions(struct iotide_merger *merger, struct iotide_merged_part *part);
/* Moves the part's timestamps, and the ranks that its cells name. */
int iotide_shift_rows(struct iotide_table *table, struct iotide_span rows, double shift_s,
                      int64_t rank_offset);
/* Moves the parts into the merged job's trace. */
int iotide_merge_traces(struct iotide_merger *merger);
void iotide_merged_parts_free(struct iotide_merged_part *parts, size_t count);

#endif
