/* mpi_waits.c: large independent calls that take far longer than the calls beneath them, as when
 * the ranks queue for a lock on the file. */
#include "analysis/advice/rules.h"
#include "base/fixed_text.h"

enum { LEAST_MEAN = 256 * IOTIDE_KIB, LEAST_RATIO = 2 };
static const double LEAST_WAIT_S = 0.1;
/* On NFS, taking and dropping a lock also moves data, which would have to move anyway. */
static const double SPARED_SHARE = 0.5;

/* `base` is the seconds beneath, and `calls` those in MPI-IO. */
static void examine(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *mpi = iotide_use_in(file, IOTIDE_LAYER_MPIIO);
    const struct iotide_use *below = mpi && mpi->users > 1 ? file->bottom : NULL;
    struct iotide_charge charge = {0};
    for (size_t way = 0; below && way < IOTIDE_DIRECTION_COUNT; way++) {
        double calls = iotide_use_calls(mpi, way), bytes = iotide_use_bytes(mpi, way);
        double above_s = mpi->usage.seconds[way], below_s = below->usage.seconds[way];
        /* MPI-IO may put off opening the file until the first call. */
        below_s += iotide_max(0, below->usage.seconds[IOTIDE_METADATA] -
                                     iotide_max(0, mpi->usage.seconds[IOTIDE_METADATA]));
        if (calls <= 0 || bytes < calls * LEAST_MEAN || iotide_collective_calls(mpi, way) > 0 ||
            iotide_use_bytes(below, way) < bytes / 2 || below_s <= 0 ||
            above_s < below_s * LEAST_RATIO ||
            above_s - below_s < LEAST_WAIT_S * (double)mpi->users ||
            iotide_needs_collective(file, way))
            continue;
        iotide_charge_share(&charge, way, (1 - below_s / above_s) * SPARED_SHARE);
        charge.calls += above_s;
        charge.base += below_s;
        charge.bytes += bytes;
    }
    iotide_blame(found, file, mpi, &charge);
}

static void conclude(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding)
{
    const struct iotide_job *job = found->inquiry->job;
    uint32_t mount = worst->object->mount;
    finding->evidence = iotide_words(
        found->inquiry,
        "Independent MPI-IO %s of %s took %s over all ranks, but the calls beneath them only %s. "
        "The rest most likely went on waiting for file locks.",
        iotide_directions_words(found), iotide_files_words(found),
        iotide_rough_duration(found->calls).text, iotide_rough_duration(found->base).text);
    if (mount != IOTIDE_NONE && iotide_starts_with(job->mounts.items[mount].type, "nfs")) {
        finding->action = "On NFS, MPI-IO locks the file around each call. Put the file on a "
                          "parallel file system, or give each rank a file of its own.";
        return;
    }
    finding->action = "Leave atomic mode off, and give each rank a range that no other writes. If "
                      "the data is scattered in memory, pack it first.";
    finding->snippet = "MPI_File_set_atomicity(file, 0);";
}

const struct iotide_rule iotide_rule_mpi_waits = {examine, conclude};
