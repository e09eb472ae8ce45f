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
#include "analysis/advice/survey.h"
#include "analysis/regions.h"
#include "base/error.h"
#include "base/units.h"

/* One job under examination. When memory runs out `failed` is set, and is checked at the end. */
struct iotide_inquiry {
    const struct iotide_job *job;
    const struct iotide_advice_options *options;
    struct iotide_advice *advice;
    struct iotide_survey survey;
    struct iotide_lanes lanes;
    struct iotide_load spent; /* seconds in the outermost calls */
    struct iotide_balance balance;
    struct iotide_region_tree regions; /* made when first needed */
    bool failed;
};

/* What a rule holds against one layer's use of one file. */
struct iotide_charge {
    double shares[IOTIDE_ACTIVITY_COUNT]; /* of its time */
    double calls, bytes;                  /* at fault */
    double base;                          /* what the rule compares those with */
    unsigned activities;                  /* a bit for each that is blamed */
};

static inline void iotide_charge_share(struct iotide_charge *charge, size_t activity, double share)
{
    charge->shares[activity] = share > 0 ? iotide_min(share, 1) : 0;
    charge->activities |= 1U << activity;
}

struct iotide_suspect {
    uint32_t object;
    enum iotide_layer layer;
    uint32_t row; /* the first of those blamed */
    double seconds;
    struct iotide_charge charge;
};

/* One rule's charges, added up. */
struct iotide_case {
    const char *name, *title;
    const struct iotide_rule *rule;
    struct iotide_inquiry *inquiry;
    struct iotide_load load;
    double seconds; /* in calls, added over lanes */
    double calls, bytes, base;
    unsigned activities; /* a bit for each that was blamed */
    int64_t file_count;
    uint32_t last_object;
    size_t suspect_count;
    struct iotide_suspect suspects[IOTIDE_MOST_CULPRITS]; /* the worst first */
    const char *blind;                                    /* why some files could not be judged */
};

struct iotide_rule {
    /* NULL for a rule that looks only at the job as a whole. */
    void (*examine)(struct iotide_case *found, const struct iotide_surveyed_file *file);
    /* Called if a file was blamed, or with no `worst` if there is no `examine`. The finding comes
     * with its time at stake and ranks, which the rule may replace. It counts if given evidence. */
    void (*conclude)(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding);
};

/* Does nothing if the charge has no activities. */
void iotide_blame(struct iotide_case *found, const struct iotide_surveyed_file *file,
                  const struct iotide_use *use, const struct iotide_charge *charge);

/* Writing, if that was blamed in the worst file. */
static inline size_t iotide_worst_direction(const struct iotide_case *found)
{
    return found->suspects[0].charge.activities >> IOTIDE_WRITING & 1 ? IOTIDE_WRITING
                                                                      : IOTIDE_READING;
}

/* For a rule that sets its own time at stake: names the files in which a rank moved data. */
void iotide_blame_rank(struct iotide_case *found, int64_t rank, size_t direction);

/* Text that lasts as long as the advice. */
IOTIDE_PRINTF(2, 3)
const char *iotide_words(struct iotide_inquiry *inquiry, const char *format, ...);
/* "1 file", "1,200 files" */
const char *iotide_count_str(struct iotide_inquiry *inquiry, double count, const char *noun);
/* The file's name if only one was blamed, else "12 files". */
const char *iotide_files_words(const struct iotide_case *found);
/* "reads", "writes" or "reads and writes", as blamed. */
const char *iotide_directions_words(const struct iotide_case *found);

/* For a line of shell: the file's folder, or FOLDER if that would need quoting. */
const char *iotide_folder_words(struct iotide_inquiry *inquiry,
                                const struct iotide_surveyed_file *file);

/* These round, and stop at what 64 bits hold. */
struct iotide_number iotide_rough_count(double count);
struct iotide_number iotide_rough_size(double bytes);

#endif
