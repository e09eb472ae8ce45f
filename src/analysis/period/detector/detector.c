/* detector.c: covers a signal with phases, by searching again wherever a rhythm leaves off. */
#include "analysis/period/detector/detector.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/period/detector/rhythm.h"

/* These bound the time taken, whatever the signal. */
enum { MOST_SEARCHES = 40, MOST_BINS_SEARCHED = 1 << 22 };
/* Where calls outnumber bins, this part of the window is tried alone. */
enum { CLOSE_UP = 128 };

static const double SAME_PERIOD = 0.08;
static const double LEAST_COVER = 0.42;
static const double SURE = 0.95;

struct cover {
    const struct iotide_signal *signal;
    const struct iotide_period_options *options;
    struct iotide_period *result;
    size_t searches, bins_searched;
    /* From the search of the whole window. */
    double evidence, busy_share;
    size_t most_bursts;
    bool crowded;
};

static double length_of(struct iotide_span span)
{
    return span.end_s - span.start_s;
}

/* The chance that the rhythm is real and its period right within 5 %. The curve was set so that, on
 * labelled signals, answers are right about as often as it says. */
static double confidence_of(double evidence, double jitter, double gaps)
{
    double real = 1 / (1 + exp(-0.55 * (evidence - IOTIDE_ENOUGH_EVIDENCE)));
    double error = isnan(jitter) ? 0.1 / gaps : jitter / sqrt(gaps) / 2;
    return 0.99 * real * erf(0.05 / (M_SQRT2 * error + 1e-9));
}

static int cover_window(struct cover *cover, struct iotide_span window);

static double seconds_at(const struct iotide_search *search, double time)
{
    return search->bins.origin_s + time * search->bins.width_s;
}

/* The middle of the lull before a burst. */
static double lull_before(const struct iotide_search *search, const struct iotide_rhythm *rhythm,
                          size_t burst)
{
    return seconds_at(search, (rhythm->times[burst - 1] + 3 * rhythm->times[burst]) / 4);
}

/* Searches on each side of every change of period; the burst at a change belongs to both. Adds no
 * phases unless there turn out to be several that between them cover the rhythm. */
static int split_at_changes(struct cover *cover, const struct iotide_search *search,
                            const struct iotide_rhythm *rhythm, struct iotide_span whole)
{
    size_t bursts[IOTIDE_MOST_CHANGES], before = cover->result->phases.count;
    int changes = rhythm->from_spectrum ? 0 : iotide_rhythm_changes(rhythm, bursts);
    for (int i = 0; changes > 0 && i <= changes; i++) {
        struct iotide_span part = {
            i == 0 ? whole.start_s : lull_before(search, rhythm, bursts[i - 1]),
            i == changes ? whole.end_s : lull_before(search, rhythm, bursts[i] + 1)};
        if (cover_window(cover, part) != 0)
            return -1;
    }
    double covered_s = 0, shortest_s = INFINITY, longest_s = 0;
    for (size_t i = before; i < cover->result->phases.count; i++) {
        const struct iotide_phase *phase = &cover->result->phases.items[i];
        covered_s += length_of(phase->span);
        shortest_s = fmin(shortest_s, phase->period_s);
        longest_s = fmax(longest_s, phase->period_s);
    }
    if (covered_s < 0.8 * length_of(whole) || longest_s < (1 + SAME_PERIOD) * shortest_s)
        cover->result->phases.count = before;
    return 0;
}

static int add_rhythm(struct cover *cover, const struct iotide_search *search,
                      const struct iotide_rhythm *rhythm, struct iotide_phase *phase)
{
    if (iotide_rhythm_measure(search, rhythm, phase) != 0)
        return -1;
    phase->confidence = confidence_of(rhythm->evidence, rhythm->jitter, (double)rhythm->count - 1);
    size_t before = cover->result->phases.count;
    if (split_at_changes(cover, search, rhythm, phase->span) != 0)
        return -1;
    if (cover->result->phases.count > before)
        return 0;
    struct iotide_phase *added = iotide_push(&cover->result->phases);
    if (added)
        *added = *phase;
    return added ? 0 : -1;
}

static void note_whole_window(struct cover *cover, const struct iotide_search *search,
                              const struct iotide_choice *choice)
{
    struct iotide_period *result = cover->result;
    result->window = search->extent.span;
    result->bytes = search->extent.bytes;
    result->sample_count = search->bins.count;
    result->sampling_hz = 1 / search->bins.width_s;
    result->other_period_s = choice->other ? choice->other->period * search->bins.width_s : NAN;
    cover->evidence = choice->best ? -INFINITY : choice->evidence;
    cover->most_bursts = search->most_bursts;
    cover->crowded = search->extent.interval_count > search->bins.count / 3 &&
                     cover->signal->resolution_s == 0 && cover->options->sampling_hz == 0;
    /* The share of time with a fair part of the mean bandwidth, in slices that hide single calls.
     */
    size_t slices = search->bins.count < 100 ? search->bins.count : 100, busy = 0;
    double width = (double)search->bins.count / (double)slices;
    for (size_t i = 0; i < slices; i++)
        busy += iotide_search_bytes(search, (double)i * width, (double)(i + 1) * width) >
                0.1 * search->extent.bytes / (double)slices;
    cover->busy_share = slices ? (double)busy / (double)slices : 0;
}

static int cover_window(struct cover *cover, struct iotide_span window)
{
    if (cover->searches >= MOST_SEARCHES || cover->bins_searched >= MOST_BINS_SEARCHED)
        return 0;
    struct iotide_search search;
    struct iotide_choice choice = {0};
    struct iotide_phase phase;
    int status = iotide_search_open(&search, cover->signal, window, cover->options);
    if (status == 0)
        status = iotide_search_choose(&search, &choice);
    if (status == 0 && cover->searches == 0)
        note_whole_window(cover, &search, &choice);
    cover->searches++;
    cover->bins_searched += search.bins.count;
    bool found = status == 0 && choice.best;
    if (found)
        status = add_rhythm(cover, &search, choice.best, &phase);
    window = search.extent.span;
    iotide_search_close(&search);
    if (status != 0 || !found)
        return status;

    double least_s = fmin(2 * phase.period_s, length_of(cover->result->window) / 10);
    struct iotide_span before = {window.start_s, phase.span.start_s + phase.burst_s};
    struct iotide_span after = {phase.last_burst_s, window.end_s};
    if (phase.span.start_s - window.start_s > least_s && cover_window(cover, before) != 0)
        return -1;
    return window.end_s - phase.span.end_s > least_s ? cover_window(cover, after) : 0;
}

static int earliest_first(const void *a, const void *b)
{
    double x = ((const struct iotide_phase *)a)->span.start_s;
    double y = ((const struct iotide_phase *)b)->span.start_s;
    return (x > y) - (x < y);
}

static void join(struct iotide_phase *phase, const struct iotide_phase *next)
{
    double weight = (double)next->bursts / (double)(phase->bursts + next->bursts);
    phase->period_s += weight * (next->period_s - phase->period_s);
    phase->burst_s += weight * (next->burst_s - phase->burst_s);
    phase->burst_bytes += weight * (next->burst_bytes - phase->burst_bytes);
    phase->jitter += weight * (next->jitter - phase->jitter);
    phase->confidence = fmax(phase->confidence, next->confidence);
    phase->bursts += next->bursts - (next->span.start_s < phase->span.end_s);
    phase->missed_bursts += next->missed_bursts;
    phase->span.end_s = next->span.end_s;
    phase->last_burst_s = next->last_burst_s;
}

static const struct iotide_phase *longest_phase(const struct iotide_period *result)
{
    const struct iotide_phase *longest = result->phases.items;
    for (size_t i = 1; i < result->phases.count; i++)
        if (length_of(result->phases.items[i].span) > length_of(longest->span))
            longest = &result->phases.items[i];
    return longest;
}

/* Drops what is only the inside of one burst, and joins phases that only a pause has parted. */
static void tidy_phases(struct iotide_period *result)
{
    struct iotide_phase *phases = result->phases.items;
    qsort(phases, result->phases.count, sizeof *phases, earliest_first);
    double main_period_s = longest_phase(result)->period_s;
    size_t kept = 0;
    for (size_t i = 0; i < result->phases.count; i++) {
        if (length_of(phases[i].span) < main_period_s && phases[i].period_s < main_period_s / 20)
            continue;
        if (kept && fabs(log(phases[i].period_s / phases[kept - 1].period_s)) < SAME_PERIOD)
            join(&phases[kept - 1], &phases[i]);
        else
            phases[kept++] = phases[i];
    }
    result->phases.count = kept;
}

/* After a long set-up, a rhythm may take up little of the time and still be the job's. */
static bool matters_alone(const struct iotide_phase *phase, double time_share, double all_bytes)
{
    double byte_share = phase->burst_bytes * (double)phase->bursts / all_bytes;
    bool is_unbroken = (double)phase->bursts * phase->period_s > 0.8 * length_of(phase->span);
    return phase->confidence > SURE && is_unbroken && iotide_duty_cycle(phase) < 0.5 &&
           ((time_share > 0.05 && byte_share > 0.8) ||
            (time_share > 0.25 && phase->bursts > IOTIDE_LEAST_BURSTS + 1));
}

/* Any long signal has a regular stretch somewhere, so phases must cover a fair part of the time. A
 * short or doubtful one counts half. */
static bool phases_matter(const struct iotide_period *result)
{
    double covered = 0;
    for (size_t i = 0; i < result->phases.count; i++) {
        const struct iotide_phase *phase = &result->phases.items[i];
        double cycles = (double)phase->bursts + (double)phase->missed_bursts / 2;
        double share =
            fmin(cycles * phase->period_s, length_of(phase->span)) / length_of(result->window);
        if (result->phases.count == 1 && matters_alone(phase, share, result->bytes))
            return true;
        bool is_sure = phase->confidence > SURE && phase->bursts - phase->missed_bursts > 4;
        covered += is_sure || share > 0.65 ? share : share / 2;
    }
    return covered >= LEAST_COVER;
}

static enum iotide_verdict why_not(const struct cover *cover)
{
    if (cover->result->bytes <= 0)
        return IOTIDE_VERDICT_NO_DATA;
    if (cover->result->sample_count < 2 * IOTIDE_LEAST_BURSTS)
        return IOTIDE_VERDICT_TOO_SHORT;
    if (cover->busy_share > 0.85)
        return IOTIDE_VERDICT_STEADY;
    return cover->most_bursts < IOTIDE_LEAST_BURSTS ? IOTIDE_VERDICT_FEW_BURSTS
                                                    : IOTIDE_VERDICT_IRREGULAR;
}

static int detect_in(struct cover *cover, struct iotide_span window)
{
    struct iotide_period *result = cover->result;
    if (cover_window(cover, window) != 0)
        return -1;
    if (result->phases.count > 0)
        tidy_phases(result);
    if (phases_matter(result)) {
        result->verdict = IOTIDE_VERDICT_PERIODIC;
        result->main = *longest_phase(result);
    } else {
        result->phases.count = 0;
        result->verdict = why_not(cover);
        result->other_period_s = NAN;
        result->main.confidence = confidence_of(cover->evidence, 0, 1);
    }
    return 0;
}

int iotide_detect(const struct iotide_signal *signal, const struct iotide_period_options *options,
                  struct iotide_period *result)
{
    struct cover cover = {.signal = signal, .options = options, .result = result};
    if (detect_in(&cover, options->window) != 0)
        return -1;
    if (result->verdict != IOTIDE_VERDICT_STEADY || !cover.crowded)
        return 0;
    struct iotide_period whole = *result;
    struct iotide_span start = {whole.window.start_s,
                                whole.window.start_s + length_of(whole.window) / CLOSE_UP};
    cover = (struct cover){.signal = signal, .options = options, .result = result};
    if (detect_in(&cover, start) != 0)
        return -1;
    bool was_hidden = result->main.period_s * whole.sampling_hz < 2 * IOTIDE_LEAST_BURSTS;
    if (result->verdict != IOTIDE_VERDICT_PERIODIC || !was_hidden) {
        whole.phases = result->phases;
        whole.phases.count = 0;
        *result = whole;
    }
    return 0;
}

int iotide_describe_phase(const struct iotide_signal *signal, struct iotide_phase *phase)
{
    struct iotide_period_options options = iotide_period_defaults();
    struct iotide_search search;
    struct iotide_rhythm rhythm = {.jitter = NAN};
    int status = iotide_search_open(&search, signal, phase->span, &options);
    if (status == 0 && search.bins.count > 0)
        status = iotide_rhythm_lay_out(&search, phase->period_s / search.bins.width_s, &rhythm);
    if (status == 0 && rhythm.count >= 2) {
        double confidence = phase->confidence;
        status = iotide_rhythm_measure(&search, &rhythm, phase);
        phase->confidence = confidence;
    }
    iotide_search_close(&search);
    return status;
}
