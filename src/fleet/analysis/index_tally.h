/* index_tally.h: what one pass over logs did to a database. */
#ifndef IOTIDE_FLEET_ANALYSIS_INDEX_TALLY_H
#define IOTIDE_FLEET_ANALYSIS_INDEX_TALLY_H

#include <stdint.h>

struct iotide_index_tally {
    /* Each log is in one of these. */
    int64_t added, replaced, copies; /* of a new job, read anew, of a job that has another log */
    int64_t unchanged, failed;       /* the second includes those that were damaged before */

    int64_t gone, pruned; /* jobs that lost their last log, and jobs that were dropped */
    int64_t jobs;         /* in the database afterwards */
    double seconds;
};

#endif
