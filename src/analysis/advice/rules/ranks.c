/* ranks.c: one rank that the others wait for: it moves all the data, or more, or is slower. */
#include "analysis/advice/rules.h"

enum { LEAST_BYTES = 4 * IOTIDE_MIB, LEAST_RATIO = 2 };
static const double LEAST_SOLE_SHARE = 0.9, LEAST_LAG_S = 0.25;

enum fault { NO_FAULT, ONE_RANK, IMBALANCE, STRAGGLER };

static const char *const VERBS[] = {"read", "wrote"};

static enum fault fault_of(const struct iotide_spread *spread, double ranks)
{
    if (spread->rank < 0 || ranks < 2)
        return NO_FAULT;
    bool moves_more = spread->bytes >= spread->peer_bytes * LEAST_RATIO;
    if (spread->bytes >= spread->all_bytes * LEAST_SOLE_SHARE || spread->peers < 1)
        return spread->bytes >= LEAST_BYTES ? ONE_RANK : NO_FAULT;
    if (moves_more)
        return spread->bytes >= LEAST_BYTES ? IMBALANCE : NO_FAULT;
    return spread->seconds >= spread->peer_seconds * LEAST_RATIO &&
                   spread->seconds - spread->peer_seconds >= LEAST_LAG_S
               ? STRAGGLER
               : NO_FAULT;
}

static double stake_of(const struct iotide_spread *spread, enum fault fault, double ranks)
{
    if (fault == ONE_RANK)
        return spread->seconds * (1 - 1 / iotide_min(ranks, IOTIDE_MOST_SPEED_UP));
    double lag_s = spread->seconds - spread->peer_seconds;
    /* What the slowest rank sheds, the others take on. */
    return fault == IMBALANCE ? lag_s * spread->peers / (spread->peers + 1) : lag_s;
}

/* Only Darshan, which measures no busy time, leaves out the ranks that did nothing. */
static bool lacks_ranks(const struct iotide_inquiry *inquiry)
{
    const struct iotide_job *job = inquiry->job;
    return (int64_t)inquiry->lanes.by_rank.count < inquiry->lanes.rank_count &&
           job->processes.count && job->processes.items[0].busy_s >= 0;
}

/* Several files are named after the evidence, as in any finding. */
static const char *about_file(const struct iotide_case *found)
{
    return found->file_count == 1
               ? iotide_words(found->inquiry, " That was in %s.", iotide_files_words(found))
               : "";
}

/* Of the directions with this fault, the one with more at stake; NULL if neither has it. */
static const struct iotide_spread *find(struct iotide_case *found, enum fault fault,
                                        struct iotide_finding *finding, const char **verb)
{
    const struct iotide_balance *balance = &found->inquiry->balance;
    const struct iotide_spread *spreads = fault == STRAGGLER ? balance->slowest : balance->busiest,
                               *worst = NULL;
    double ranks = (double)found->inquiry->lanes.rank_count;
    if (lacks_ranks(found->inquiry)) {
        found->blind = "some ranks are not in the input";
        return NULL;
    }
    if (balance->is_blurred)
        found->blind = "some records are folded over all ranks";
    for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++) {
        const struct iotide_spread *spread = &spreads[way];
        if (fault_of(spread, ranks) == fault &&
            (!worst || stake_of(spread, fault, ranks) > finding->stake_s)) {
            worst = spread;
            finding->stake_s = stake_of(spread, fault, ranks);
        }
    }
    if (!worst)
        return NULL;
    size_t way = (size_t)(worst - spreads);
    *verb = VERBS[way];
    finding->rank_count = 1;
    finding->worst_rank = worst->rank;
    iotide_blame_rank(found, worst->rank, way);
    return worst;
}

static void conclude_one_rank(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                              struct iotide_finding *finding)
{
    (void)worst;
    const char *verb;
    const struct iotide_spread *spread = find(found, ONE_RANK, finding, &verb);
    if (!spread)
        return;
    finding->evidence = iotide_words(
        found->inquiry, "Rank %lld %s %s of the %s that all %s %s. It took %s.%s",
        (long long)spread->rank, verb, iotide_rough_percent(spread->bytes / spread->all_bytes).text,
        iotide_rough_size(spread->all_bytes).text,
        iotide_count_str(found->inquiry, (double)found->inquiry->lanes.rank_count, "rank"), verb,
        iotide_rough_duration(spread->seconds).text, about_file(found));
    finding->action =
        verb == VERBS[IOTIDE_READING]
            ? "Let each rank read its own part, with MPI-IO or parallel HDF5 (H5Pset_fapl_mpio). "
              "If every rank needs all of the data, one read and a broadcast is right as it is."
            : "Let each rank write its own part, with MPI-IO or parallel HDF5 (H5Pset_fapl_mpio), "
              "in place of gathering it all in one.";
    finding->snippet = iotide_words(
        found->inquiry, "MPI_File_%s_at_all(file, my_offset, my_part, count, type, &status);",
        verb == VERBS[IOTIDE_READING] ? "read" : "write");
}

static const char *comparison(struct iotide_case *found, const struct iotide_spread *spread,
                              const char *verb)
{
    const struct iotide_job *job = found->inquiry->job;
    const char *host =
        spread->lane < job->processes.count ? job->processes.items[spread->lane].host : "";
    return iotide_words(
        found->inquiry, "Rank %lld%s%s %s %s in %s, against an average of %s in %s for %s.%s",
        (long long)spread->rank, *host ? " on " : "", host, verb,
        iotide_rough_size(spread->bytes).text, iotide_rough_duration(spread->seconds).text,
        iotide_rough_size(spread->peer_bytes).text,
        iotide_rough_duration(spread->peer_seconds).text,
        iotide_count_str(found->inquiry, spread->peers, "other rank"), about_file(found));
}

static void conclude_imbalance(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                               struct iotide_finding *finding)
{
    (void)worst;
    const char *verb;
    const struct iotide_spread *spread = find(found, IMBALANCE, finding, &verb);
    if (!spread)
        return;
    finding->evidence = comparison(found, spread, verb);
    finding->action = "Share the data out by bytes, not by the number of files or records. "
                      "Collective MPI-IO does that for a shared file.";
}

static void conclude_straggler(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                               struct iotide_finding *finding)
{
    (void)worst;
    const char *verb;
    const struct iotide_spread *spread = find(found, STRAGGLER, finding, &verb);
    if (!spread)
        return;
    finding->evidence = comparison(found, spread, verb);
    finding->action =
        "Its share of the data does not explain that. Compare its calls with the "
        "others' (iotide summary --all). If they are alike, suspect its node or the "
        "server that holds its files (lfs getstripe), and see if it moves in another run.";
}

const struct iotide_rule iotide_rule_one_rank = {NULL, conclude_one_rank};
const struct iotide_rule iotide_rule_imbalance = {NULL, conclude_imbalance};
const struct iotide_rule iotide_rule_straggler = {NULL, conclude_straggler};
