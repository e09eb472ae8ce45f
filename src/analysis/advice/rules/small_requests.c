/* small_requests.c: many reads or writes that cost more as calls than for their bytes. */
#include "analysis/advice/rules.h"

enum {
    LEAST_CALLS = 1000,
    LEAST_CALLS_AN_OPEN = 8,
    LOCAL_LIMIT = 10 * IOTIDE_KIB,
    REMOTE_LIMIT = 100 * IOTIDE_KIB,
    STREAM_LIMIT = 2 * IOTIDE_KIB, /* half of a stream's usual buffer */
};

static double limit_of(const struct iotide_surveyed_file *file)
{
    return file->medium == IOTIDE_MEDIUM_REMOTE ? REMOTE_LIMIT : LOCAL_LIMIT;
}

static double small_calls(const struct iotide_surveyed_file *file, const struct iotide_use *use,
                          size_t way)
{
    double calls = use->transfers[way], bytes = iotide_use_bytes(use, way);
    double limit = limit_of(file);
    if (use->layer == IOTIDE_LAYER_STDIO) {
        /* Darshan does not see libc's transfers, but each flush is one. */
        if (!use->view->clues[IOTIDE_CLUE_BUFFER_WRITES])
            calls = way == IOTIDE_WRITING
                        ? iotide_min(calls, iotide_use_count(use, IOTIDE_CLUE_FLUSHES))
                        : 0;
        return bytes >= 0 && bytes < calls * STREAM_LIMIT ? calls : 0;
    }
    int64_t small = IOTIDE_UNKNOWN;
    for (unsigned bin = 0; bin <= iotide_size_bin((uint64_t)limit); bin++)
        small = iotide_known_sum(small, iotide_use_column_sum(use, use->view->sizes[way][bin]));
    return small >= 0                             ? iotide_min((double)small, calls)
           : bytes >= 0 && bytes <= calls * limit ? calls
                                                  : 0;
}

/* Collective calls, and those that PnetCDF queues, are joined before they reach the file. */
static bool is_joined(const struct iotide_use *use, size_t way)
{
    double joined = iotide_collective_calls(use, way);
    if (use->layer == IOTIDE_LAYER_PNETCDF_VAR)
        joined += iotide_use_count(use, iotide_clue_for(IOTIDE_CLUE_NB_READS, way));
    return joined >= iotide_use_calls(use, way) / 2;
}

static void examine_use(struct iotide_case *found, const struct iotide_surveyed_file *file,
                        const struct iotide_use *use)
{
    struct iotide_charge charge = {0};
    double opens = iotide_max(use->opens, (double)use->users);
    for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++) {
        if (use->transfers[way] < opens * LEAST_CALLS_AN_OPEN)
            continue;
        double small = small_calls(file, use, way), calls = use->transfers[way];
        if (small < iotide_max(opens * LEAST_CALLS_AN_OPEN, calls / 4) || is_joined(use, way) ||
            iotide_is_random(use, way) || iotide_needs_collective(file, way) ||
            iotide_cuts_chunks(file, way))
            continue;
        iotide_charge_share(&charge, way,
                            iotide_spared_share(use, way, small - opens, iotide_call_bytes(file)));
        charge.calls += small;
        charge.base += calls;
        charge.bytes += iotide_use_bytes(use, way);
    }
    iotide_blame(found, file, use, &charge);
}

static void examine(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    for (size_t i = 0; i < file->use_count; i++)
        if (file->uses[i].is_topmost && file->object->kind != IOTIDE_OBJECT_DIRECTORY)
            examine_use(found, file, &file->uses[i]);
}

static void advise(const struct iotide_use *use, struct iotide_finding *finding)
{
    switch (use->layer) {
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
            iotide_reads_ranges(use)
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
static int64_t commonest_size(const struct iotide_use *use)
{
    int64_t size = IOTIDE_UNKNOWN, most = 0;
    for (size_t at = 0; use->layer != IOTIDE_LAYER_STDIO && at < use->row_count; at++) {
        if (iotide_use_cell(use, at, IOTIDE_CLUE_ACCESS1_COUNT) > most) {
            most = iotide_use_cell(use, at, IOTIDE_CLUE_ACCESS1_COUNT);
            size = iotide_use_cell(use, at, IOTIDE_CLUE_ACCESS1_ACCESS);
        }
    }
    return size;
}

static void conclude(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding)
{
    struct iotide_inquiry *inquiry = found->inquiry;
    const struct iotide_use *use = iotide_use_in(worst, found->suspects[0].layer);
    if (found->calls < LEAST_CALLS)
        return;
    int64_t size = commonest_size(use);
    bool is_telling = found->file_count == 1 && size > 0 && (double)size <= limit_of(worst);
    finding->evidence = iotide_words(
        inquiry, "%s of the %s %s %s of %s were small. The %s size was %s.",
        iotide_rough_count(found->calls).text, iotide_rough_count(found->base).text,
        iotide_layer_name(use->layer), iotide_directions_words(found), iotide_files_words(found),
        is_telling ? "commonest" : "mean",
        iotide_rough_size(is_telling ? (double)size : found->bytes / found->base).text);
    advise(use, finding);
}

const struct iotide_rule iotide_rule_small_requests = {examine, conclude};
