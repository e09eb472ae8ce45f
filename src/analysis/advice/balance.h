/* balance.h: how evenly the ranks share the reading, and the writing, of the user's files. */
#ifndef IOTIDE_ANALYSIS_ADVICE_BALANCE_H
#define IOTIDE_ANALYSIS_ADVICE_BALANCE_H

#include "model/critical_path.h"
#include "model/file_stats.h"

/* One rank's reading or writing, compared with its peers: the other ranks that move data. */
struct iotide_rank_outlier {
    int64_t rank; /* unknown if no rank stands out */
    uint32_t process;
    double bytes, seconds;
    double all_bytes;
    double peers, peer_bytes, peer_seconds; /* the peers' number, and their means */
};

struct iotide_balance {
    struct iotide_per_process bytes[IOTIDE_DIRECTION_COUNT], seconds[IOTIDE_DIRECTION_COUNT];
    bool lacks_slowest_rank; /* a folded record does not name its slowest rank */
    /* The rank with the most bytes, and the rank with the most time. */
    struct iotide_rank_outlier busiest[IOTIDE_DIRECTION_COUNT], slowest[IOTIDE_DIRECTION_COUNT];
};

/* Adds these shares of the time in each activity to the processes that spent it. Returns the
 * seconds added, or -1 if memory ran out. */
double iotide_attribute_shares(const struct iotide_file_layer_stats *stats,
                               const double shares[IOTIDE_ACTIVITY_COUNT],
                               const struct iotide_process_set *processes,
                               struct iotide_per_process *per_process);

/* Adds one file's bytes and seconds to its processes. Returns -1 if memory ran out. */
int iotide_balance_add(struct iotide_balance *balance, const struct iotide_process_set *processes,
                       const struct iotide_file_stats *file);
/* Sets `busiest` and `slowest`. Call once, after the last file has been added. */
void iotide_balance_finish(struct iotide_balance *balance,
                           const struct iotide_process_set *processes);
void iotide_balance_free(struct iotide_balance *balance);

#endif
