/* amplification.c: a library's calls that become far more bytes, or far more calls, below it. */
#include "analysis/advice/rules.h"

enum {
    LEAST_MORE_CALLS = 8,
    LEAST_CALLS = 1000,
    LARGEST_MEAN = 64 * IOTIDE_KIB,
    LEAST_EXCESS = 4 * IOTIDE_MIB
};
/* A plain copy or checksum of the file in the same job doubles the reads. */
static const double LEAST_MORE_BYTES[] = {3, 1.9};

static bool has_more_bytes(const struct iotide_use *above, const struct iotide_use *below,
                           size_t way)
{
    double asked = iotide_use_bytes(above, way);
    return asked > 0 && iotide_use_bytes(below, way) >= asked * LEAST_MORE_BYTES[way];
}

static bool has_more_calls(const struct iotide_use *above, const struct iotide_use *below,
                           size_t way)
{
    double asked = iotide_use_calls(above, way), calls = iotide_use_calls(below, way);
    return asked > 0 && calls >= asked * LEAST_MORE_CALLS &&
           iotide_use_bytes(below, way) < calls * LARGEST_MEAN;
}

/* The library reads what lies between the pieces of a write, to write it back with them. */
static bool reads_to_write(const struct iotide_use *above, const struct iotide_use *below)
{
    return iotide_use_calls(above, IOTIDE_READING) == 0 &&
           has_more_bytes(above, below, IOTIDE_WRITING);
}

/* More bytes cost time in storage. More calls cost it in the library too, which prepares each. */
static void examine(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *above = file->use_count > 1 ? file->library : NULL;
    const struct iotide_use *below = above ? file->bottom : NULL;
    struct iotide_charge for_bytes = {0}, for_calls = {0};
    for (size_t way = 0; below && way < IOTIDE_DIRECTION_COUNT; way++) {
        bool more_bytes = has_more_bytes(above, below, way);
        if ((!more_bytes && !has_more_calls(above, below, way)) ||
            iotide_needs_collective(file, way) || iotide_cuts_chunks(file, way))
            continue;
        if (more_bytes) {
            double excess = iotide_use_bytes(below, way) - iotide_use_bytes(above, way);
            iotide_charge_share(&for_bytes, way, excess / iotide_use_bytes(below, way));
            for_bytes.bytes += excess;
        } else {
            double spared = iotide_use_calls(below, way) - iotide_use_calls(above, way);
            iotide_charge_share(&for_calls, way,
                                iotide_spared_share(below, way, spared, iotide_call_bytes(file)));
            for_calls.calls += spared;
        }
    }
    if (for_bytes.activities >> IOTIDE_WRITING & 1 && reads_to_write(above, below))
        iotide_charge_share(&for_bytes, IOTIDE_READING, 1);
    iotide_blame(found, file, below, &for_bytes);
    iotide_blame(found, file, above, &for_calls);
}

static void advise(const struct iotide_surveyed_file *worst, const struct iotide_use *above,
                   size_t way, struct iotide_finding *finding)
{
    const struct iotide_use *below = worst->bottom;
    bool more_bytes = has_more_bytes(above, below, way);
    if (iotide_use_in(worst, IOTIDE_LAYER_MPIIO) && more_bytes) {
        finding->action =
            "MPI-IO moves the gaps between the pieces too (data sieving). Lay the "
            "data out so that one call covers a range with no gaps, or try without sieving.";
        finding->snippet = way == IOTIDE_WRITING
                               ? "MPI_Info_set(info, \"romio_ds_write\", \"disable\");"
                               : "MPI_Info_set(info, \"romio_ds_read\", \"disable\");";
        if (worst->layout && way == IOTIDE_WRITING &&
            iotide_use_count(iotide_use_in(worst, IOTIDE_LAYER_MPIIO), IOTIDE_CLUE_COLL_WRITES) > 0)
            finding->snippet = "MPI_Info_set(info, \"romio_lustre_ds_in_coll\", \"disable\");";
    } else if (above->layer == IOTIDE_LAYER_H5D && more_bytes) {
        finding->action =
            "HDF5 moves what lies around a selection: its sieve buffer, whole chunks, "
            "or fill values. Select along the last dimension, or use chunks shaped like the "
            "access.";
        finding->snippet = way == IOTIDE_WRITING ? "H5Pset_fill_time(dcpl, H5D_FILL_TIME_NEVER);"
                                                 : "H5Pset_sieve_buf_size(fapl, 4096);";
    } else if (above->layer == IOTIDE_LAYER_H5D) {
        finding->action =
            "Each chunk, or each run of a selection, is a call of its own. Use chunks "
            "of about 1 MiB, and select whole rows.";
        finding->snippet = "H5Pset_chunk(dcpl, rank, larger_chunk);";
    } else {
        finding->action = "Each piece of a request is a call of its own. Lay the data out so that "
                          "the pieces touch, or let collective buffering join them.";
        finding->snippet = way == IOTIDE_WRITING
                               ? "MPI_Info_set(info, \"romio_cb_write\", \"enable\");"
                               : "MPI_Info_set(info, \"romio_cb_read\", \"enable\");";
    }
}

static void conclude(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding)
{
    struct iotide_inquiry *inquiry = found->inquiry;
    const struct iotide_use *above = worst->library, *below = worst->bottom;
    size_t way = iotide_worst_direction(found);
    const char *noun = way == IOTIDE_WRITING ? "write" : "read";
    if (found->calls < LEAST_CALLS && found->bytes < LEAST_EXCESS)
        return;
    finding->evidence = iotide_words(
        inquiry, "%s in %s at the %s layer became %s in %s at the %s layer, for %s.",
        iotide_rough_size(iotide_use_bytes(above, way)).text,
        iotide_count_str(inquiry, iotide_use_calls(above, way), noun),
        iotide_layer_name(above->layer), iotide_rough_size(iotide_use_bytes(below, way)).text,
        iotide_count_str(inquiry, iotide_use_calls(below, way), noun),
        iotide_layer_name(below->layer), worst->object->name);
    if (reads_to_write(above, below) && iotide_use_calls(below, IOTIDE_READING) > 0)
        finding->evidence = iotide_words(
            inquiry, "%s They also took %s that the program never asked for.", finding->evidence,
            iotide_count_str(inquiry, iotide_use_calls(below, IOTIDE_READING), "read"));
    advise(worst, above, way, finding);
}

const struct iotide_rule iotide_rule_amplification = {examine, conclude};
