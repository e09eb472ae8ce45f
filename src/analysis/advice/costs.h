/* costs.h: the one model of what calls cost, and the measures of a use that several rules take.
 *
 * A call costs as much as moving a fixed number of bytes. That divides the time that was measured
 * between calls and bytes; it never adds any. docs/advise.md gives the reasons for the figures.
 */
#ifndef IOTIDE_ANALYSIS_ADVICE_COSTS_H
#define IOTIDE_ANALYSIS_ADVICE_COSTS_H

#include "base/extremes.h"
#include "model/file_stats.h"

enum { IOTIDE_KIB = 1 << 10, IOTIDE_MIB = 1 << 20 };

/* The most that spreading work over more ranks or servers is taken to speed it up. */
enum { IOTIDE_MOST_SPEED_UP = 4 };

/* What a call costs, and what one costs that does not go on where the last ended. */
double iotide_call_bytes(const struct iotide_file_stats *file);
double iotide_jump_bytes(const struct iotide_file_stats *file);

/* The transfers that did not go on where the last one ended, or unknown. */
double iotide_jumps(const struct iotide_file_layer_stats *stats, size_t direction);
/* Of MPI-IO, split ones included. */
double iotide_collective_calls(const struct iotide_file_layer_stats *stats, size_t direction);

/* The share of the time in writes that went on syncs. */
double iotide_sync_share(const struct iotide_file_layer_stats *stats);
/* The share of the time in a direction that would go if `spared` calls did, each costing
 * `cost_bytes`. What the bytes need at the best of speeds stays, and so do syncs. */
double iotide_spared_share(const struct iotide_file_layer_stats *stats, size_t direction,
                           double spared, double cost_bytes);

/* Calls other than reads, writes and syncs, by their kind. */
struct iotide_metadata_calls {
    double opening; /* opens, closes, and the few stats that go with an open */
    double queries; /* the other calls on names: stat, access, unlink, mkdir, rename... */
    double failed;
    double weight; /* of all, with a seek or a directory entry as a fraction of a call */
};
struct iotide_metadata_calls iotide_metadata_calls(const struct iotide_file_layer_stats *stats);

/* Of an object on a server: whether parts of it were asked for, and not the whole. */
bool iotide_reads_ranges(const struct iotide_file_layer_stats *stats);

#endif
