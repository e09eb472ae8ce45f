/* ranks.c: one rank that the others wait for: it moves all the data, or more, or is slower. */
#include "analysis/advice/rules.h"

enum { LEAST_BYTES = 4 * IOTIDE_MIB, LEAST_RATIO = 2 };
static const double LEAST_SOLE_SHARE = 0.9, LEAST_LAG_S = 0.25;

enum fault { NO_FAULT, ONE_RANK, IMBALANCE, STRAGGLER };

static const char *const VERBS[] = {"read", "wrote"};

static enum fault fault_of(const struct iotide_rank_outlier *outlier, double ranks)
{
    if (outlier->rank < 0 || ranks < 2)
        return NO_FAULT;
    bool moves_more = outlier->bytes >= outlier->peer_bytes * LEAST_RATIO;
    if (outlier->bytes >= outlier->all_bytes * LEAST_SOLE_SHARE || outlier->peers < 1)
        return outlier->bytes >= LEAST_BYTES ? ONE_RANK : NO_FAULT;
    if (moves_more)
        return outlier->bytes >= LEAST_BYTES ? IMBALANCE : NO_FAULT;
    return outlier->seconds >= outlier->peer_seconds * LEAST_RATIO &&
                   outlier->seconds - outlier->peer_seconds >= LEAST_LAG_S
               ? STRAGGLER
               : NO_FAULT;
}

static double stake_of(const struct iotide_rank_outlier *outlier, enum fault fault, double ranks)
{
    if (fault == ONE_RANK)
        return outlier->seconds * (1 - 1 / iotide_min(ranks, IOTIDE_MOST_SPEED_UP));
    double lag_s = outlier->seconds - outlier->peer_seconds;
    /* What the slowest rank sheds, the others take on. */
    return fault == IMBALANCE ? lag_s * outlier->peers / (outlier->peers + 1) : lag_s;
}

/* Only Darshan, which measures no busy time, leaves out the ranks that did nothing. */
static bool lacks_ranks(const struct iotide_advice_context *context)
{
    const struct iotide_job *job = context->job;
    return (int64_t)context->processes->by_rank.count < context->processes->rank_count &&
           job->processes.count && job->processes.items[0].busy_s >= 0;
}

/* Several files are named after the evidence, as in any finding. */
static const char *about_file(const struct iotide_rule_state *state)
{
    return state->file_count == 1
               ? iotide_advice_printf(state->context, " That was in %s.", iotide_files_str(state))
               : "";
}

/* Of the directions with this fault, the one with more at stake; NULL if neither has it. */
static const struct iotide_rank_outlier *find(struct iotide_rule_state *state, enum fault fault,
                                              struct iotide_finding *finding, const char **verb)
{
    const struct iotide_balance *balance = &state->context->balance;
    const struct iotide_rank_outlier *outliers =
                                         fault == STRAGGLER ? balance->slowest : balance->busiest,
                                     *worst = NULL;
    double ranks = (double)state->context->processes->rank_count;
    if (lacks_ranks(state->context)) {
        state->blind_spot = "some ranks are not in the input";
        return NULL;
    }
    if (balance->lacks_slowest_rank)
        state->blind_spot = "some records are folded over all ranks";
    for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
        const struct iotide_rank_outlier *outlier = &outliers[direction];
        if (fault_of(outlier, ranks) == fault &&
            (!worst || stake_of(outlier, fault, ranks) > finding->stake_s)) {
            worst = outlier;
            finding->stake_s = stake_of(outlier, fault, ranks);
        }
    }
    if (!worst)
        return NULL;
    size_t direction = (size_t)(worst - outliers);
    *verb = VERBS[direction];
    finding->rank_count = 1;
    finding->worst_rank = worst->rank;
    iotide_attribute_to_rank(state, worst->rank, direction);
    return worst;
}

static void conclude_one_rank(struct iotide_rule_state *state,
                              const struct iotide_file_stats *worst, struct iotide_finding *finding)
{
    (void)worst;
    const char *verb;
    const struct iotide_rank_outlier *outlier = find(state, ONE_RANK, finding, &verb);
    if (!outlier)
        return;
    finding->evidence = iotide_advice_printf(
        state->context, "Rank %lld %s %s of the %s that all %s %s. It took %s.%s",
        (long long)outlier->rank, verb,
        iotide_rough_percent(outlier->bytes / outlier->all_bytes).text,
        iotide_rough_size(outlier->all_bytes).text,
        iotide_count_str(state->context, (double)state->context->processes->rank_count, "rank"),
        verb, iotide_rough_duration(outlier->seconds).text, about_file(state));
    finding->action =
        verb == VERBS[IOTIDE_READING]
            ? "Let each rank read its own part, with MPI-IO or parallel HDF5 (H5Pset_fapl_mpio). "
              "If every rank needs all of the data, one read and a broadcast is right as it is."
            : "Let each rank write its own part, with MPI-IO or parallel HDF5 (H5Pset_fapl_mpio), "
              "in place of gathering it all in one.";
    finding->snippet = iotide_advice_printf(
        state->context, "MPI_File_%s_at_all(file, my_offset, my_part, count, type, &status);",
        verb == VERBS[IOTIDE_READING] ? "read" : "write");
}

static const char *comparison(struct iotide_rule_state *state,
                              const struct iotide_rank_outlier *outlier, const char *verb)
{
    const struct iotide_job *job = state->context->job;
    const char *host =
        outlier->process < job->processes.count ? job->processes.items[outlier->process].host : "";
    return iotide_advice_printf(
        state->context, "Rank %lld%s%s %s %s in %s, against an average of %s in %s for %s.%s",
        (long long)outlier->rank, *host ? " on " : "", host, verb,
        iotide_rough_size(outlier->bytes).text, iotide_rough_duration(outlier->seconds).text,
        iotide_rough_size(outlier->peer_bytes).text,
        iotide_rough_duration(outlier->peer_seconds).text,
        iotide_count_str(state->context, outlier->peers, "other rank"), about_file(state));
}

static void conclude_imbalance(struct iotide_rule_state *state,
                               const struct iotide_file_stats *worst,
                               struct iotide_finding *finding)
{
    (void)worst;
    const char *verb;
    const struct iotide_rank_outlier *outlier = find(state, IMBALANCE, finding, &verb);
    if (!outlier)
        return;
    finding->evidence = comparison(state, outlier, verb);
    finding->action = "Share the data out by bytes, not by the number of files or records. "
                      "Collective MPI-IO does that for a shared file.";
}

static void conclude_straggler(struct iotide_rule_state *state,
                               const struct iotide_file_stats *worst,
                               struct iotide_finding *finding)
{
    (void)worst;
    const char *verb;
    const struct iotide_rank_outlier *outlier = find(state, STRAGGLER, finding, &verb);
    if (!outlier)
        return;
    finding->evidence = comparison(state, outlier, verb);
    finding->action =
        "Its share of the data does not explain that. Compare its calls with the "
        "others' (iotide summary --all). If they are alike, suspect its node or the "
        "server that holds its files (lfs getstripe), and see if it moves in another run.";
}

const struct iotide_rule iotide_rule_one_rank = {NULL, conclude_one_rank};
const struct iotide_rule iotide_rule_imbalance = {NULL, conclude_imbalance};
const struct iotide_rule iotide_rule_straggler = {NULL, conclude_straggler};
