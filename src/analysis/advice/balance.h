/* balance.h: how evenly the ranks share the reading, and the writing, of the user's files. */
#ifndef IOTIDE_ANALYSIS_ADVICE_BALANCE_H
#define IOTIDE_ANALYSIS_ADVICE_BALANCE_H

#include "analysis/advice/survey.h"

/* One rank's reading or writing, against that of the other ranks that take part. */
struct iotide_spread {
    int64_t rank; /* unknown if no rank stands out */
    uint32_t lane;
    double bytes, seconds;
    double all_bytes;
    double peers, peer_bytes, peer_seconds; /* their number, and their means */
};

struct iotide_balance {
    struct iotide_load bytes[IOTIDE_DIRECTION_COUNT], seconds[IOTIDE_DIRECTION_COUNT];
    bool is_blurred; /* a folded record did not tell its slowest rank */
                     /* Of the rank with the most bytes, and of the one with the most time. */
    struct iotide_spread busiest[IOTIDE_DIRECTION_COUNT], slowest[IOTIDE_DIRECTION_COUNT];
};

/* -1 if memory ran out. */
int iotide_balance_add(struct iotide_balance *balance, const struct iotide_lanes *lanes,
                       const struct iotide_surveyed_file *file);
/* Sets the spreads, once the lanes have their scales. */
void iotide_balance_finish(struct iotide_balance *balance, const struct iotide_lanes *lanes);
void iotide_balance_free(struct iotide_balance *balance);

#endif
