/* page_clusters.c: the fleet report's overview of the clusters: a dendrogram, box plots of
 * throughput, and a table. */
#include <stdlib.h>

#include "fleet/output/fleet.h"
#include "fleet/output/page.h"
#include "fleet/output/phrases.h"

enum { ROW_HEIGHT = 30 };

/* Where a branch of the dendrogram is drawn. A cluster takes one row; its sub-branches are
 * hidden. */
struct branch_layout {
    size_t first_row, rows, taken; /* `taken`: rows assigned to its children so far */
    double y;
};

/* "3 · flow3d" */
static const char *cluster_name(struct iotide_doc *doc, const struct iotide_clusters *clusters,
                                size_t index)
{
    return iotide_doc_format(doc, "%zu · %.40s", index + 1,
                             iotide_name_or_unknown(clusters->items[index].programs.items->name));
}

static bool is_drawn(const struct iotide_hdbscan_branch *branches, size_t index)
{
    return branches[branches[index].parent].cluster == IOTIDE_NONE;
}

static void lay_out_branches(const struct iotide_hdbscan *found, struct branch_layout *layout)
{
    const struct iotide_hdbscan_branch *branches = found->branches.items;
    for (size_t i = found->branches.count; i-- > 1;) {
        if (branches[i].cluster != IOTIDE_NONE)
            layout[i].rows = 1;
        layout[branches[i].parent].rows += layout[i].rows;
    }
    for (size_t i = 1; i < found->branches.count; i++) {
        struct branch_layout *parent = &layout[branches[i].parent];
        layout[i].first_row = parent->first_row + parent->taken;
        parent->taken += layout[i].rows;
    }
    for (size_t i = found->branches.count; i-- > 1;) {
        if (branches[i].cluster != IOTIDE_NONE)
            layout[i].y = (double)layout[i].first_row;
        layout[branches[i].parent].y += layout[i].y / 2;
    }
}

static struct iotide_chart *chart_of_rows(struct iotide_doc *doc, const char *title,
                                          const char *caption, struct iotide_axis x,
                                          const char *const *names, size_t count)
{
    return iotide_doc_chart(doc,
                            &(struct iotide_chart_plan){.title = title,
                                                        .caption = caption,
                                                        .panel_width = IOTIDE_HALF_WIDTH,
                                                        .x = x,
                                                        .y = {.names = names, .name_count = count},
                                                        .height = ROW_HEIGHT * (unsigned)count});
}

static void draw_tree(struct iotide_doc *doc, const struct iotide_clusters *clusters,
                      const struct branch_layout *layout, const char *const *names)
{
    const struct iotide_hdbscan_branch *branches = clusters->found.branches.items;
    struct iotide_chart *chart = chart_of_rows(
        doc, "Cluster tree",
        "Clusters that join sooner are more alike. A bar spans the distances over which its "
        "cluster stands apart; a thicker one has more jobs.",
        (struct iotide_axis){.title = "Distance between jobs"}, names, clusters->count);
    struct iotide_mark *lines = iotide_chart_mark(chart, IOTIDE_SHAPE_SEGMENTS, IOTIDE_COLOUR_FAINT,
                                                  NULL),
                       *bars = iotide_chart_mark(chart, IOTIDE_SHAPE_BARS, IOTIDE_COLOUR_SKY, NULL);
    for (size_t i = 1; i < clusters->found.branches.count; i++) {
        const struct iotide_hdbscan_branch *branch = &branches[i];
        double y = layout[i].y;
        if (!is_drawn(branches, i))
            continue;
        const char *label =
            iotide_doc_format(doc, "%s, apart up to a distance of %.2f",
                              iotide_amount_phrase(branch->size, "job").text, branch->born_at);
        iotide_mark_add(lines,
                        (struct iotide_datum){branch->ends_at, y, branch->born_at, y, label});
        iotide_mark_add(lines, (struct iotide_datum){branch->born_at, y, branch->born_at,
                                                     layout[branch->parent].y, label});
        if (branch->cluster == IOTIDE_NONE)
            continue;
        double half = 0.06 + 0.34 * branch->size / (double)clusters->items->size;
        iotide_mark_add(bars, (struct iotide_datum){branch->ends_at, y - half, branch->born_at,
                                                    y + half, label});
    }
}

static void draw_throughputs(struct iotide_doc *doc, const struct iotide_clusters *clusters,
                             const struct branch_layout *layout, const char *const *names)
{
    const struct iotide_hdbscan_branch *branches = clusters->found.branches.items;
    struct iotide_chart *chart = chart_of_rows(
        doc, "Throughput within each",
        "The box holds half of the jobs and the line 80 %. Throughput plays no part in the "
        "clustering, so a wide spread means that the same I/O ran at different speeds.",
        (struct iotide_axis){
            .title = "Throughput", .quantity = IOTIDE_AS_RATE, .is_log = true, .is_tight = true},
        names, clusters->count);
    struct iotide_mark *lines = iotide_chart_mark(chart, IOTIDE_SHAPE_SEGMENTS, IOTIDE_COLOUR_FAINT,
                                                  NULL),
                       *boxes =
                           iotide_chart_mark(chart, IOTIDE_SHAPE_BARS, IOTIDE_COLOUR_SKY, NULL),
                       *medians = iotide_chart_mark(chart, IOTIDE_SHAPE_SEGMENTS,
                                                    IOTIDE_COLOUR_STRONG, NULL);
    for (size_t i = 1; i < clusters->found.branches.count; i++) {
        if (branches[i].cluster == IOTIDE_NONE || !is_drawn(branches, i))
            continue;
        const struct iotide_quantiles *it = &clusters->items[branches[i].cluster].throughput;
        struct iotide_phrase label = iotide_throughput_phrase(it);
        double y = layout[i].y, half = 0.25;
        if (!it->count)
            continue;
        iotide_mark_add(lines, (struct iotide_datum){it->p10, y, it->p90, y, label.text});
        iotide_mark_add(boxes,
                        (struct iotide_datum){it->p25, y - half, it->p75, y + half, label.text});
        iotide_mark_add(
            medians, (struct iotide_datum){it->median, y - half, it->median, y + half, label.text});
    }
}

static void add_charts(struct iotide_doc *doc, const struct iotide_clusters *clusters)
{
    const struct iotide_hdbscan_branch *branches = clusters->found.branches.items;
    struct branch_layout *layout = calloc(clusters->found.branches.count, sizeof *layout);
    const char **names = calloc(clusters->count, sizeof *names);
    if (layout && names) {
        lay_out_branches(&clusters->found, layout);
        for (size_t i = 1; i < clusters->found.branches.count; i++)
            if (branches[i].cluster != IOTIDE_NONE && is_drawn(branches, i))
                names[layout[i].first_row] = cluster_name(doc, clusters, branches[i].cluster);
        draw_tree(doc, clusters, layout, names);
        draw_throughputs(doc, clusters, layout, names);
    } else if (doc) {
        doc->failed = true;
    }
    free(layout);
    free(names);
}

void iotide_add_clusters(struct iotide_doc *doc, const struct iotide_clusters *clusters)
{
    iotide_doc_section(doc, "clusters", "Kinds of job");
    if (!clusters->count) {
        iotide_doc_text(doc, IOTIDE_DOC_SEVERITY_PLAIN, "%s",
                        iotide_no_clusters_phrase(clusters).text);
        return;
    }
    iotide_doc_text(doc, IOTIDE_DOC_SEVERITY_PLAIN,
                    "By how they use storage, the jobs fall into %zu clusters of at least %zu, "
                    "which leaves %s in none.",
                    clusters->count, clusters->options.min_size,
                    iotide_amount_phrase((int64_t)clusters->noise, "job").text);
    add_charts(doc, clusters);
    struct iotide_table_writer table =
        iotide_table_as_doc(doc, IOTIDE_FULL_WIDTH, "All clusters", NULL);
    iotide_clusters_table(&table, clusters);
    iotide_add_cluster_details(doc, clusters);
}
