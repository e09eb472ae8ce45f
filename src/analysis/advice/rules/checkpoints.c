/* checkpoints.c: periodic bursts of writes that the program waits for, and could compute through.
 */
#include "analysis/advice/rules.h"
#include "analysis/period/fourier.h"
#include "analysis/period/traffic.h"

enum { LEAST_BURSTS = 4, LEAST_BURST_BYTES = IOTIDE_MIB };
static const double LEAST_CONFIDENCE = 0.5, MOST_DUTY_CYCLE = 0.5;
/* On a busy node, the scheduler cuts steady writing into bursts that come faster than this. */
static const double LEAST_PERIOD_S = 0.05;
/* Below this share of the run the finding would not be listed, so the search for a period is
 * spared. */
static const double LEAST_SHARE = 0.01;

static bool overlaps_already(const struct iotide_surveyed_file *file)
{
    for (const struct iotide_use *use = file->uses; use < file->uses + file->use_count; use++) {
        double started = iotide_use_count(use, IOTIDE_CLUE_ASYNC_WRITES) +
                         iotide_use_count(use, IOTIDE_CLUE_SPLIT_WRITES);
        /* PnetCDF only queues its non-blocking writes. */
        if (use->layer != IOTIDE_LAYER_PNETCDF_VAR)
            started += iotide_use_count(use, IOTIDE_CLUE_NB_WRITES);
        if (started > 0 && started >= iotide_use_calls(use, IOTIDE_WRITING) / 2)
            return true;
    }
    return false;
}

static void examine(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *below = file->bottom ? file->bottom : file->uses;
    double bytes = iotide_use_bytes(below, IOTIDE_WRITING);
    if (bytes <= 0 || overlaps_already(file))
        return;
    double by_helpers = iotide_use_count(below, IOTIDE_CLUE_HELPER_WRITES);
    if (by_helpers > 0 && by_helpers > below->transfers[IOTIDE_WRITING] / 2) {
        if (bytes >= LEAST_BURST_BYTES)
            found->blind = "helper threads write, and the input does not say whether the program "
                           "waits for them";
        return;
    }
    struct iotide_charge charge = {.bytes = bytes};
    iotide_charge_share(&charge, IOTIDE_WRITING, 1);
    for (size_t i = 0; i < file->use_count; i++) {
        if (file->uses[i].is_outermost) {
            iotide_blame(found, file, &file->uses[i], &charge);
            charge.bytes = 0;
        }
    }
}

static struct iotide_phase phase_in(const struct iotide_periods *periods)
{
    const struct iotide_period *period = &periods->of[IOTIDE_WRITING];
    return periods->examined[IOTIDE_WRITING] && period->verdict == IOTIDE_VERDICT_PERIODIC
               ? period->main
               : iotide_unknown_phase();
}

static struct iotide_phase phase_of_writes(struct iotide_case *found)
{
    const struct iotide_inquiry *inquiry = found->inquiry;
    if (!inquiry->job->timelines.count || !iotide_fourier_is_built_in()) {
        found->blind = inquiry->job->timelines.count ? "this build cannot find periods"
                                                     : "the input has no timelines";
        return iotide_unknown_phase();
    }
    if (inquiry->options->periods)
        return phase_in(inquiry->options->periods);
    struct iotide_period_options options = iotide_period_defaults();
    struct iotide_traffic traffic;
    struct iotide_periods periods;
    struct iotide_error error;
    options.timelines_only = true;
    options.wanted[IOTIDE_READING] = options.reads_if_no_writes = false;
    bool failed = iotide_periods_of(inquiry->job, &options, &traffic, &periods, &error) < 0;
    struct iotide_phase phase = failed ? iotide_unknown_phase() : phase_in(&periods);
    iotide_periods_free(&periods);
    found->inquiry->failed |= failed;
    return phase;
}

static void conclude(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding)
{
    struct iotide_inquiry *inquiry = found->inquiry;
    if (found->bytes < LEAST_BURSTS * LEAST_BURST_BYTES ||
        (!inquiry->options->all && inquiry->advice->io_s >= 0 &&
         finding->stake_s < inquiry->job->wall_s * LEAST_SHARE))
        return;
    if (iotide_job_metadata(inquiry->job, IOTIDE_ASYNCHRONOUS_KEY)) {
        found->blind = "asynchronous calls are among the rest";
        return;
    }
    if (inquiry->advice->io_s < 0) {
        found->blind = "the input has no times of calls";
        return;
    }
    struct iotide_phase phase = phase_of_writes(found);
    double bursts = (double)phase.bursts;
    if (!(phase.confidence >= LEAST_CONFIDENCE && bursts >= LEAST_BURSTS &&
          phase.burst_bytes >= LEAST_BURST_BYTES && phase.period_s >= LEAST_PERIOD_S &&
          iotide_duty_cycle(&phase) <= MOST_DUTY_CYCLE &&
          found->bytes >= bursts * phase.burst_bytes / 2))
        return;
    /* The last burst has nothing to hide behind, and none can hide behind more than the pauses. */
    finding->stake_s *= iotide_min(1, (bursts - 1) * phase.burst_bytes / found->bytes);
    finding->stake_s =
        iotide_min(finding->stake_s, (bursts - 1) * (phase.period_s - phase.burst_s));
    finding->evidence = iotide_words(
        inquiry,
        "Every %s the job writes about %s to %s, %s times, and waits for the calls to return.",
        iotide_rough_duration(phase.period_s).text, iotide_rough_size(phase.burst_bytes).text,
        iotide_files_words(found), iotide_rough_count(bursts).text);
    finding->action = "Copy the state to a second buffer, and write that in the background while "
                      "the next steps run.";
    if (iotide_use_in(worst, IOTIDE_LAYER_H5D))
        finding->snippet = "H5Dwrite_async(dataset, type, memory, space, dxpl, copy, events);";
    else if (iotide_use_in(worst, IOTIDE_LAYER_MPIIO))
        finding->snippet = "MPI_File_iwrite_at_all(file, offset, copy, count, type, &request);";
    else
        finding->snippet = "pthread_create(&writer, NULL, write_checkpoint, copy);";
}

const struct iotide_rule iotide_rule_blocking_checkpoints = {examine, conclude};
