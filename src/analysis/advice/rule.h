/* rule.h: what a rule is, and what it has to work with.
 *
 * A rule is shown each file, and blames the share of its time that mending the fault would save.
 * At the end it says whether that amounts to a finding, and words it.
 */
#ifndef IOTIDE_ANALYSIS_ADVICE_RULE_H
#define IOTIDE_ANALYSIS_ADVICE_RULE_H

#include <math.h>

#include "analysis/advice/advice.h"
#include "analysis/advice/balance.h"
#include "base/error.h"
#include "base/extremes.h"
#include "base/units.h"
#include "model/file_stats.h"
#include "model/region_tree.h"

/* One job under examination. When memory runs out `failed` is set, and is checked at the end. */
struct iotide_advice_context {
    const struct iotide_job *job;
    const struct iotide_advice_options *options;
    struct iotide_advice *advice;
    const struct iotide_rollup *rollup;
    const struct iotide_process_set *processes;
    struct iotide_balance balance;
    struct iotide_region_tree regions; /* made when first needed */
    bool failed;
};

/* What a rule holds against one layer's use of one file. */
struct iotide_cost {
    double shares[IOTIDE_ACTIVITY_COUNT]; /* of its time */
    double calls, bytes;                  /* at fault */
    double base;                          /* what the rule compares those with */
    unsigned activities;                  /* a bit for each that is blamed */
};

static inline void iotide_cost_share(struct iotide_cost *cost, size_t activity, double share)
{
    cost->shares[activity] = share > 0 ? iotide_min(share, 1) : 0;
    cost->activities |= 1U << activity;
}

struct iotide_top_file {
    uint32_t object;
    enum iotide_layer layer;
    uint32_t row; /* the first of those blamed */
    double seconds;
    struct iotide_cost cost;
};

/* One rule's charges, added up. */
struct iotide_rule_state {
    const char *name, *title;
    const struct iotide_rule *rule;
    struct iotide_advice_context *context;
    struct iotide_per_process per_process;
    double seconds; /* in calls, added over lanes */
    double calls, bytes, base;
    unsigned activities; /* a bit for each that was blamed */
    int64_t file_count;
    uint32_t last_object;
    size_t top_file_count;
    struct iotide_top_file top_files[IOTIDE_MOST_PLACES]; /* the worst first */
    const char *blind_spot;                               /* why some files could not be judged */
};

struct iotide_rule {
    /* NULL for a rule that looks only at the job as a whole. */
    void (*examine)(struct iotide_rule_state *state, const struct iotide_file_stats *file);
    /* Called if a file was blamed, or with no `worst` if there is no `examine`. The finding comes
     * with its time at stake and ranks, which the rule may replace. It counts if given evidence. */
    void (*conclude)(struct iotide_rule_state *state, const struct iotide_file_stats *worst,
                     struct iotide_finding *finding);
};

/* True for the scratch files of an MPI library, which the user cannot change. */
bool iotide_belongs_to_mpi(const struct iotide_advice_context *context, const char *name);

static inline bool iotide_is_plain_file(const struct iotide_file_stats *file)
{
    return file->object->kind == IOTIDE_OBJECT_FILE;
}

/* Does nothing if the charge has no activities. */
void iotide_attribute(struct iotide_rule_state *state, const struct iotide_file_stats *file,
                      const struct iotide_file_layer_stats *stats, const struct iotide_cost *cost);

/* Writing, if that was blamed in the worst file. */
static inline size_t iotide_worst_direction(const struct iotide_rule_state *state)
{
    return state->top_files[0].cost.activities >> IOTIDE_WRITING & 1 ? IOTIDE_WRITING
                                                                     : IOTIDE_READING;
}

/* For a rule that sets its own time at stake: names the files in which a rank moved data. */
void iotide_attribute_to_rank(struct iotide_rule_state *state, int64_t rank, size_t direction);

/* Text that lasts as long as the advice. */
IOTIDE_PRINTF(2, 3)
const char *iotide_advice_printf(struct iotide_advice_context *context, const char *format, ...);
/* "1 file", "1,200 files" */
const char *iotide_count_str(struct iotide_advice_context *context, double count, const char *noun);
/* The file's name if only one was blamed, else "12 files". */
const char *iotide_files_str(const struct iotide_rule_state *state);
/* "reads", "writes" or "reads and writes", as blamed. */
const char *iotide_directions_str(const struct iotide_rule_state *state);

/* For a line of shell: the file's folder, or FOLDER if that would need quoting. */
const char *iotide_directory_str(struct iotide_advice_context *context,
                                 const struct iotide_file_stats *file);

/* These round, and stop at what 64 bits hold. */
struct iotide_number iotide_rough_count(double count);
struct iotide_number iotide_rough_size(double bytes);

#endif
