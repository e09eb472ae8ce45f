/* origin.h: what a Darshan log's header said, kept in the job's metadata so that it outlives the
 * file. These keys describe that one file, so merging and writing .darshan leave them out.
 */
#ifndef IOTIDE_MODEL_DARSHAN_ORIGIN_H
#define IOTIDE_MODEL_DARSHAN_ORIGIN_H

#include "model/darshan/modules.h"

/* Keys in the metadata of a .darshan log that iotide wrote. The first holds iotide's release if
 * iotide made the counts. The second marks lost data that no module's partial flag covers. */
#define IOTIDE_DARSHAN_RECORDER_KEY "iotide_version"
#define IOTIDE_DARSHAN_INCOMPLETE_KEY "iotide_incomplete"

struct iotide_darshan_origin {
    char version[8], compression[8];
    uint64_t job_bytes, name_bytes;
    struct iotide_darshan_slot {
        uint64_t bytes;
        unsigned version;
        bool partial;
    } slots[IOTIDE_DARSHAN_SLOTS];
};

/* Returns -1 if memory ran out. */
int iotide_darshan_origin_store(struct iotide_job *job, const struct iotide_darshan_origin *origin);
/* False, with the origin zeroed, if the job is not from one Darshan log. */
bool iotide_darshan_origin_of(const struct iotide_job *job, struct iotide_darshan_origin *origin);

/* Before log version 3.41, times are integer seconds, and the last second counts as part of the
 * run. */
static inline bool iotide_darshan_is_old(const struct iotide_darshan_origin *origin)
{
    return *origin->version && strcmp(origin->version, "3.41") != 0;
}

#endif
