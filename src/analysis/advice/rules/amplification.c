/* amplification.c: a library's calls that become far more bytes, or far more calls, in storage.
 *
 * A file counts if storage reads 3 times or writes 1.9 times the bytes asked for, or makes 8 times
 * the calls at under 64 KiB each. Fires at 1,000 excess calls or 4 MiB of excess bytes. `calls` and
 * `bytes` hold those excesses; `base` is unused.
 */
#include "analysis/advice/rules.h"

enum {
    LEAST_MORE_CALLS = 8,
    LEAST_CALLS = 1000,
    LARGEST_MEAN = 64 * IOTIDE_KIB,
    LEAST_EXCESS = 4 * IOTIDE_MIB
};
/* By direction. Reads need more, because a copy or checksum in the same job already doubles
 * them. */
static const double LEAST_MORE_BYTES[] = {3, 1.9};

static bool has_more_bytes(const struct iotide_file_layer_stats *above,
                           const struct iotide_file_layer_stats *below, size_t direction)
{
    double asked = iotide_stats_bytes(above, direction);
    return asked > 0 && iotide_stats_bytes(below, direction) >= asked * LEAST_MORE_BYTES[direction];
}

static bool has_more_calls(const struct iotide_file_layer_stats *above,
                           const struct iotide_file_layer_stats *below, size_t direction)
{
    double asked = iotide_stats_calls(above, direction),
           calls = iotide_stats_calls(below, direction);
    return asked > 0 && calls >= asked * LEAST_MORE_CALLS &&
           iotide_stats_bytes(below, direction) < calls * LARGEST_MEAN;
}

/* Read-modify-write: the library reads the gaps between the pieces of a write to write them
 * back. */
static bool reads_to_write(const struct iotide_file_layer_stats *above,
                           const struct iotide_file_layer_stats *below)
{
    return iotide_stats_calls(above, IOTIDE_READING) == 0 &&
           has_more_bytes(above, below, IOTIDE_WRITING);
}

/* Excess bytes are attributed to the storage layer. Excess calls are attributed to the library,
 * which also spends time preparing each call. */
static void examine(struct iotide_rule_state *state, const struct iotide_file_stats *file)
{
    const struct iotide_file_layer_stats *above = file->layer_count > 1 ? file->library : NULL;
    const struct iotide_file_layer_stats *below = above ? file->bottom : NULL;
    struct iotide_rule_cost for_bytes = {0}, for_calls = {0};
    for (size_t direction = 0; below && direction < IOTIDE_DIRECTION_COUNT; direction++) {
        bool more_bytes = has_more_bytes(above, below, direction);
        if ((!more_bytes && !has_more_calls(above, below, direction)) ||
            iotide_needs_collective(file, direction) || iotide_wastes_chunks(file, direction))
            continue;
        if (more_bytes) {
            double excess =
                iotide_stats_bytes(below, direction) - iotide_stats_bytes(above, direction);
            iotide_cost_share(&for_bytes, direction, excess / iotide_stats_bytes(below, direction));
            for_bytes.bytes += excess;
        } else {
            double spared =
                iotide_stats_calls(below, direction) - iotide_stats_calls(above, direction);
            iotide_cost_share(
                &for_calls, direction,
                iotide_spared_share(below, direction, spared, iotide_call_bytes(file)));
            for_calls.calls += spared;
        }
    }
    if (for_bytes.activities >> IOTIDE_WRITING & 1 && reads_to_write(above, below))
        iotide_cost_share(&for_bytes, IOTIDE_READING, 1);
    iotide_attribute(state, file, below, &for_bytes);
    iotide_attribute(state, file, above, &for_calls);
}

static void advise(const struct iotide_file_stats *worst,
                   const struct iotide_file_layer_stats *above, size_t direction,
                   struct iotide_finding *finding)
{
    const struct iotide_file_layer_stats *below = worst->bottom;
    bool more_bytes = has_more_bytes(above, below, direction);
    if (iotide_stats_in(worst, IOTIDE_LAYER_MPIIO) && more_bytes) {
        finding->action =
            "MPI-IO moves the gaps between the pieces too (data sieving). Lay the "
            "data out so that one call covers a range with no gaps, or try without sieving.";
        finding->snippet = direction == IOTIDE_WRITING
                               ? "MPI_Info_set(info, \"romio_ds_write\", \"disable\");"
                               : "MPI_Info_set(info, \"romio_ds_read\", \"disable\");";
        if (worst->layout && direction == IOTIDE_WRITING &&
            iotide_stats_count(iotide_stats_in(worst, IOTIDE_LAYER_MPIIO),
                               IOTIDE_COUNTER_COLL_WRITES) > 0)
            finding->snippet = "MPI_Info_set(info, \"romio_lustre_ds_in_coll\", \"disable\");";
    } else if (above->layer == IOTIDE_LAYER_H5D && more_bytes) {
        finding->action =
            "HDF5 moves what lies around a selection: its sieve buffer, whole chunks, "
            "or fill values. Select along the last dimension, or use chunks shaped like the "
            "access.";
        finding->snippet = direction == IOTIDE_WRITING
                               ? "H5Pset_fill_time(dcpl, H5D_FILL_TIME_NEVER);"
                               : "H5Pset_sieve_buf_size(fapl, 4096);";
    } else if (above->layer == IOTIDE_LAYER_H5D) {
        finding->action =
            "Each chunk, or each run of a selection, is a call of its own. Use chunks "
            "of about 1 MiB, and select whole rows.";
        finding->snippet = "H5Pset_chunk(dcpl, rank, larger_chunk);";
    } else {
        finding->action = "Each piece of a request is a call of its own. Lay the data out so that "
                          "the pieces touch, or let collective buffering join them.";
        finding->snippet = direction == IOTIDE_WRITING
                               ? "MPI_Info_set(info, \"romio_cb_write\", \"enable\");"
                               : "MPI_Info_set(info, \"romio_cb_read\", \"enable\");";
    }
}

static void conclude(struct iotide_rule_state *state, const struct iotide_file_stats *worst,
                     struct iotide_finding *finding)
{
    struct iotide_advice_context *context = state->context;
    const struct iotide_file_layer_stats *above = worst->library, *below = worst->bottom;
    size_t direction = iotide_worst_direction(state);
    const char *noun = direction == IOTIDE_WRITING ? "write" : "read";
    if (state->calls < LEAST_CALLS && state->bytes < LEAST_EXCESS)
        return;
    finding->evidence = iotide_advice_printf(
        context, "%s in %s at the %s layer became %s in %s at the %s layer, for %s.",
        iotide_rough_size(iotide_stats_bytes(above, direction)).text,
        iotide_count_str(context, iotide_stats_calls(above, direction), noun),
        iotide_layer_name(above->layer),
        iotide_rough_size(iotide_stats_bytes(below, direction)).text,
        iotide_count_str(context, iotide_stats_calls(below, direction), noun),
        iotide_layer_name(below->layer), worst->final_name);
    if (reads_to_write(above, below) && iotide_stats_calls(below, IOTIDE_READING) > 0)
        finding->evidence = iotide_advice_printf(
            context, "%s They also took %s that the program never asked for.", finding->evidence,
            iotide_count_str(context, iotide_stats_calls(below, IOTIDE_READING), "read"));
    advise(worst, above, direction, finding);
}

const struct iotide_rule iotide_rule_amplification = {examine, conclude};
