/* detector.c: covers a signal with phases. It searches the whole window for a burst train, and then
 * recursively what lies before it, after it, and on each side of a change point within it. */
#include "analysis/period/detector/detector.h"

#include <math.h>

#include "analysis/period/detector/burst_train.h"

/* These bound the time taken, whatever the signal. */
enum { MOST_SEARCHES = 40, MOST_BINS_SEARCHED = 1 << 22 };
/* If many calls share each bin, a short period is invisible. When such I/O looks steady, the first
 * 1/128 of the window is searched alone, in finer bins. */
enum { ZOOM_FACTOR = 128 };

struct phase_cover {
    const struct iotide_signal *signal;
    const struct iotide_period_options *options;
    struct iotide_period *result;
    size_t searches, bins_searched;
    /* From the search of the whole window. */
    double evidence, busy_share;
    size_t most_bursts;
    bool crowded;
};

/* The probability that the train is no accident (a logistic function of the evidence) and that its
 * period is right within 5 % (from the standard error). bench/period_families.py checks that
 * answers are right about as often as this says. */
static double confidence_of(double evidence, double jitter, double gaps)
{
    double genuine = 1 / (1 + exp(-0.55 * (evidence - IOTIDE_ENOUGH_EVIDENCE)));
    double error = isnan(jitter) ? 0.1 / gaps : jitter / sqrt(gaps) / 2;
    return 0.99 * genuine * erf(0.05 / (M_SQRT2 * error + 1e-9));
}

static int cover_window(struct phase_cover *cover, struct iotide_span window);

static double seconds_at(const struct iotide_search *search, double time)
{
    return search->bins.origin_s + time * search->bins.width_s;
}

/* A time in the idle interval before a burst: a quarter of the gap ahead of its onset. */
static double idle_before(const struct iotide_search *search,
                          const struct iotide_burst_train *train, size_t burst)
{
    return seconds_at(search, (train->times[burst - 1] + 3 * train->times[burst]) / 4);
}

/* Searches on each side of every change point; the burst at a change belongs to both sides. The
 * phases found are discarded unless they differ in period and cover 80 % of the train. */
static int split_at_changes(struct phase_cover *cover, const struct iotide_search *search,
                            const struct iotide_burst_train *train, struct iotide_span whole)
{
    size_t bursts[IOTIDE_MOST_CHANGES], before = cover->result->phases.count;
    size_t listed_before = cover->result->bursts.count;
    int changes = train->from_spectrum ? 0 : iotide_train_change_points(train, bursts);
    for (int i = 0; changes > 0 && i <= changes; i++) {
        struct iotide_span part = {
            i == 0 ? whole.start_s : idle_before(search, train, bursts[i - 1]),
            i == changes ? whole.end_s : idle_before(search, train, bursts[i] + 1)};
        if (cover_window(cover, part) != 0)
            return -1;
    }
    double covered_s = 0, shortest_s = INFINITY, longest_s = 0;
    for (size_t i = before; i < cover->result->phases.count; i++) {
        const struct iotide_phase *phase = &cover->result->phases.items[i];
        covered_s += iotide_span_length(phase->span);
        shortest_s = fmin(shortest_s, phase->period_s);
        longest_s = fmax(longest_s, phase->period_s);
    }
    if (covered_s < 0.8 * iotide_span_length(whole) ||
        longest_s < (1 + IOTIDE_SAME_PERIOD) * shortest_s) {
        cover->result->phases.count = before;
        cover->result->bursts.count = listed_before;
    }
    return 0;
}

static int add_train(struct phase_cover *cover, const struct iotide_search *search,
                     const struct iotide_burst_train *train, struct iotide_phase *phase)
{
    if (iotide_train_measure(search, train, phase) != 0)
        return -1;
    phase->confidence = confidence_of(train->evidence, train->jitter, (double)train->count - 1);
    size_t before = cover->result->phases.count;
    if (split_at_changes(cover, search, train, phase->span) != 0)
        return -1;
    if (cover->result->phases.count > before)
        return 0;
    if (iotide_append(&cover->result->phases, *phase) != 0)
        return -1;
    return cover->options->list_bursts ? iotide_train_list_bursts(search, train, cover->result) : 0;
}

static void note_whole_window(struct phase_cover *cover, const struct iotide_search *search,
                              const struct iotide_train_choice *choice)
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
    /* The share of 100 slices, wide enough to hide single calls, that reach a tenth of the mean. */
    size_t slices = search->bins.count < 100 ? search->bins.count : 100, busy = 0;
    double width = (double)search->bins.count / (double)slices;
    for (size_t i = 0; i < slices; i++)
        busy += iotide_search_bytes(search, (double)i * width, (double)(i + 1) * width) >
                0.1 * search->extent.bytes / (double)slices;
    cover->busy_share = slices ? (double)busy / (double)slices : 0;
}

/* Whether every bin is within half of the mean. The first and last may be partly outside the I/O,
 * and are left out. */
static bool is_steady(const struct iotide_search *search)
{
    size_t count = search->bins.count;
    if (count < 3)
        return false;
    double mean = (search->totals[count - 1] - search->totals[1]) / (double)(count - 2);
    for (size_t i = 1; i + 1 < count; i++)
        if (!(fabs(search->bins.values[i] - mean) < mean / 2))
            return false;
    return true;
}

static int cover_window(struct phase_cover *cover, struct iotide_span window)
{
    if (cover->searches >= MOST_SEARCHES || cover->bins_searched >= MOST_BINS_SEARCHED)
        return 0;
    struct iotide_search search;
    struct iotide_train_choice choice = {.evidence = -INFINITY};
    struct iotide_phase phase;
    int status = iotide_search_open(&search, cover->signal, window, cover->options);
    if (status == 0 && !(cover->options->skips_steady_io && is_steady(&search)))
        status = iotide_search_choose(&search, &choice);
    if (status == 0 && cover->searches == 0)
        note_whole_window(cover, &search, &choice);
    cover->searches++;
    cover->bins_searched += search.bins.count;
    bool found = status == 0 && choice.best;
    if (found)
        status = add_train(cover, &search, choice.best, &phase);
    window = search.extent.span;
    iotide_search_close(&search);
    if (status != 0 || !found)
        return status;

    double least_s = fmin(2 * phase.period_s, iotide_span_length(cover->result->window) / 10);
    struct iotide_span before = {window.start_s, phase.span.start_s + phase.burst_s};
    struct iotide_span after = {phase.last_burst_s, window.end_s};
    if (phase.span.start_s - window.start_s > least_s && cover_window(cover, before) != 0)
        return -1;
    /* The last phase predicts the next burst, so even a short remainder is searched. */
    return window.end_s - phase.span.end_s > phase.period_s / 20 ? cover_window(cover, after) : 0;
}

static enum iotide_verdict verdict_without_period(const struct phase_cover *cover)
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

static int detect_in(struct phase_cover *cover, struct iotide_span window)
{
    struct iotide_period *result = cover->result;
    if (cover_window(cover, window) != 0)
        return -1;
    const struct iotide_phase *longest = iotide_settle_phases(result);
    if (longest) {
        result->verdict = IOTIDE_VERDICT_PERIODIC;
        result->main = *longest;
    } else {
        result->phases.count = result->bursts.count = 0;
        result->verdict = verdict_without_period(cover);
        result->other_period_s = NAN;
        result->main.confidence = confidence_of(cover->evidence, 0, 1);
    }
    return 0;
}

int iotide_detect(const struct iotide_signal *signal, const struct iotide_period_options *options,
                  struct iotide_period *result)
{
    struct phase_cover cover = {.signal = signal, .options = options, .result = result};
    if (detect_in(&cover, options->window) != 0)
        return -1;
    if (result->verdict != IOTIDE_VERDICT_STEADY || !cover.crowded)
        return 0;
    struct iotide_period whole = *result;
    struct iotide_span start = {whole.window.start_s,
                                whole.window.start_s +
                                    iotide_span_length(whole.window) / ZOOM_FACTOR};
    cover = (struct phase_cover){.signal = signal, .options = options, .result = result};
    if (detect_in(&cover, start) != 0)
        return -1;
    /* The zoom's answer stands only if the period was too short for the whole window's bins. */
    bool was_hidden = result->main.period_s * whole.sampling_hz < 2 * IOTIDE_LEAST_BURSTS;
    if (result->verdict != IOTIDE_VERDICT_PERIODIC || !was_hidden) {
        whole.phases = result->phases;
        whole.bursts = result->bursts;
        whole.phases.count = whole.bursts.count = 0;
        *result = whole;
    }
    return 0;
}

int iotide_describe_phase(const struct iotide_signal *signal, struct iotide_phase *phase)
{
    struct iotide_period_options options = iotide_period_defaults();
    struct iotide_search search;
    struct iotide_burst_train train = {.jitter = NAN};
    int status = iotide_search_open(&search, signal, phase->span, &options);
    if (status == 0 && search.bins.count > 0)
        status = iotide_train_of_period(&search, phase->period_s / search.bins.width_s, &train);
    if (status == 0 && train.count >= 2) {
        double confidence = phase->confidence;
        status = iotide_train_measure(&search, &train, phase);
        phase->confidence = confidence;
    }
    iotide_search_close(&search);
    return status;
}
