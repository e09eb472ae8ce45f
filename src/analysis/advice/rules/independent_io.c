/* independent_io.c: ranks that each move their own scattered pieces of a shared file. */
#include "analysis/advice/rules.h"

enum {
    LEAST_CALLS = 100,
    LEAST_CALLS_A_RANK = 4,
    LARGEST_MEAN = 256 * IOTIDE_KIB,
    LEAST_SIEVING = 2
};
static const double LEAST_INDEPENDENT_SHARE = 0.8;
/* The exchange that a collective call makes is not free. */
static const double MOST_SHARE = 0.8;

/* MPI-IO may move the gaps between a rank's pieces too, and so make few calls of many bytes. */
static bool is_sieved(const struct iotide_use *mpi, const struct iotide_use *below, size_t way)
{
    return iotide_use_count(mpi, IOTIDE_CLUE_VIEWS) > 0 && iotide_use_bytes(mpi, way) > 0 &&
           iotide_use_bytes(below, way) >= iotide_use_bytes(mpi, way) * LEAST_SIEVING;
}

bool iotide_needs_collective(const struct iotide_surveyed_file *file, size_t direction)
{
    const struct iotide_use *mpi = iotide_use_in(file, IOTIDE_LAYER_MPIIO);
    if (!mpi || mpi->users < 2)
        return false;
    double calls = iotide_use_calls(mpi, direction);
    if (calls <= 0 ||
        iotide_collective_calls(mpi, direction) > calls * (1 - LEAST_INDEPENDENT_SHARE))
        return false;
    const struct iotide_use *below = file->bottom;
    below = below && iotide_use_calls(below, direction) > 0 ? below : mpi;
    double pieces = iotide_use_calls(below, direction), jumps = iotide_jumps(below, direction);
    return is_sieved(mpi, below, direction) ||
           (pieces >= (double)mpi->users * LEAST_CALLS_A_RANK &&
            iotide_use_bytes(below, direction) < pieces * LARGEST_MEAN &&
            (jumps < 0 || jumps >= pieces / 2));
}

static void examine(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *mpi = iotide_use_in(file, IOTIDE_LAYER_MPIIO);
    struct iotide_charge charge = {0};
    for (size_t way = 0; mpi && way < IOTIDE_DIRECTION_COUNT; way++) {
        if (!iotide_needs_collective(file, way))
            continue;
        const struct iotide_use *below = file->bottom;
        below = below && iotide_use_calls(below, way) > 0 ? below : mpi;
        double pieces = iotide_use_calls(below, way), bytes = iotide_use_bytes(below, way);
        double cost = pieces * iotide_jump_bytes(file);
        double share =
            1 - iotide_max(0, iotide_use_bytes(mpi, way)) / (cost + iotide_max(0, bytes));
        iotide_charge_share(&charge, way, iotide_min(share, MOST_SHARE));
        charge.calls += iotide_use_calls(mpi, way) - iotide_collective_calls(mpi, way);
        charge.base += pieces;
        charge.bytes += bytes;
    }
    iotide_blame(found, file, mpi, &charge);
}

static void advise(const struct iotide_case *found, const struct iotide_surveyed_file *worst,
                   struct iotide_finding *finding)
{
    const struct iotide_use *datasets = iotide_use_in(worst, IOTIDE_LAYER_H5D);
    size_t way = iotide_worst_direction(found);
    const char *verb = way == IOTIDE_WRITING ? "write" : "read";
    if (datasets && iotide_collective_calls(iotide_use_in(worst, IOTIDE_LAYER_MPIIO), way) > 0) {
        finding->action =
            "Some transfers are collective already. Make the rest so, and HDF5's metadata too.";
        finding->snippet =
            "H5Pset_all_coll_metadata_ops(fapl, 1); H5Pset_coll_metadata_write(fapl, 1);";
    } else if (datasets && iotide_use_most(datasets, IOTIDE_CLUE_USE_MPIIO_COLLECTIVE) > 0) {
        finding->action = "Collective transfers were asked for, but HDF5 made independent ones, as "
                          "it does to convert a type. Ask it why, and remove the cause.";
        finding->snippet = "H5Pget_mpio_no_collective_cause(dxpl, &local_cause, &global_cause);";
    } else if (datasets || iotide_use_in(worst, IOTIDE_LAYER_H5F)) {
        finding->action = "Make the transfers collective, so that MPI-IO joins the ranks' pieces. "
                          "In h5py, that is `with dataset.collective:`.";
        finding->snippet = "H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);";
    } else if (iotide_use_in(worst, IOTIDE_LAYER_PNETCDF_VAR)) {
        finding->action = "Stay in collective data mode, and use the calls that end in _all.";
        finding->snippet = iotide_words(
            found->inquiry, "ncmpi_%s_vara_all(file, variable, start, count, data, size, type);",
            way == IOTIDE_WRITING ? "put" : "get");
    } else {
        finding->action =
            iotide_words(found->inquiry,
                         "Describe each rank's pieces with MPI_File_set_view and move them in one "
                         "MPI_File_%s_all, so that MPI-IO joins them.",
                         verb);
        finding->snippet =
            iotide_words(found->inquiry, "MPI_Info_set(info, \"romio_cb_%s\", \"enable\");", verb);
    }
}

static void conclude(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding)
{
    if (found->base < LEAST_CALLS && found->bytes < LEAST_CALLS * LARGEST_MEAN)
        return;
    finding->evidence =
        iotide_words(found->inquiry,
                     "The ranks that share %s made %s independent MPI-IO %s. These reached storage "
                     "as %s of %s on average.",
                     iotide_files_words(found), iotide_rough_count(found->calls).text,
                     iotide_directions_words(found),
                     iotide_count_str(found->inquiry, found->base, "scattered request"),
                     iotide_rough_size(found->bytes / found->base).text);
    advise(found, worst, finding);
}

const struct iotide_rule iotide_rule_independent_io = {examine, conclude};
