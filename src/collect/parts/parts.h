/* parts.h: a folder in which the nodes of a job leave their logs, and which reads as one job.
 *
 *   lead.iotide                      the tree that holds the launcher, if that was recorded
 *   part-FIRST-COUNT-SIZE-ID.iotide  COUNT trees from rank FIRST on, of SIZE (0 under a lead)
 *   snapshot-RANK.iotide             a rank that has not ended
 *   awaited-HOST                     a host that has more to come
 *   .log                             a link to the log, once one has been written
 */
#ifndef IOTIDE_COLLECT_PARTS_PARTS_H
#define IOTIDE_COLLECT_PARTS_PARTS_H

#include "collect/journal/spool.h"
#include "model/job.h"

#define IOTIDE_PART_LEAD "lead.iotide"
#define IOTIDE_PARTS_LOG_LINK "/.log"
#define IOTIDE_PART_PREFIX "part-"
#define IOTIDE_PART_SNAPSHOT "snapshot-"

/* What the names in a folder tell. */
struct iotide_parts {
    struct iotide_names names;
    uint64_t first_rank, trees, size;
    size_t logs, awaited;
    bool has_lead;
};

bool iotide_is_parts_name(const char *path);
/* True for a folder of parts that holds some, and of which no log has been written. */
bool iotide_parts_stand_for_log(const char *path);
/* The caller frees `names`, on failure too. */
int iotide_parts_list(const char *folder, struct iotide_parts *parts, struct iotide_error *error);
bool iotide_parts_are_all_there(const struct iotide_parts *parts);
/* Ranks are kept, and times move to the clock of the earliest part. The trace reads the files. */
struct iotide_job *iotide_parts_merge(const char *folder, const struct iotide_parts *parts,
                                      struct iotide_error *error);

/* Notes the ranks that have no process and, unless `parts` is NULL, the hosts that are awaited.
 * -1 if memory ran out. */
int iotide_note_absent(struct iotide_job *job, const struct iotide_parts *parts);
/* The same for the job of a single tree, if all its ranks should have been in that tree. */
int iotide_note_absent_under_lead(struct iotide_job *job, const struct iotide_recording *tree);

#endif
