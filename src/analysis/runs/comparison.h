/* comparison.h: groups a run set's jobs by metadata, and compares each region with a baseline. */
#ifndef IOTIDE_ANALYSIS_RUNS_COMPARISON_H
#define IOTIDE_ANALYSIS_RUNS_COMPARISON_H

#include "analysis/runs/run_set.h"

struct iotide_group {
    const char *label;
    size_t successes;
    int64_t ranks; /* IOTIDE_UNKNOWN unless all of its jobs have the same number */
};

/* Means over a group's successful jobs that have the region. What is not known is NAN. */
struct iotide_compared {
    uint32_t region, group;
    size_t jobs;
    double metrics[IOTIDE_COST_COUNT];
    double changes[IOTIDE_COST_COUNT]; /* against the baseline: 0.25 is a quarter more */
    double speedup, efficiency;        /* efficiency is that of strong scaling */
};

struct iotide_comparison {
    const struct iotide_regions *tree;
    const char *key; /* what the groups differ in */
    size_t baseline;
    bool scales; /* groups differ in their number of ranks */
    IOTIDE_ARRAY(struct iotide_group) groups;
    IOTIDE_ARRAY(struct iotide_compared) rows; /* depth first, then by group; the job comes first */
};

/* Groups by `keys`. With none, it uses query if any job has one, and program and ranks if they
 * vary. `baseline` is a group's label, or NULL for the first group with a success. Also fills in
 * and sorts the set's run. Free the comparison, whatever is returned. */
int iotide_compare(struct iotide_run_set *set, const char *const *keys, size_t key_count,
                   const char *baseline, struct iotide_comparison *comparison,
                   struct iotide_error *error);
void iotide_comparison_free(struct iotide_comparison *comparison);

#endif
