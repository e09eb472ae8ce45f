/* origin.c: stores a Darshan header's facts as metadata strings, and parses them back. */
#include "model/darshan/origin.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define VERSION_KEY IOTIDE_SOURCE_KEY_PREFIX "darshan_version"
#define COMPRESSION_KEY IOTIDE_SOURCE_KEY_PREFIX "darshan_compression"
/* "JOB NAMES SLOT:BYTES:VERSION:PARTIAL..." */
#define REGIONS_KEY IOTIDE_SOURCE_KEY_PREFIX "darshan_regions"

int iotide_darshan_origin_store(struct iotide_job *job, const struct iotide_darshan_origin *origin)
{
    char regions[48 * (IOTIDE_DARSHAN_SLOTS + 1)];
    int at = sprintf(regions, "%" PRIu64 " %" PRIu64, origin->job_bytes, origin->name_bytes);
    for (int i = 0; i < IOTIDE_DARSHAN_SLOTS; i++) {
        const struct iotide_darshan_slot *slot = &origin->slots[i];
        if (slot->bytes || slot->partial)
            at += sprintf(regions + at, " %d:%" PRIu64 ":%u:%d", i, slot->bytes, slot->version,
                          slot->partial);
    }
    if (iotide_job_add_metadata(job, VERSION_KEY, origin->version) < 0 ||
        iotide_job_add_metadata(job, COMPRESSION_KEY, origin->compression) < 0)
        return -1;
    return iotide_job_add_metadata(job, REGIONS_KEY, regions);
}

/* Parses a number and skips one separator. It always advances unless the text has ended, so damaged
 * metadata cannot make the caller loop. */
static uint64_t next_number(const char **text)
{
    char *end;
    uint64_t number = strtoull(*text, &end, 10);
    *text = end + (*end != 0);
    return number;
}

bool iotide_darshan_origin_of(const struct iotide_job *job, struct iotide_darshan_origin *origin)
{
    *origin = (struct iotide_darshan_origin){0};
    const char *version = iotide_job_metadata(job, VERSION_KEY),
               *compression = iotide_job_metadata(job, COMPRESSION_KEY),
               *regions = iotide_job_metadata(job, REGIONS_KEY);
    if (!version || !compression || !regions)
        return false;
    snprintf(origin->version, sizeof origin->version, "%s", version);
    snprintf(origin->compression, sizeof origin->compression, "%s", compression);
    origin->job_bytes = next_number(&regions);
    origin->name_bytes = next_number(&regions);
    while (*regions) {
        struct iotide_darshan_slot *slot =
            &origin->slots[next_number(&regions) % IOTIDE_DARSHAN_SLOTS];
        slot->bytes = next_number(&regions);
        slot->version = (unsigned)next_number(&regions);
        slot->partial = next_number(&regions) != 0;
    }
    return true;
}
