/* small_requests.c: many reads or writes whose per-call overhead outweighs their bytes.
 *
 * Fires at 1,000 small requests (up to 10 KiB on a local disk, 100 KiB on remote storage, or a mean
 * under 2 KiB for a stream). A file counts if at least 25 % of its requests are small, and at least
 * 8 per open. `calls` holds the small requests, `base` all requests, and `bytes` all their bytes.
 */
#include "analysis/advice/rules.h"

enum {
    LEAST_CALLS = 1000,
    LEAST_CALLS_AN_OPEN = 8,
    LOCAL_LIMIT = 10 * IOTIDE_KIB,
    REMOTE_LIMIT = 100 * IOTIDE_KIB,
    STREAM_LIMIT = 2 * IOTIDE_KIB, /* half of a stream's usual buffer */
};

static double limit_of(const struct iotide_file_stats *file)
{
    return file->is_remote ? REMOTE_LIMIT : LOCAL_LIMIT;
}

static double small_calls(const struct iotide_file_stats *file,
                          const struct iotide_file_layer_stats *stats, size_t direction)
{
    double calls = stats->transfers[direction], bytes = iotide_stats_bytes(stats, direction);
    double limit = limit_of(file);
    if (stats->layer == IOTIDE_LAYER_STDIO) {
        /* Darshan does not see libc's transfers, but each flush is one. */
        if (!stats->view->counters[IOTIDE_COUNTER_BUFFER_WRITES])
            calls = direction == IOTIDE_WRITING
                        ? iotide_min(calls, iotide_stats_count(stats, IOTIDE_COUNTER_FLUSHES))
                        : 0;
        return bytes >= 0 && bytes < calls * STREAM_LIMIT ? calls : 0;
    }
    int64_t small = IOTIDE_UNKNOWN;
    for (unsigned bin = 0; bin <= iotide_size_bin((uint64_t)limit); bin++)
        small = iotide_known_sum(
            small, iotide_stats_column_sum(stats, stats->view->sizes[direction][bin]));
    return small >= 0                             ? iotide_min((double)small, calls)
           : bytes >= 0 && bytes <= calls * limit ? calls
                                                  : 0;
}

/* Collective calls, and those that PnetCDF queues, are joined before they reach the file. */
static bool is_joined(const struct iotide_file_layer_stats *stats, size_t direction)
{
    double joined = iotide_collective_calls(stats, direction);
    if (stats->layer == IOTIDE_LAYER_PNETCDF_VAR)
        joined += iotide_stats_count(stats, iotide_counter_for(IOTIDE_COUNTER_NB_READS, direction));
    return joined >= iotide_stats_calls(stats, direction) / 2;
}

static void examine_layer(struct iotide_rule_state *state, const struct iotide_file_stats *file,
                          const struct iotide_file_layer_stats *stats)
{
    struct iotide_rule_cost cost = {0};
    double opens = iotide_max(stats->opens, (double)stats->users);
    for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
        if (stats->transfers[direction] < opens * LEAST_CALLS_AN_OPEN)
            continue;
        double small = small_calls(file, stats, direction), calls = stats->transfers[direction];
        if (small < iotide_max(opens * LEAST_CALLS_AN_OPEN, calls / 4) ||
            is_joined(stats, direction) || iotide_is_random(stats, direction) ||
            iotide_needs_collective(file, direction) || iotide_wastes_chunks(file, direction))
            continue;
        iotide_cost_share(
            &cost, direction,
            iotide_spared_share(stats, direction, small - opens, iotide_call_bytes(file)));
        cost.calls += small;
        cost.base += calls;
        cost.bytes += iotide_stats_bytes(stats, direction);
    }
    iotide_attribute(state, file, stats, &cost);
}

static void examine(struct iotide_rule_state *state, const struct iotide_file_stats *file)
{
    for (size_t i = 0; i < file->layer_count; i++)
        if (file->layers[i].is_topmost && file->object->kind != IOTIDE_OBJECT_DIRECTORY)
            examine_layer(state, file, &file->layers[i]);
}

static void advise(const struct iotide_file_layer_stats *stats, struct iotide_finding *finding)
{
    switch (stats->layer) {
    case IOTIDE_LAYER_STDIO:
        finding->action = "Let the stream fill its buffer: drop the fflush, std::endl or line "
                          "buffering, and give it a larger buffer right after fopen.";
        finding->snippet = "setvbuf(stream, malloc(1 << 20), _IOFBF, 1 << 20);";
        break;
    case IOTIDE_LAYER_H5D:
        finding->action = "Gather many rows in memory, and move them with one selection.";
        finding->snippet =
            "H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, many_rows, NULL);";
        break;
    case IOTIDE_LAYER_PNETCDF_VAR:
        finding->action =
            "Post the pieces with ncmpi_iput or ncmpi_iget, and let one wait join them.";
        finding->snippet = "ncmpi_wait_all(file, NC_REQ_ALL, NULL, NULL);";
        break;
    case IOTIDE_LAYER_MPIIO:
        finding->action = "Gather the pieces in a buffer, or describe them with one datatype, and "
                          "move 1 MiB or more a call.";
        finding->snippet =
            "MPI_File_set_view(file, 0, MPI_BYTE, pieces, \"native\", MPI_INFO_NULL);";
        break;
    case IOTIDE_LAYER_REMOTE_HTTP:
    case IOTIDE_LAYER_REMOTE_HDFS:
        finding->action =
            iotide_reads_ranges(stats)
                ? "Ask for ranges of 8 MiB or more, and serve the small pieces from memory."
                : "Make fewer requests: keep what was fetched, and ask for or send many items in "
                  "one.";
        break;
    default:
        finding->action =
            "Gather the pieces in a buffer and move 1 MiB or more a call. A buffered "
            "stream (fwrite, or Python's open with buffering=1<<20) does that for you.";
    }
}

/* The commonest size in the record that has it most often, or unknown. */
static int64_t commonest_size(const struct iotide_file_layer_stats *stats)
{
    int64_t size = IOTIDE_UNKNOWN, most = 0;
    for (size_t at = 0; stats->layer != IOTIDE_LAYER_STDIO && at < stats->row_count; at++) {
        if (iotide_stats_cell(stats, at, IOTIDE_COUNTER_ACCESS1_COUNT) > most) {
            most = iotide_stats_cell(stats, at, IOTIDE_COUNTER_ACCESS1_COUNT);
            size = iotide_stats_cell(stats, at, IOTIDE_COUNTER_ACCESS1_ACCESS);
        }
    }
    return size;
}

static void conclude(struct iotide_rule_state *state, const struct iotide_file_stats *worst,
                     struct iotide_finding *finding)
{
    struct iotide_advice_context *context = state->context;
    const struct iotide_file_layer_stats *stats = iotide_stats_in(worst, state->top_files[0].layer);
    if (state->calls < LEAST_CALLS)
        return;
    int64_t size = commonest_size(stats);
    bool is_typical = state->file_count == 1 && size > 0 && (double)size <= limit_of(worst);
    finding->evidence = iotide_advice_printf(
        context, "%s of the %s %s %s of %s were small. The %s size was %s.",
        iotide_rough_count(state->calls).text, iotide_rough_count(state->base).text,
        iotide_layer_name(stats->layer), iotide_directions_str(state), iotide_files_str(state),
        is_typical ? "commonest" : "mean",
        iotide_rough_size(is_typical ? (double)size : state->bytes / state->base).text);
    advise(stats, finding);
}

const struct iotide_rule iotide_rule_small_requests = {examine, conclude};
