/* collective_rounds.c: collective calls whose data passes through a few small buffers, so that all
 * ranks meet many times a call. */
#include "analysis/advice/rules.h"

enum { LEAST_ROUNDS = 16, LARGEST_MEAN = 2 * IOTIDE_MIB, LEAST_CALLS = 100 };
/* Of the time that ranks spend beyond what the slowest aggregator spends on storage. */
static const double SPARED_SHARE = 0.5;

struct aggregators {
    double count, slowest_s;
};

static struct aggregators aggregators_of(const struct iotide_survey *survey,
                                         const struct iotide_use *below, size_t way)
{
    struct aggregators found = {0};
    double even_part = iotide_use_bytes(below, way) / (double)below->users;
    for (size_t at = 0; at < below->row_count; at++) {
        struct iotide_use one = iotide_use_of_row(survey, below, at);
        double count = iotide_use_bytes(&one, way) >= even_part / 2;
        double seconds = iotide_usage_seconds(&one.usage);
        if (one.users > 1) {
            double slowest = (double)iotide_use_cell(&one, 0, IOTIDE_CLUE_SLOWEST_RANK_BYTES);
            count = iotide_min((double)one.users, round((double)iotide_usage_bytes(&one.usage) /
                                                        iotide_max(1, slowest)));
            seconds = iotide_max(
                seconds / iotide_max(1, count),
                iotide_double_of(iotide_use_cell(&one, 0, IOTIDE_CLUE_F_SLOWEST_RANK_TIME)));
        }
        found.count += count;
        found.slowest_s = iotide_max(found.slowest_s, seconds);
    }
    return found;
}

/* The calls that an aggregator makes for each collective call. */
static double rounds_of(const struct iotide_use *mpi, const struct iotide_use *below, size_t way,
                        double aggregators)
{
    double collective = iotide_collective_calls(mpi, way);
    if (collective < iotide_use_calls(mpi, way) / 2 || collective < 1 || aggregators < 1)
        return 0;
    return iotide_use_calls(below, way) / aggregators / (collective / (double)mpi->users);
}

static void examine(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *mpi = iotide_use_in(file, IOTIDE_LAYER_MPIIO);
    const struct iotide_use *below = mpi && mpi->users > 1 ? file->bottom : NULL;
    struct iotide_charge charge = {0};
    for (size_t way = 0; below && way < IOTIDE_DIRECTION_COUNT; way++) {
        double calls = iotide_use_calls(below, way), bytes = iotide_use_bytes(below, way);
        if (calls < LEAST_CALLS || bytes <= 0 || bytes > calls * LARGEST_MEAN)
            continue;
        struct aggregators aggregators = aggregators_of(&found->inquiry->survey, below, way);
        double rounds = rounds_of(mpi, below, way, aggregators.count);
        if (rounds < LEAST_ROUNDS)
            continue;
        double mean_s = iotide_usage_seconds(&mpi->usage) / (double)mpi->users;
        iotide_charge_share(&charge, way, (1 - aggregators.slowest_s / mean_s) * SPARED_SHARE);
        charge.calls += calls;
        charge.bytes += bytes;
        charge.base = iotide_max(charge.base, rounds);
    }
    iotide_blame(found, file, mpi, &charge);
}

static void conclude(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding)
{
    const struct iotide_charge *charge = &found->suspects[0].charge;
    const struct iotide_use *mpi = iotide_use_in(worst, IOTIDE_LAYER_MPIIO);
    size_t way = iotide_worst_direction(found);
    struct aggregators aggregators = aggregators_of(&found->inquiry->survey, worst->bottom, way);
    finding->evidence = iotide_words(
        found->inquiry,
        "A collective call on %s took about %s rounds, in each of which %s of %s moved %s. A rank "
        "spent %s in MPI-IO. The aggregators spent %s each on storage, and the slowest %s.",
        worst->object->name, iotide_rough_count(charge->base).text,
        iotide_rough_count(aggregators.count).text,
        iotide_count_str(found->inquiry, (double)mpi->users, "rank"),
        iotide_rough_size(charge->bytes / charge->calls).text,
        iotide_rough_duration(iotide_usage_seconds(&mpi->usage) / (double)mpi->users).text,
        iotide_rough_duration(iotide_usage_seconds(&worst->bottom->usage) / aggregators.count).text,
        iotide_rough_duration(aggregators.slowest_s).text);
    if (!(iotide_use_count(mpi, IOTIDE_CLUE_VIEWS) > 0) &&
        iotide_use_bytes(mpi, way) >= iotide_use_calls(mpi, way) * IOTIDE_MIB) {
        finding->action = "Each rank's request is large and in one piece, so there is nothing to "
                          "join: turn collective buffering off.";
        finding->snippet =
            iotide_words(found->inquiry, "MPI_Info_set(info, \"romio_cb_%s\", \"disable\");",
                         way == IOTIDE_WRITING ? "write" : "read");
        return;
    }
    finding->action =
        worst->layout
            ? "On Lustre a round is one stripe: make the file with larger "
              "stripes, and raise cb_nodes to a multiple of their count."
            : "Give the aggregators larger buffers, and raise cb_nodes to have more of them.";
    finding->snippet = worst->layout ? "MPI_Info_set(info, \"striping_unit\", \"16777216\");"
                                     : "MPI_Info_set(info, \"cb_buffer_size\", \"16777216\");";
}

const struct iotide_rule iotide_rule_collective_rounds = {examine, conclude};
