/* parts.h: a directory in which the nodes of a job leave their logs, and which reads as one job.
 *
 *   lead.iotide                      the launcher's recording, if the launcher was recorded
 *   part-FIRST-COUNT-SIZE-ID.iotide  COUNT recordings from rank FIRST on, of SIZE (0 under a lead)
 *   snapshot-RANK.iotide             a rank that has not ended
 *   awaited-HOST                     a host that has more to come
 *   .log                             a link to the log, once one has been written
 *
 * This code only reads such a directory; collect/merge/ writes it.
 */
#ifndef IOTIDE_FORMATS_PARTS_PARTS_H
#define IOTIDE_FORMATS_PARTS_PARTS_H

#include "base/directory.h"
#include "model/job.h"
#include "spool/launch.h"

#define IOTIDE_PART_LEAD "lead.iotide"
#define IOTIDE_PARTS_LOG_LINK "/.log"
#define IOTIDE_PART_PREFIX "part-"
#define IOTIDE_PART_SNAPSHOT "snapshot-"
#define IOTIDE_SIZE_UNKNOWN_STR \
    "The launcher did not say how many ranks there are, so some may be absent."

/* As SIZE: no number of parts is known to be all of them. */
enum { IOTIDE_PARTS_SIZE_UNKNOWN = INT32_MAX };

/* What the names in a parts directory tell, with no file opened. */
struct iotide_parts {
    struct iotide_names names;
    uint64_t first_rank, recordings, size;
    size_t logs, awaited;
    bool has_lead;
};

bool iotide_is_parts_name(const char *path);
/* The path that the user gave the log, which the directory's name begins with; empty if none. */
void iotide_parts_named_log(const char *parts, char log[PATH_MAX]);
/* True for a parts directory that holds a part, and of which no log has been written. */
bool iotide_parts_stand_for_log(const char *path);
/* The caller frees `names`, on failure too. */
int iotide_parts_list(const char *directory, struct iotide_parts *parts,
                      struct iotide_error *error);
bool iotide_parts_are_complete(const struct iotide_parts *parts);
/* Ranks are kept, and times move to the clock of the earliest part. The job's trace reads the
 * parts' files. */
struct iotide_job *iotide_parts_merge(const char *directory, const struct iotide_parts *parts,
                                      struct iotide_error *error);

/* Adds notes that name the ranks with no process and, unless `parts` is NULL, the hosts that are
 * awaited. -1 if memory ran out. */
int iotide_note_absent(struct iotide_job *job, const struct iotide_parts *parts);
/* Each process's rank, in rising order, with room for one more. The caller frees it; or NULL. */
int64_t *iotide_sorted_ranks(const struct iotide_job *job);

#endif
