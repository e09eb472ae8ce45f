/* rule.h: what a rule is, and what it has to work with.
 *
 * A rule is shown each file, and blames the share of its time that mending the fault would save.
 * At the end it says whether that amounts to a finding, and words it.
 */
#ifndef IOTIDE_ANALYSIS_ADVICE_RULE_H
#define IOTIDE_ANALYSIS_ADVICE_RULE_H

#include <math.h>

#include "analysis/advice/advice.h"
#include "analysis/advice/survey.h"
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
    bool failed;
};

/* What a rule holds against one layer's use of one file. */
struct iotide_charge {
    double shares[IOTIDE_ACTIVITY_COUNT]; /* of its time */
    double calls, bytes;                  /* at fault */
    double base;                          /* what the rule compares those with */
};

struct iotide_suspect {
    uint32_t object;
    enum iotide_layer layer;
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
    /* `worst` is NULL if no file was blamed. The finding comes with its time at stake, files and
     * ranks, which the rule may replace. It counts once it has evidence. */
    void (*conclude)(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding);
};

void iotide_blame(struct iotide_case *found, const struct iotide_surveyed_file *file,
                  const struct iotide_use *use, const struct iotide_charge *charge);

/* Text that lasts as long as the advice. */
IOTIDE_PRINTF(2, 3) const char *iotide_say(struct iotide_inquiry *inquiry, const char *format, ...);
/* "1 file", "1,200 files" */
const char *iotide_say_count(struct iotide_inquiry *inquiry, double count, const char *noun);
/* The file's name if only one was blamed, else "12 files". */
const char *iotide_say_files(const struct iotide_case *found);
/* "reads", "writes" or "reads and writes", as blamed. */
const char *iotide_say_directions(const struct iotide_case *found);

/* These round, and stop at what 64 bits hold. */
struct iotide_number iotide_rough_count(double count);
struct iotide_number iotide_rough_size(double bytes);
/* Two or three digits, as befits an estimate: "1.2 s", "34 %". */
struct iotide_number iotide_rough_duration(double seconds);
struct iotide_number iotide_rough_percent(double fraction);

#endif
