/* frequent_sync.c: fsync() or fdatasync() after every few writes.
 *
 * A file counts if it has at most 8 writes and 1 MiB per sync. Fires at 50 syncs in all. `calls`
 * holds the syncs, `base` the writes, and `bytes` the bytes written.
 */
#include "analysis/advice/rules.h"

enum { LEAST_SYNCS = 50, MOST_WRITES_A_SYNC = 8, MOST_BYTES_A_SYNC = IOTIDE_MIB };
/* The assumed device speed, which gives the time that a single final sync would still take. */
static const double DEVICE_BYTES_PER_S = 5e8;

static void examine(struct iotide_rule_state *state, const struct iotide_file_stats *file)
{
    const struct iotide_file_layer_stats *stats = iotide_stats_in(file, IOTIDE_LAYER_POSIX);
    if (!stats)
        return;
    struct iotide_rule_cost cost = {.calls = iotide_sync_calls(stats)};
    if (!stats->view->counters[IOTIDE_COUNTER_FSYNCS] &&
        iotide_stats_calls(stats, IOTIDE_WRITING) >= LEAST_SYNCS)
        state->blind_spot = "the input does not count syncs";
    /* A stream is synced through its descriptor, so count the writes of every storage layer. */
    for (size_t i = 0; cost.calls > 0 && i < file->layer_count; i++) {
        if (iotide_layer_is_storage(file->layers[i].layer)) {
            cost.base += iotide_max(0, file->layers[i].transfers[IOTIDE_WRITING]);
            cost.bytes += iotide_metric_or_zero(&file->layers[i], IOTIDE_BYTES_WRITTEN);
        }
    }
    if (!(cost.calls > 0) || cost.base > cost.calls * MOST_WRITES_A_SYNC ||
        cost.bytes > cost.calls * MOST_BYTES_A_SYNC)
        return;
    double seconds = stats->usage.seconds[IOTIDE_WRITING];
    double needed = seconds > 0 ? cost.bytes / DEVICE_BYTES_PER_S / seconds : 0;
    iotide_cost_share(&cost, IOTIDE_WRITING, iotide_sync_share(stats) - needed);
    iotide_attribute(state, file, stats, &cost);
}

static void conclude(struct iotide_rule_state *state, const struct iotide_file_stats *worst,
                     struct iotide_finding *finding)
{
    if (state->calls < LEAST_SYNCS)
        return;
    finding->evidence = iotide_advice_printf(
        state->context, "fsync or fdatasync was called %s times for %s of %s, once for every %s.",
        iotide_rough_count(state->calls).text,
        iotide_count_str(state->context, state->base, "write"), iotide_files_str(state),
        iotide_rough_size(state->bytes / state->calls).text);
    finding->action =
        iotide_stats_in(worst, IOTIDE_LAYER_MPIIO)
            ? "Call MPI_File_sync, H5Fflush or ncmpi_sync once a checkpoint, or leave it to the "
              "close."
            : "Sync once for a batch of records, or once before the close, unless each record "
              "must survive a power cut. In a database, put many changes in one transaction.";
}

const struct iotide_rule iotide_rule_frequent_sync = {examine, conclude};
