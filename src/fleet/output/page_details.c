/* page_details.c: the fleet report's section for each cluster: parallel coordinates on shared
 * axes, access sizes, and throughput over time. */
#include <ctype.h>
#include <math.h>

#include "fleet/output/page.h"
#include "fleet/output/phrases.h"
#include "output/report/sections.h"

/* The clusters share one budget of lines and dots, which bounds the size of the file. */
enum { LINE_BUDGET = 1200, MOST_LINES_PER_CLUSTER = 60, DOT_BUDGET_PER_LINE = 5, NAMES_SHOWN = 3 };

static const struct {
    enum iotide_feature feature;
    const char *name;
} AXES[] = {
    {IOTIDE_FEATURE_READ, "Read"},           {IOTIDE_FEATURE_READ_ONLY, "R files"},
    {IOTIDE_FEATURE_WRITE_ONLY, "W files"},  {IOTIDE_FEATURE_UNIQUE, "Unique"},
    {IOTIDE_FEATURE_SEQUENTIAL, "In order"}, {IOTIDE_FEATURE_CONSECUTIVE, "No gap"},
    {IOTIDE_FEATURE_MISALIGNED, "Misalign"}, {IOTIDE_FEATURE_BYTES, "Bytes"},
    {IOTIDE_FEATURE_OPERATIONS, "Calls"},    {IOTIDE_FEATURE_FILES, "Files"},
    {IOTIDE_FEATURE_PROCESSES, "Procs"},     {IOTIDE_FEATURE_RUN_TIME, "Time"},
    {IOTIDE_FEATURE_OPENS, "Opens"},         {IOTIDE_FEATURE_SEEKS, "Seeks"},
    {IOTIDE_FEATURE_STATS, "Stats"},         {IOTIDE_FEATURE_SYNCS, "Syncs"},
};
enum { AXIS_COUNT = IOTIDE_COUNT_OF(AXES) };

struct shared_axes {
    const struct iotide_population *population;
    double low[AXIS_COUNT], high[AXIS_COUNT], means[AXIS_COUNT];
    size_t lines; /* for each cluster */
};

static struct shared_axes axes_for(const struct iotide_clusters *clusters)
{
    const struct iotide_population *population = clusters->population;
    size_t lines = LINE_BUDGET / clusters->count + 1;
    struct shared_axes axes = {
        population, .lines = lines < MOST_LINES_PER_CLUSTER ? lines : MOST_LINES_PER_CLUSTER};
    for (size_t axis = 0; axis < AXIS_COUNT; axis++) {
        axes.high[axis] = iotide_feature_is_share(AXES[axis].feature);
        axes.low[axis] = iotide_feature_is_share(AXES[axis].feature) ? 0 : INFINITY;
    }
    for (size_t i = 0; i < population->members.count; i++) {
        for (size_t axis = 0; axis < AXIS_COUNT; axis++) {
            double value = iotide_member_features(population, i)[AXES[axis].feature];
            axes.low[axis] = fmin(axes.low[axis], value);
            axes.high[axis] = fmax(axes.high[axis], value);
            axes.means[axis] += value / (double)population->members.count;
        }
    }
    return axes;
}

static struct iotide_datum on_axis(const struct shared_axes *axes, size_t axis, double value,
                                   const char *label)
{
    double range = axes->high[axis] - axes->low[axis];
    double height = range > 0 ? (value - axes->low[axis]) / range : 0;
    return (struct iotide_datum){(double)axis, round(height * 1000) / 1000, .label = label};
}

static const char *tooltip(struct iotide_doc *doc, const char *whose, size_t axis, double value)
{
    return iotide_doc_format(doc, "%s, %s: %s", whose, iotide_feature_label(AXES[axis].feature),
                             iotide_feature_text(AXES[axis].feature, value).text);
}

/* The n-th of `most` members that are spread evenly over the cluster's history. */
static size_t sampled(const struct iotide_cluster *cluster, size_t n, size_t most)
{
    return cluster->members[cluster->size > most ? n * cluster->size / most : n];
}

static void add_axes(struct iotide_chart *chart, const struct shared_axes *axes)
{
    struct iotide_mark *ends =
                           iotide_chart_mark(chart, IOTIDE_SHAPE_LABELS, IOTIDE_COLOUR_FAINT, NULL),
                       *posts =
                           iotide_chart_mark(chart, IOTIDE_SHAPE_LINE, IOTIDE_COLOUR_FAINT, NULL);
    for (size_t axis = 0; axis < AXIS_COUNT; axis++) {
        double x = (double)axis;
        struct iotide_number low = iotide_feature_text(AXES[axis].feature, axes->low[axis]),
                             high = iotide_feature_text(AXES[axis].feature, axes->high[axis]);
        iotide_mark_add(ends, (struct iotide_datum){x, -0.07, .label = low.text});
        iotide_mark_add(ends, (struct iotide_datum){x, 1.07, .label = high.text});
        iotide_mark_add(posts, (struct iotide_datum){x, .y = 0});
        iotide_mark_add(posts, (struct iotide_datum){x, .y = 1});
        iotide_mark_add(posts, (struct iotide_datum){x, .y = NAN});
    }
}

static void add_coordinates(struct iotide_doc *doc, const struct shared_axes *axes,
                            const struct iotide_cluster *cluster)
{
    const char *names[AXIS_COUNT];
    for (size_t axis = 0; axis < AXIS_COUNT; axis++)
        names[axis] = AXES[axis].name;
    struct iotide_chart *chart = iotide_doc_chart(
        doc, &(struct iotide_chart_plan){.title = "Behaviour",
                                         .x = {.names = names, .name_count = AXIS_COUNT},
                                         .y = {.low = -0.13, .high = 1.13, .is_hidden = true},
                                         .height = 210});
    add_axes(chart, axes);
    struct iotide_mark *jobs = iotide_chart_mark(chart, IOTIDE_SHAPE_LINE, IOTIDE_COLOUR_READ,
                                                 "Its jobs"),
                       *all = iotide_chart_mark(chart, IOTIDE_SHAPE_DOTS, IOTIDE_COLOUR_GOLD,
                                                "Mean of all jobs"),
                       *median = iotide_chart_mark(chart, IOTIDE_SHAPE_LINE, IOTIDE_COLOUR_STRONG,
                                                   "Its median");
    for (size_t n = 0; n < axes->lines && n < cluster->size; n++) {
        const float *features =
            iotide_member_features(axes->population, sampled(cluster, n, axes->lines));
        for (size_t axis = 0; axis < AXIS_COUNT; axis++)
            iotide_mark_add(jobs, on_axis(axes, axis, features[AXES[axis].feature], NULL));
        iotide_mark_add(jobs, (struct iotide_datum){.y = NAN});
    }
    for (size_t axis = 0; axis < AXIS_COUNT; axis++) {
        double mean = axes->means[axis], own = cluster->medians[AXES[axis].feature];
        iotide_mark_add(all, on_axis(axes, axis, mean, tooltip(doc, "All jobs", axis, mean)));
        iotide_mark_add(median, on_axis(axes, axis, own, tooltip(doc, "Median", axis, own)));
    }
}

static void add_sizes(struct iotide_doc *doc, const struct iotide_cluster *cluster)
{
    const char *names[IOTIDE_SIZE_BIN_COUNT];
    for (size_t bin = 0; bin < IOTIDE_SIZE_BIN_COUNT; bin++)
        names[bin] = iotide_size_bin_title(doc, bin);
    const double *shares = cluster->means + IOTIDE_FEATURE_SIZES;
    const struct iotide_series series[] = {
        {"Read", IOTIDE_COLOUR_READ, shares},
        {"Write", IOTIDE_COLOUR_WRITE, shares + IOTIDE_SIZE_BIN_COUNT}};
    struct iotide_chart *chart = iotide_doc_chart(
        doc, &(struct iotide_chart_plan){.title = "Access sizes, as shares of a job's calls",
                                         .panel_width = IOTIDE_HALF_WIDTH,
                                         .x = {.quantity = IOTIDE_AS_SHARE, .high = 1},
                                         .y = {.names = names, .name_count = IOTIDE_SIZE_BIN_COUNT},
                                         .height = 190});
    iotide_chart_bars(chart, series, IOTIDE_COUNT_OF(series), true);
}

static void add_history(struct iotide_doc *doc, const struct shared_axes *axes,
                        const struct iotide_cluster *cluster)
{
    size_t most = axes->lines * DOT_BUDGET_PER_LINE;
    struct iotide_chart *chart = iotide_doc_chart(
        doc, &(struct iotide_chart_plan){
                 .title = cluster->size > most
                              ? iotide_doc_format(doc, "Throughput of %zu of its jobs", most)
                              : "Throughput of its jobs",
                 .panel_width = IOTIDE_HALF_WIDTH,
                 .x = {.quantity = IOTIDE_AS_DATE, .is_tight = true},
                 .y = {.quantity = IOTIDE_AS_RATE, .is_log = true, .is_tight = true},
                 .height = 190});
    struct iotide_mark *dots = iotide_chart_mark(chart, IOTIDE_SHAPE_DOTS, IOTIDE_COLOUR_SKY, NULL);
    for (size_t n = 0; n < most && n < cluster->size; n++) {
        const struct iotide_fleet_job *member =
            &axes->population->members.items[sampled(cluster, n, most)];
        if (member->start_time >= 0 && member->throughput > 0)
            iotide_mark_add(dots, (struct iotide_datum){round(member->start_time),
                                                        .y = ceil(member->throughput)});
    }
}

static void add_card(struct iotide_doc *doc, const struct iotide_clusters *clusters, size_t index)
{
    const struct iotide_cluster *cluster = &clusters->items[index];
    struct iotide_phrase title = iotide_traits_phrase(&cluster->traits, 2);
    const char *traits = "";
    title.text[0] = (char)toupper((unsigned char)title.text[0]);
    for (size_t i = 0; i < cluster->traits.count; i++)
        traits =
            iotide_doc_format(doc, "%s%s%s%s", traits, i ? "; " : "Compared with other jobs:  ",
                              iotide_trait_phrase(&cluster->traits.items[i]).text,
                              i + 1 == cluster->traits.count ? "." : "");
    iotide_doc_card(
        doc, &(struct iotide_card){.severity = IOTIDE_DOC_SEVERITY_NOTICE,
                                   .tag = iotide_doc_format(doc, "Cluster %zu", index + 1),
                                   .aside = iotide_doc_format(
                                       doc, "%s · %s",
                                       iotide_amount_phrase((int64_t)cluster->size, "job").text,
                                       iotide_size_text(cluster->bytes).text),
                                   .title = title.text,
                                   .text = traits});
    iotide_doc_fact(doc, "Programs", iotide_names_phrase(&cluster->programs, NAMES_SHOWN).text);
    iotide_doc_fact(doc, "Users", iotide_names_phrase(&cluster->users, NAMES_SHOWN).text);
    iotide_doc_fact(doc, "Throughput", iotide_throughput_phrase(&cluster->throughput).text);
    iotide_doc_fact(doc, "Typical job", clusters->population->members.items[cluster->typical].log);
}

void iotide_add_cluster_details(struct iotide_doc *doc, const struct iotide_clusters *clusters)
{
    struct shared_axes axes = axes_for(clusters);
    iotide_doc_section(doc, "details", "Each cluster");
    iotide_doc_text(doc, IOTIDE_DOC_SEVERITY_QUIET,
                    "Each line is a job, with at most %zu from a cluster. The first seven axes are "
                    "shares: of bytes that were read; of files that were only read, only written, "
                    "or used by one process; and of accesses that were in order, without a gap, or "
                    "misaligned. The others are logarithmic, and span all jobs.",
                    axes.lines);
    for (size_t i = 0; i < clusters->count; i++) {
        add_card(doc, clusters, i);
        add_coordinates(doc, &axes, &clusters->items[i]);
        add_sizes(doc, &clusters->items[i]);
        add_history(doc, &axes, &clusters->items[i]);
    }
}
