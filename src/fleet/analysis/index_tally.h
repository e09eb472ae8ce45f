/* index_tally.h: what one pass over logs did to a database. */
#ifndef IOTIDE_FLEET_ANALYSIS_INDEX_TALLY_H
#define IOTIDE_FLEET_ANALYSIS_INDEX_TALLY_H

#include <stdint.h>

struct iotide_index_tally {
    /* Each log is in one of these. */
    int64_t added;             /* of a new job */
    int64_t replaced;          /* read again */
    int64_t copies;            /* of a job that has another log */
    int64_t unchanged, failed; /* `failed` includes logs already known to be damaged */

    int64_t gone, pruned; /* jobs that lost their last log, and jobs that were dropped */
    int64_t jobs;         /* in the database afterwards */
    double seconds;
};

#endif
