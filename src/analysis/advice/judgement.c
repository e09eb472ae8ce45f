#include "analysis/advice/judgement.h"

#include <ctype.h>

#include "analysis/advice/places.h"

/* docs/advise.md gives the reasons. */
static const double NEGLIGIBLE_SHARE = 0.02, NEGLIGIBLE_S = 0.001;
static const double LEAST_SHARES[] = {
    [IOTIDE_SEVERITY_LOW] = 0.01, [IOTIDE_SEVERITY_MEDIUM] = 0.05, [IOTIDE_SEVERITY_HIGH] = 0.2};
static const double STARVED_SHARE = 0.2;
static const double LEAST_UNTIMED_BYTES = 4 << 20; /* a process */

static bool has_times(const struct iotide_survey *survey)
{
    for (size_t layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_layer_view *view = survey->views[layer];
        for (size_t i = 0; view && i < IOTIDE_ACTIVITY_COUNT; i++)
            for (size_t row = 0; view->reader.seconds[i] && row < view->table->row_count; row++)
                if (iotide_column_get_double(view->reader.seconds[i], row) >= 0)
                    return true;
    }
    return false;
}

void iotide_judge_time(struct iotide_inquiry *inquiry)
{
    const struct iotide_job *job = inquiry->job;
    struct iotide_advice *advice = inquiry->advice;
    bool is_timed = has_times(&inquiry->survey);
    for (uint32_t i = 0; i < inquiry->lanes.all.count; i++) {
        double busy_s = i < job->processes.count ? job->processes.items[i].busy_s : IOTIDE_UNKNOWN;
        double most_s = busy_s >= 0 ? busy_s : job->wall_s;
        double spent_s = iotide_load_of(&inquiry->spent, i);
        if (most_s >= 0 && spent_s > most_s)
            inquiry->lanes.all.items[i].scale = most_s / spent_s;
        else if (spent_s == 0 && busy_s > 0)
            inquiry->failed |= iotide_load_add(&inquiry->lanes, &inquiry->spent, i, busy_s) < 0;
        is_timed |= busy_s >= 0;
    }
    /* A job that was watched and has no records did nothing. */
    if (!is_timed && (job->objects.count || job->timelines.count || job->regions.paths.count ||
                      !iotide_job_is_complete(job)))
        return;
    advice->io_s = iotide_load_wall_s(&inquiry->lanes, &inquiry->spent);
    if (job->wall_s > 0)
        advice->io_s = iotide_min(advice->io_s, job->wall_s);
    advice->io_share = iotide_known_ratio(advice->io_s, job->wall_s);
    advice->is_negligible = advice->io_s < NEGLIGIBLE_S ||
                            (advice->io_share >= 0 && advice->io_share < NEGLIGIBLE_SHARE);
}

static void weigh(const struct iotide_inquiry *inquiry, struct iotide_finding *finding)
{
    const struct iotide_advice *advice = inquiry->advice;
    finding->stake_s = advice->io_s >= 0 ? iotide_max(0, iotide_min(finding->stake_s, advice->io_s))
                                         : IOTIDE_UNKNOWN;
    finding->stake_share = iotide_known_ratio(finding->stake_s, inquiry->job->wall_s);
    if (advice->is_negligible || (finding->stake_s >= 0 && finding->stake_s < NEGLIGIBLE_S))
        return;
    finding->severity = finding->stake_share < 0 ? IOTIDE_SEVERITY_LOW : IOTIDE_SEVERITY_HIGH;
    while (finding->severity > IOTIDE_SEVERITY_INFO && finding->stake_share >= 0 &&
           finding->stake_share < LEAST_SHARES[finding->severity])
        finding->severity--;
}

static void add_blind_spot(struct iotide_inquiry *inquiry, const char *rule, const char *reason)
{
    struct iotide_blind_spot *spot = iotide_push(&inquiry->advice->blind_spots);
    if (spot)
        *spot = (struct iotide_blind_spot){rule, reason};
    inquiry->failed |= !spot;
}

static void add_finding(struct iotide_inquiry *inquiry, const struct iotide_finding *finding)
{
    struct iotide_finding *place = iotide_push(&inquiry->advice->findings);
    inquiry->failed |= !place;
    if (!place)
        return;
    for (; place > inquiry->advice->findings.items && place[-1].stake_s < finding->stake_s; place--)
        place[0] = place[-1];
    *place = *finding;
}

void iotide_judge_case(struct iotide_case *found)
{
    struct iotide_inquiry *inquiry = found->inquiry;
    struct iotide_finding finding = {.rule = found->name,
                                     .title = found->title,
                                     .snippet = "",
                                     .rank_count = IOTIDE_UNKNOWN,
                                     .worst_rank = IOTIDE_UNKNOWN};
    struct iotide_surveyed_file worst;
    if (found->file_count) {
        iotide_survey_file(&inquiry->survey, found->suspects[0].object, &worst);
        finding.stake_s = iotide_load_wall_s(&inquiry->lanes, &found->load);
        iotide_name_ranks(found, &finding);
    }
    if (found->file_count || !found->rule->examine)
        found->rule->conclude(found, found->file_count ? &worst : NULL, &finding);
    if (!finding.evidence) {
        if (found->blind)
            add_blind_spot(inquiry, found->name, found->blind);
        return;
    }
    weigh(inquiry, &finding);
    inquiry->advice->minor_count += finding.severity == IOTIDE_SEVERITY_INFO;
    if (finding.severity == IOTIDE_SEVERITY_INFO && !inquiry->options->all)
        return;
    iotide_name_places(found, &finding);
    add_finding(inquiry, &finding);
}

static const char *verdict_of(struct iotide_inquiry *inquiry, const char *subject)
{
    const struct iotide_advice *advice = inquiry->advice;
    const struct iotide_finding *top = advice->findings.items;
    if (advice->io_s < 0)
        return "The input does not say how long I/O took, so no finding has a time at stake.";
    if (advice->io_s == 0)
        return iotide_words(inquiry, "%s is negligible: there was none.", subject);
    if (advice->is_negligible && !(advice->io_share >= 0 && advice->io_share < NEGLIGIBLE_SHARE))
        return iotide_words(inquiry, "%s is negligible: about %s in all.", subject,
                            iotide_rough_duration(advice->io_s).text);
    const char *cost = iotide_words(inquiry, "about %s", iotide_rough_duration(advice->io_s).text);
    if (advice->io_share >= 0)
        cost = iotide_words(inquiry, "%s of this %s run (%s)", cost,
                            iotide_rough_duration(inquiry->job->wall_s).text,
                            iotide_rough_percent(advice->io_share).text);
    if (advice->is_negligible)
        return iotide_words(inquiry, "%s is negligible: %s.", subject, cost);
    if (!top || top->severity == IOTIDE_SEVERITY_INFO)
        return iotide_words(inquiry, "%s takes %s, and no fault stands out.", subject, cost);
    return iotide_words(inquiry, "%s takes %s, of which about %s is lost to %c%s.", subject, cost,
                        iotide_rough_duration(top->stake_s).text, tolower(*top->title),
                        top->title + 1);
}

/* A loader's workers may do their I/O outside the loop's regions, so the wait is set against all
 * of the job's I/O. That can clear storage, and cannot convict it. */
static const char *about_starving(struct iotide_inquiry *inquiry, bool is_partial)
{
    if (inquiry->job->regions.paths.count < 2)
        return "";
    if (!inquiry->regions.nodes && iotide_region_tree_of(inquiry->job, &inquiry->regions) < 0) {
        inquiry->failed = true;
        return "";
    }
    const struct iotide_region_node *loop = iotide_most_starved_loop(&inquiry->regions);
    if (!loop || loop->waiting_share < STARVED_SHARE)
        return "";
    double io_s = inquiry->advice->io_s,
           waiting_s =
               loop->waiting_share * loop->metrics[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE].mean;
    bool is_cleared = !is_partial && io_s >= 0 && io_s < waiting_s / 2;
    return iotide_words(inquiry, " The loop '%.100s' waits for input for %s of its time%s.",
                        loop->name, iotide_rough_percent(loop->waiting_share).text,
                        is_cleared ? ", mostly not because of I/O: try more workers or cheaper "
                                     "decoding"
                                   : "");
}

static double mapped_bytes(const struct iotide_job *job)
{
    const struct iotide_table *table = &job->layers[IOTIDE_LAYER_MMAP];
    struct iotide_usage_reader reader;
    double bytes = 0;
    if (table->row_count)
        iotide_usage_reader_for(job, IOTIDE_LAYER_MMAP, &reader);
    for (size_t row = 0; row < table->row_count; row++) {
        struct iotide_usage usage = iotide_usage_of_row(&reader, row);
        bytes += iotide_max(0, (double)iotide_usage_bytes(&usage));
    }
    return bytes;
}

/* Bytes that moved with no call to time. True if there are enough of them to matter. */
static bool add_untimed(struct iotide_inquiry *inquiry, double bytes, const char *how)
{
    bool matters =
        bytes > LEAST_UNTIMED_BYTES * iotide_max(1, (double)inquiry->job->processes.count);
    if (matters)
        add_blind_spot(inquiry, NULL,
                       iotide_words(inquiry, "up to %s moved %s, in a time that is not known",
                                    iotide_rough_size(bytes).text, how));
    return matters;
}

static bool has_asynchronous_calls(const struct iotide_survey *survey)
{
    const struct iotide_layer_view *view = survey->views[IOTIDE_LAYER_POSIX];
    for (size_t way = 0; view && way < IOTIDE_DIRECTION_COUNT; way++) {
        const struct iotide_column *calls =
            view->clues[iotide_clue_for(IOTIDE_CLUE_ASYNC_READS, way)];
        for (size_t row = 0; calls && row < view->table->row_count; row++)
            if (iotide_column_get(calls, row) > 0)
                return true;
    }
    return iotide_job_metadata(survey->job, IOTIDE_ASYNCHRONOUS_KEY) != NULL;
}

void iotide_judge_job(struct iotide_inquiry *inquiry)
{
    const struct iotide_job *job = inquiry->job;
    int64_t network = IOTIDE_UNKNOWN;
    for (size_t i = 0; i < job->processes.count; i++) {
        const struct iotide_process *process = &job->processes.items[i];
        network = iotide_known_sum(
            network, iotide_known_sum(process->network_read, process->network_written));
    }
    bool is_partial = !iotide_job_is_complete(job);
    if (is_partial)
        add_blind_spot(inquiry, NULL, "the log is incomplete");
    is_partial |= add_untimed(
        inquiry, (double)iotide_known_sum(job->unattributed_read, job->unattributed_written),
        "without a recorded call");
    is_partial |= add_untimed(inquiry, (double)network, "over the network");
    is_partial |= add_untimed(inquiry, mapped_bytes(job), "through mmap");
    if (!inquiry->advice->is_negligible && has_asynchronous_calls(&inquiry->survey))
        add_blind_spot(inquiry, NULL,
                       "some I/O is asynchronous, and the program may compute while it goes on");
    const char *verdict = verdict_of(inquiry, is_partial ? "The I/O that was timed" : "I/O");
    inquiry->advice->verdict =
        iotide_words(inquiry, "%s%s", verdict, about_starving(inquiry, is_partial));
}
