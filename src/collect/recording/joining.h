/* joining.h: makes one log of a job's trees, in two steps, neither of which waits for a rank.
 *
 * A tree that ends leaves its log in a stage in the node's spool. The last on the node merges the
 * stage into a part, which it publishes beside the log. Whoever finds all the parts there merges
 * those. A log that had to be written without some keeps its parts, and is written again later.
 */
#ifndef IOTIDE_COLLECT_RECORDING_JOINING_H
#define IOTIDE_COLLECT_RECORDING_JOINING_H

#include "model/job.h"
#include "spool/recording.h"

struct iotide_joining {
    const struct iotide_settings *settings;
    const char
        *folder;  /* if not NULL, it takes the place of the one that the parts were meant for */
    bool replace; /* --force */
    bool insist;  /* write the log though parts are missing */
    bool only_if_worth; /* by MIN_BYTES */
    /* If this process wrote the log: its job, which the caller frees, and its path. */
    struct iotide_job *whole;
    char log[IOTIDE_PATH_SIZE];
};

/* stage.c: on success the tree may be removed. `shared` is its header, as opposed to a copy. A
 * leading tree's log_path must be one that it may write. */
int iotide_hand_over(struct iotide_joining *joining, const struct iotide_recording *tree,
                     struct iotide_recording *shared, const struct iotide_job *job,
                     struct iotide_error *error);
/* Publishes a stage for which no tree is left to do so. */
int iotide_publish_stage(struct iotide_joining *joining, const char *path,
                         struct iotide_error *error);
int iotide_save_rank_snapshot(const struct iotide_recording *tree, const struct iotide_job *job,
                              struct iotide_error *error);
#define IOTIDE_STAGE_PREFIX "stage-"

/* joining.c: makes the folder of parts if need be, and a link to it in the place of a named log. */
int iotide_open_parts(const struct iotide_joining *joining, const char *parts,
                      struct iotide_error *error);
/* Records which file the log is, and that it may be replaced. */
int iotide_name_log_of_parts(const char *parts, const char *log, struct iotide_error *error);
/* Writes the log if it is due, and nobody else is at it. */
int iotide_merge_if_due(struct iotide_joining *joining, const char *parts,
                        struct iotide_error *error);
/* Takes over the job, and writes it as the log that these parts stand for. */
int iotide_write_whole(struct iotide_joining *joining, const char *parts, struct iotide_job *job,
                       struct iotide_error *error);
/* True for a link that stands in for a log. */
bool iotide_links_to_parts(const char *path);
/* Deletes a folder that holds only files. */
void iotide_remove_flat_directory(const char *path);

#endif
