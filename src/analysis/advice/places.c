#include "analysis/advice/places.h"

#include "analysis/advice/costs.h"

/* A region's calls are like a file's if their mean sizes are within this factor. */
enum { LIKE_SIZE = 4 };
static const double LEAST_TELLING_SHARE = 0.1;

static void name_files(const struct iotide_case *found, struct iotide_finding *finding)
{
    finding->file_count = found->file_count;
    finding->files.count = found->suspect_count;
    for (size_t i = 0; i < found->suspect_count; i++) {
        const struct iotide_object *object =
            &found->inquiry->job->objects.items[found->suspects[i].object];
        finding->files.items[i] = (struct iotide_culprit){
            object->name, iotide_known_ratio(found->suspects[i].seconds, found->seconds),
            object->kind == IOTIDE_OBJECT_SYSTEM || object->kind == IOTIDE_OBJECT_FOLDED};
    }
}

/* A rank counts if it loses a tenth of what the worst one does. */
void iotide_name_ranks(const struct iotide_case *found, struct iotide_finding *finding)
{
    const struct iotide_lanes *lanes = &found->inquiry->lanes;
    double most_s = found->load.common;
    for (size_t i = 0; i < lanes->all.count; i++) {
        if (lanes->all.items[i].rank >= 0 && iotide_load_of(&found->load, i) > most_s) {
            most_s = iotide_load_of(&found->load, i);
            finding->worst_rank = lanes->all.items[i].rank;
        }
    }
    if (!lanes->rank_count || !(most_s > 0))
        return;
    struct iotide_map seen = {0};
    bool is_all = found->load.common >= most_s / 10;
    for (size_t i = 0; !is_all && i < lanes->all.count; i++)
        if (lanes->all.items[i].rank >= 0 && iotide_load_of(&found->load, i) >= most_s / 10)
            found->inquiry->failed |=
                iotide_map_put(&seen, (uint64_t)lanes->all.items[i].rank, 0) < 0;
    finding->rank_count = is_all ? lanes->rank_count : (int64_t)seen.count;
    iotide_map_free(&seen);
}

/* The mean sizes that a region may have seen of the worst file: of its calls, or libc's. */
static bool is_like_size(const struct iotide_use *use, size_t way, double mean)
{
    double bytes = iotide_use_bytes(use, way);
    return mean * LIKE_SIZE >=
               bytes / iotide_max(iotide_use_calls(use, way), use->transfers[way]) &&
           mean <= LIKE_SIZE * bytes / iotide_min(iotide_use_calls(use, way), use->transfers[way]);
}

/* The region's own time in calls like those that were blamed. */
static double like_seconds(const struct iotide_region_node *node, const struct iotide_use *use,
                           unsigned activities)
{
    static const enum iotide_measure CALLS[] = {IOTIDE_MEASURE_READS, IOTIDE_MEASURE_WRITES};
    static const enum iotide_measure BYTES[] = {IOTIDE_MEASURE_BYTES_READ,
                                                IOTIDE_MEASURE_BYTES_WRITTEN};
    double all = node->metrics[IOTIDE_MEASURE_OPERATIONS][IOTIDE_EXCLUSIVE].total, others = all,
           like = 0;
    for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++) {
        double calls = node->metrics[CALLS[way]][IOTIDE_EXCLUSIVE].total;
        others -= calls;
        if (activities >> way & 1 && calls > 0 && iotide_use_calls(use, way) > 0 &&
            is_like_size(use, way, node->metrics[BYTES[way]][IOTIDE_EXCLUSIVE].total / calls))
            like += calls;
    }
    like += activities >> IOTIDE_METADATA & 1 ? others : 0;
    double seconds = node->metrics[IOTIDE_MEASURE_IO_TIME][IOTIDE_EXCLUSIVE].total * like / all;
    return seconds > 0 && isfinite(seconds) ? seconds : 0;
}

/* Regions count their I/O but not by file, so they are matched by the kind and size of calls. */
static void name_regions(const struct iotide_case *found, struct iotide_culprits *regions)
{
    struct iotide_inquiry *inquiry = found->inquiry;
    struct iotide_surveyed_file worst;
    if (!inquiry->job->regions.paths.count || !found->suspect_count)
        return;
    if (!inquiry->regions.nodes && iotide_region_tree_of(inquiry->job, &inquiry->regions) < 0) {
        inquiry->failed = true;
        return;
    }
    iotide_survey_file(&inquiry->survey, found->suspects[0].object, &worst);
    const struct iotide_use *use = worst.bottom;
    if (!use)
        return;
    double whole_s = 0;
    for (size_t i = 0; i < inquiry->regions.count; i++)
        whole_s += like_seconds(&inquiry->regions.nodes[i], use, found->activities);
    for (uint32_t i = 1; whole_s > 0 && i < inquiry->regions.count; i++) {
        double share = like_seconds(&inquiry->regions.nodes[i], use, found->activities) / whole_s;
        size_t at = regions->count;
        if (share < LEAST_TELLING_SHARE ||
            (at == IOTIDE_MOST_CULPRITS && share <= regions->items[--at].share))
            continue;
        regions->count += regions->count < IOTIDE_MOST_CULPRITS;
        for (; at > 0 && regions->items[at - 1].share < share; at--)
            regions->items[at] = regions->items[at - 1];
        struct iotide_region_path path =
            iotide_region_path(inquiry->job, inquiry->regions.nodes[i].region);
        regions->items[at] =
            (struct iotide_culprit){iotide_words(inquiry, "%s", path.text), share, false};
    }
}

/* A folder's record outweighs any one file, even where the other files together take far longer. */
static const char *about_folder(struct iotide_inquiry *inquiry, const struct iotide_culprits *files)
{
    const struct iotide_culprit *folder = files->items;
    const char *text = folder->share >= 0
                           ? iotide_words(inquiry, " Those under %s take %s of the time.",
                                          folder->name, iotide_rough_percent(folder->share).text)
                           : iotide_words(inquiry, " Some are under %s.", folder->name);
    for (size_t i = 1; i < files->count; i++)
        if (!files->items[i].is_folder && *files->items[i].name)
            return iotide_words(inquiry, "%s One of the others is %s.", text, files->items[i].name);
    return text;
}

static const char *about_files(const struct iotide_case *found,
                               const struct iotide_finding *finding)
{
    struct iotide_inquiry *inquiry = found->inquiry;
    const struct iotide_culprit *file = finding->files.items;
    if (finding->file_count < 2 || !*file->name)
        return "";
    if (strstr(finding->evidence, file->name))
        return iotide_words(inquiry, " It is the worst of %s.", iotide_files_words(found));
    if (file->is_folder)
        return about_folder(inquiry, &finding->files);
    if (file->share >= LEAST_TELLING_SHARE)
        return iotide_words(inquiry, " The worst file is %s, with %s of the time.", file->name,
                            iotide_rough_percent(file->share).text);
    return iotide_words(inquiry, " One such file is %s.", file->name);
}

/* The rules about ranks name theirs themselves. */
static const char *about_ranks(const struct iotide_case *found,
                               const struct iotide_finding *finding)
{
    struct iotide_inquiry *inquiry = found->inquiry;
    int64_t all = inquiry->lanes.rank_count;
    if (!found->rule->examine || all < 2 || finding->rank_count < 1)
        return "";
    if (finding->rank_count == 1 && finding->worst_rank >= 0)
        return iotide_words(inquiry, " It is rank %lld that loses the time.",
                            (long long)finding->worst_rank);
    const char *some =
        finding->rank_count < all
            ? iotide_words(inquiry, "%s of the", iotide_count_text(finding->rank_count).text)
            : "All";
    const char *most = finding->worst_rank >= 0 ? iotide_words(inquiry, ", rank %lld the most",
                                                               (long long)finding->worst_rank)
                                                : "";
    if (all == 2)
        return iotide_words(inquiry, " Both ranks lose time%s.", most);
    return iotide_words(inquiry, " %s %s ranks lose time%s.", some, iotide_count_text(all).text,
                        most);
}

void iotide_name_places(const struct iotide_case *found, struct iotide_finding *finding)
{
    const struct iotide_culprit *region = finding->regions.items;
    name_files(found, finding);
    name_regions(found, &finding->regions);
    finding->evidence = iotide_words(found->inquiry, "%s%s%s", finding->evidence,
                                     about_files(found, finding), about_ranks(found, finding));
    if (finding->regions.count)
        finding->evidence =
            iotide_words(found->inquiry, "%s Region %s has %s of the time in such calls.",
                         finding->evidence, region->name, iotide_rough_percent(region->share).text);
}
