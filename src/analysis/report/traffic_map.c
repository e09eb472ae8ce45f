/* traffic_map.c: builds the map in two passes over the job's transfers. The first finds the
 * bytes and time span that each source covers, to choose sources and bins. The second fills the
 * bins. */
#include <math.h>
#include <stdlib.h>

#include "analysis/period/statistics.h"
#include "analysis/report/transfers.h"
#include "base/hash.h"
#include "model/timeline.h"

enum { CURVE_BINS = 2048, COLUMNS = 256, MOST_ROWS = 128, SOURCE_COUNT = IOTIDE_FROM_SPANS + 1 };
/* A traced file keeps a random sample of about SAMPLED_ACCESSES accesses, plus every access that
 * is larger than 1 / LARGE_ACCESS of its bytes. */
enum { SAMPLED_ACCESSES = 2500, LARGE_ACCESS = 500 };

struct source_extent {
    double bytes, widest_s;
    struct iotide_span span;
};

struct mapper {
    const struct iotide_summary *summary;
    struct iotide_traffic_map *map;

    struct source_extent extents[IOTIDE_LAYER_COUNT + 1][SOURCE_COUNT]; /* last: counted layers */
    struct file_total {
        int64_t count, bytes;
    } * files;
    int64_t *position_of; /* each process's rank, or its row if the summary is by process */
    struct iotide_heatmap *heatmap_of[IOTIDE_LAYER_COUNT];
    uint64_t accesses_seen;
};

static bool is_counted(const struct mapper *mapper, enum iotide_layer layer)
{
    return iotide_has_layer(mapper->summary->rollup.counted, layer);
}

static bool has_file_offset(const struct mapper *mapper,
                            const struct iotide_timed_transfer *transfer)
{
    return transfer->source == IOTIDE_FROM_TRACE && is_counted(mapper, transfer->layer) &&
           transfer->access.offset >= 0 && transfer->object < mapper->summary->job->objects.count;
}

static int measure_extent(void *context, const struct iotide_timed_transfer *transfer)
{
    struct mapper *mapper = context;
    const struct iotide_access *access = &transfer->access;
    size_t group = is_counted(mapper, transfer->layer) ? IOTIDE_LAYER_COUNT : transfer->layer;
    struct source_extent *extent = &mapper->extents[group][transfer->source];
    extent->bytes += (double)access->bytes;
    if (access->end_s - access->start_s > extent->widest_s)
        extent->widest_s = access->end_s - access->start_s;
    iotide_span_include(&extent->span, (struct iotide_span){access->start_s, access->end_s});
    if (has_file_offset(mapper, transfer)) {
        struct file_total *file = &mapper->files[transfer->object];
        *file = (struct file_total){file->count + 1, iotide_known_sum(file->bytes, access->bytes)};
    }
    return 0;
}

/* Prefers the trace if it covers nearly all bytes, then timelines, and record spans last. */
static enum iotide_time_source best_source(const struct source_extent *extents)
{
    double traced = extents[IOTIDE_FROM_TRACE].bytes, binned = extents[IOTIDE_FROM_TIMELINES].bytes;
    double spanned = extents[IOTIDE_FROM_SPANS].bytes;
    if (traced > 0 && traced >= IOTIDE_NEARLY_ALL_BYTES * (binned > 0 ? binned : spanned))
        return IOTIDE_FROM_TRACE;
    return binned > 0    ? IOTIDE_FROM_TIMELINES
           : spanned > 0 ? IOTIDE_FROM_SPANS
                         : IOTIDE_FROM_NOTHING;
}

static void add_heatmap(struct mapper *mapper, enum iotide_layer group)
{
    struct iotide_traffic_map *map = mapper->map;
    enum iotide_time_source source = best_source(mapper->extents[group]);
    bool is_first = group == IOTIDE_LAYER_COUNT;
    if (map->heatmap_count == IOTIDE_MOST_HEATMAPS || (!source && !is_first))
        return;
    struct iotide_heatmap *heatmap = &map->heatmaps[map->heatmap_count++];
    *heatmap = (struct iotide_heatmap){.layer = group, .source = source};
    for (enum iotide_layer layer = 0; source && layer < IOTIDE_LAYER_COUNT; layer++)
        if (is_first ? is_counted(mapper, layer) : layer == group)
            mapper->heatmap_of[layer] = heatmap;
    const struct source_extent *extent = &mapper->extents[group][source];
    map->span.end_s = fmax(map->span.end_s, extent->span.end_s);
    /* A timeline's first bin may begin a little before the job. */
    if (source == IOTIDE_FROM_TRACE)
        map->span.start_s = fmin(map->span.start_s, extent->span.start_s);
}

/* Bins for timeline data are integer multiples of the timelines' own, to avoid aliasing. */
static struct iotide_bins bins_over(struct iotide_span span, size_t most,
                                    enum iotide_time_source source,
                                    const struct source_extent *extent)
{
    double width_s = iotide_span_length(span) / (double)most, origin_s = span.start_s;
    if (source == IOTIDE_FROM_TIMELINES && extent->widest_s > width_s / 1e3) {
        width_s = extent->widest_s * ceil(width_s / extent->widest_s - 1e-6);
        origin_s = fmax(fmin(extent->span.start_s, origin_s), origin_s - width_s);
    }
    double count = ceil((span.end_s - origin_s) / width_s - 1e-6);
    return (struct iotide_bins){origin_s, width_s, (size_t)fmax(count, 1), NULL};
}

static int allocate_heatmap(struct mapper *mapper, struct iotide_heatmap *heatmap)
{
    struct iotide_traffic_map *map = mapper->map;
    const struct source_extent *extent = &mapper->extents[heatmap->layer][heatmap->source];
    heatmap->columns = bins_over(map->span, COLUMNS, heatmap->source, extent);
    for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
        struct iotide_bins *curve = &heatmap->curves[direction];
        *curve = bins_over(map->span, CURVE_BINS, heatmap->source, extent);
        curve->values = iotide_doubles(&map->arena, curve->count);
        heatmap->cells[direction] =
            iotide_doubles(&map->arena, (map->row_count + 1) * heatmap->columns.count);
        if (!curve->values || !heatmap->cells[direction])
            return -1;
    }
    return 0;
}

static void position_processes(struct mapper *mapper)
{
    const struct iotide_summary *summary = mapper->summary;
    const struct iotide_job *job = summary->job;
    struct iotide_traffic_map *map = mapper->map;
    int64_t count = summary->ranks.by_process ? (int64_t)summary->ranks.count : job->rank_count;
    for (size_t i = 0; summary->ranks.by_process && i < summary->ranks.count; i++)
        mapper->position_of[summary->ranks.items[i].process - job->processes.items] = (int64_t)i;
    for (size_t i = 0; !summary->ranks.by_process && i < job->processes.count; i++) {
        int64_t rank = job->processes.items[i].rank;
        mapper->position_of[i] = rank < count ? rank : IOTIDE_UNKNOWN;
    }
    map->rank_count = count > 0 ? (size_t)count : 1;
    map->ranks_per_row = (map->rank_count - 1) / MOST_ROWS + 1;
    map->row_count = (map->rank_count - 1) / map->ranks_per_row + 1;
}

static void choose_traced_files(struct mapper *mapper)
{
    struct iotide_traffic_map *map = mapper->map;
    while (map->traced_file_count < IOTIDE_MOST_TRACED_FILES) {
        struct iotide_traced_file best = {0};
        for (uint32_t i = 0; i < mapper->summary->job->objects.count; i++)
            if (mapper->files[i].count > 1 && mapper->files[i].bytes > best.bytes)
                best = (struct iotide_traced_file){
                    i, mapper->files[i].count, mapper->files[i].bytes, {0}};
        if (!best.count)
            return;
        mapper->files[best.object].count = 0;
        map->traced_files[map->traced_file_count++] = best;
    }
}

/* The bins hold bytes a second. */
static void spread(struct iotide_bins bins, double *values, const struct iotide_access *access)
{
    bins.values = values;
    iotide_bins_add(&bins, NULL, (struct iotide_span){access->start_s, access->end_s},
                    (double)access->bytes / bins.width_s);
}

static int sample_access(struct mapper *mapper, const struct iotide_timed_transfer *transfer)
{
    struct iotide_traffic_map *map = mapper->map;
    for (struct iotide_traced_file *it = map->traced_files;
         it < map->traced_files + map->traced_file_count; it++) {
        if (it->object != transfer->object)
            continue;
        uint64_t draw = iotide_hash_word(iotide_hash_word(++mapper->accesses_seen));
        if (draw % (uint64_t)it->count >= SAMPLED_ACCESSES &&
            transfer->access.bytes <= it->bytes / LARGE_ACCESS)
            return 0;
        struct iotide_access *access = iotide_push(&it->accesses);
        if (!access)
            return -1;
        *access = transfer->access;
    }
    return 0;
}

static int fill(void *context, const struct iotide_timed_transfer *transfer)
{
    struct mapper *mapper = context;
    const struct iotide_traffic_map *map = mapper->map;
    struct iotide_heatmap *heatmap = mapper->heatmap_of[transfer->layer];
    const struct iotide_access *access = &transfer->access;
    if (heatmap && heatmap->source == transfer->source) {
        struct iotide_bins *curve = &heatmap->curves[access->direction];
        bool is_folded = transfer->process >= mapper->summary->job->processes.count;
        int64_t position = is_folded ? 0 : mapper->position_of[transfer->process];
        size_t row = is_folded ? map->row_count : (size_t)position / map->ranks_per_row;
        spread(*curve, curve->values, access);
        if (position >= 0)
            spread(heatmap->columns,
                   heatmap->cells[access->direction] + row * heatmap->columns.count, access);
    }
    return has_file_offset(mapper, transfer) ? sample_access(mapper, transfer) : 0;
}

/* Divides the extra row of folded records evenly among the ranks. Returns its share of all
 * bytes. */
static double share_out_folded(const struct iotide_traffic_map *map, double *cells, size_t columns)
{
    const double *folded = cells + map->row_count * columns;
    double total = iotide_sum(cells, (map->row_count + 1) * columns);
    for (size_t row = 0; row < map->row_count; row++) {
        double ranks =
            fmin((double)map->ranks_per_row, (double)(map->rank_count - row * map->ranks_per_row));
        for (size_t column = 0; column < columns; column++)
            cells[row * columns + column] += folded[column] * ranks / (double)map->rank_count;
    }
    return total > 0 ? iotide_sum(folded, columns) / total : 0;
}

static int fill_map(struct mapper *mapper, struct iotide_error *error)
{
    struct iotide_traffic_map *map = mapper->map;
    uint64_t layers_from[SOURCE_COUNT] = {
        [IOTIDE_FROM_TRACE] = map->traced_file_count ? mapper->summary->rollup.counted : 0};
    for (size_t i = 0; i < map->heatmap_count; i++)
        if (allocate_heatmap(mapper, &map->heatmaps[i]) < 0)
            return iotide_fail_memory(error);
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if (mapper->heatmap_of[layer])
            layers_from[mapper->heatmap_of[layer]->source] |= UINT64_C(1) << layer;
    for (enum iotide_time_source it = IOTIDE_FROM_TRACE; it <= IOTIDE_FROM_SPANS; it++)
        if (iotide_for_each_transfer(mapper->summary->job, it, layers_from[it], fill, mapper,
                                     error) < 0)
            return -1;
    for (size_t i = 0; i < map->heatmap_count; i++)
        for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++)
            map->heatmaps[i].folded_shares[direction] = share_out_folded(
                map, map->heatmaps[i].cells[direction], map->heatmaps[i].columns.count);
    return 0;
}

static int make_map(struct mapper *mapper, struct iotide_error *error)
{
    const struct iotide_job *job = mapper->summary->job;
    struct iotide_traffic_map *map = mapper->map;
    for (enum iotide_time_source it = IOTIDE_FROM_TRACE; it <= IOTIDE_FROM_SPANS; it++)
        if (iotide_for_each_transfer(job, it, UINT64_MAX, measure_extent, mapper, error) < 0)
            return -1;
    map->span.end_s = job->wall_s > 0 && job->wall_s < 1e12 ? job->wall_s : 0;
    add_heatmap(mapper, IOTIDE_LAYER_COUNT);
    /* PnetCDF's files repeat the bytes of its variables. */
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if (iotide_layer_role(layer) == IOTIDE_ROLE_LIBRARY && layer != IOTIDE_LAYER_PNETCDF_FILE)
            add_heatmap(mapper, layer);
    map->span.end_s = fmax(map->span.end_s, map->span.start_s + 1e-6);
    position_processes(mapper);
    choose_traced_files(mapper);
    return fill_map(mapper, error);
}

int iotide_traffic_map_of(const struct iotide_summary *summary, struct iotide_traffic_map *map,
                          struct iotide_error *error)
{
    const struct iotide_job *job = summary->job;
    *map = (struct iotide_traffic_map){0};
    struct mapper mapper = {.summary = summary,
                            .map = map,
                            .files = calloc(job->objects.count + 1, sizeof *mapper.files),
                            .position_of =
                                calloc(job->processes.count + 1, sizeof *mapper.position_of)};
    int status =
        mapper.files && mapper.position_of ? make_map(&mapper, error) : iotide_fail_memory(error);
    free(mapper.files);
    free(mapper.position_of);
    return status;
}

void iotide_traffic_map_free(struct iotide_traffic_map *map)
{
    for (size_t i = 0; i < map->traced_file_count; i++)
        free(map->traced_files[i].accesses.items);
    iotide_arena_free(&map->arena);
}
