/* misaligned.c: requests of a block or more that begin inside a block, and so touch one more. */
#include "analysis/advice/rules.h"

enum { LEAST_CALLS_A_FILE = 16, LEAST_CALLS = 100, LEAST_STRIPE = 64 * IOTIDE_KIB };
/* The cache joins the partial blocks of one process that goes straight through a file. */
static const double STREAMING_WEIGHT = 0.25;

static void examine(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *use = iotide_use_in(file, IOTIDE_LAYER_POSIX);
    if (!use || !iotide_is_users_file(file))
        return;
    double calls = iotide_max(0, iotide_use_calls(use, IOTIDE_READING)) +
                   iotide_max(0, iotide_use_calls(use, IOTIDE_WRITING));
    if (calls < LEAST_CALLS_A_FILE)
        return;
    double misaligned = iotide_use_sum(use, IOTIDE_CLUE_FILE_NOT_ALIGNED);
    double block = (double)iotide_use_most(use, IOTIDE_CLUE_FILE_ALIGNMENT);
    if (misaligned < 0 && calls >= LEAST_CALLS)
        found->blind = "the input does not count misaligned requests";
    if (misaligned < calls / 2 || block <= 1 ||
        iotide_use_most(use, IOTIDE_CLUE_OFFSETS_INFERRED) > 0)
        return;
    struct iotide_charge charge = {0};
    bool counts[IOTIDE_DIRECTION_COUNT];
    for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++) {
        double own = iotide_use_calls(use, way);
        counts[way] = own > 0 && iotide_use_bytes(use, way) >= own * block;
        charge.base += counts[way] ? own : 0;
    }
    /* The counter does not tell reads from writes, so small requests may explain it. */
    charge.calls = iotide_min(misaligned, calls) - (calls - charge.base);
    for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++) {
        if (!counts[way] || charge.calls < iotide_max(LEAST_CALLS_A_FILE, charge.base / 2))
            continue;
        double own = iotide_use_calls(use, way);
        bool streams = use->users == 1 && iotide_jumps(use, way) < own / 2;
        double share = iotide_spared_share(use, way, own * charge.calls / charge.base, block);
        iotide_charge_share(&charge, way, share * (streams ? STREAMING_WEIGHT : 1));
    }
    iotide_blame(found, file, use, &charge);
}

static void conclude(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding)
{
    struct iotide_inquiry *inquiry = found->inquiry;
    if (found->calls < LEAST_CALLS)
        return;
    double block = (double)iotide_use_most(iotide_use_in(worst, IOTIDE_LAYER_POSIX),
                                           IOTIDE_CLUE_FILE_ALIGNMENT);
    finding->evidence = iotide_words(
        inquiry, "%s of %s requests to %s began inside a block of %s, and so touched one more.",
        iotide_rough_count(found->calls).text, iotide_rough_count(found->base).text,
        iotide_files_words(found), iotide_rough_size(block).text);
    finding->action =
        iotide_words(inquiry, "Pad the header and each record or rank's part to a multiple of %s.",
                     iotide_rough_size(block).text);
    if (iotide_use_in(worst, IOTIDE_LAYER_H5D))
        finding->snippet =
            iotide_words(inquiry, "H5Pset_alignment(fapl, %.0f, %.0f);", block, block);
    else if (iotide_use_in(worst, IOTIDE_LAYER_PNETCDF_VAR))
        finding->snippet =
            iotide_words(inquiry, "MPI_Info_set(info, \"nc_var_align_size\", \"%.0f\");", block);
    else if (iotide_use_in(worst, IOTIDE_LAYER_MPIIO) && block >= LEAST_STRIPE)
        finding->snippet =
            iotide_words(inquiry, "MPI_Info_set(info, \"striping_unit\", \"%.0f\");", block);
}

const struct iotide_rule iotide_rule_misaligned = {examine, conclude};
