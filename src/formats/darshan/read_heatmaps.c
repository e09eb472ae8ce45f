/* read_heatmaps.c: turns Darshan's heatmap records into timelines. */
#include <inttypes.h>

#include "formats/darshan/reader.h"

/* Bounds on a bin's width that no genuine log reaches. */
static const double LEAST_WIDTH_S = 1e-9, MOST_WIDTH_S = 1e9;

/* Reads `stored` bins, and keeps the first `kept`. */
static int read_bins(struct iotide_darshan_region *region, size_t stored, int64_t *bins,
                     size_t kept)
{
    struct iotide_cursor cursor = {0};
    for (size_t i = 0; i < stored; i++) {
        size_t left = 8 * (stored - i);
        if (!iotide_cursor_left(&cursor) &&
            iotide_darshan_take(region,
                                left < IOTIDE_DARSHAN_MAX_TAKE ? left : IOTIDE_DARSHAN_MAX_TAKE,
                                &cursor) < 0)
            return -1;
        int64_t bytes = (int64_t)iotide_cursor_u64(&cursor);
        if (i < kept)
            bins[i] = bytes;
    }
    return 0;
}

/* Releases 3.4.0 to 3.4.3 could give ranks bin counts that differ by one. */
static size_t repaired_count(const struct iotide_job *job, double width_s, size_t count)
{
    const struct iotide_timeline *first = job->timelines.count ? job->timelines.items : NULL;
    if (first && first->width_s == width_s &&
        (count == first->bin_count + 1 || count + 1 == first->bin_count))
        return first->bin_count;
    return count;
}

int iotide_darshan_read_heatmap(void *context)
{
    struct iotide_darshan_reader *reader = context;
    struct iotide_job *job = reader->job;
    struct iotide_darshan_region *region = reader->region;
    struct iotide_darshan_key key;
    struct iotide_cursor cursor;
    if (iotide_darshan_take_key(region, job->rank_count, &key) < 0 ||
        iotide_darshan_take(region, 4 * 8, &cursor) < 0)
        return -1;
    double width_s = iotide_cursor_f64(&cursor);
    uint64_t stored = iotide_cursor_u64(&cursor);
    if (stored > IOTIDE_DARSHAN_MOST_ITEMS)
        return iotide_darshan_fail(region, "a record has %" PRId64 " bins, and the limit is %d",
                                   (int64_t)stored, IOTIDE_DARSHAN_MOST_ITEMS);
    if (stored && !(width_s >= LEAST_WIDTH_S && width_s <= MOST_WIDTH_S))
        return iotide_darshan_fail(region, "a record's bins are %g seconds wide", width_s);
    uint32_t layer = iotide_map_get(&reader->layer_by_heatmap_id, key.id);
    if (layer == IOTIDE_NONE || key.rank < 0 || !stored) {
        reader->skipped_heatmaps += stored != 0;
        return read_bins(region, 2 * stored, NULL, 0);
    }
    uint32_t process = iotide_process_of_rank(job, &reader->process_by_rank, key.rank);
    size_t count = repaired_count(job, width_s, stored);
    struct iotide_timeline *timeline = iotide_job_add_timeline(job, count, false);
    if (!timeline || process == IOTIDE_NONE)
        return iotide_fail_memory(reader->error);
    timeline->process = process;
    timeline->layer = layer;
    timeline->width_s = width_s;
    if (read_bins(region, stored, timeline->written, count) < 0)
        return -1;
    return read_bins(region, stored, timeline->read, count);
}
