/* window.c: the regions' metrics between a ConfigManager's starts and stops. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "collect/profiles/profiles.h"
#include "model/region_samples.h"

/* Each snapshot measures the clock's rate anew, so an unchanged time differs by about this much. */
static const double NOISE_S = 2e-6, NOISE_SHARE = 1e-3;

struct window_entry {
    uint64_t path; /* a hash of the names from the root down */
    double metrics[IOTIDE_MEASURE_COUNT][IOTIDE_SCOPE_COUNT];
};

struct window_totals {
    IOTIDE_ARRAY(struct window_entry) entries;
    struct iotide_map by_path;
    uint64_t *paths;          /* of the job's regions */
    struct window_entry *now; /* likewise */
    int sign;
};

static struct window_entry *entry_for(struct window_totals *totals, uint64_t path)
{
    uint32_t index = iotide_map_get(&totals->by_path, path);
    if (index != IOTIDE_NONE)
        return &totals->entries.items[index];
    struct window_entry *entry = iotide_push(&totals->entries);
    if (!entry || iotide_map_put(&totals->by_path, path, (uint32_t)totals->entries.count - 1) < 0)
        return NULL;
    entry->path = path;
    return entry;
}

static int add_sample(void *context, const struct iotide_region_sample *sample)
{
    struct window_totals *totals = context;
    struct window_entry *entry = entry_for(totals, totals->paths[sample->region]);
    for (int measure = 0; entry && measure < IOTIDE_MEASURE_COUNT; measure++) {
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++) {
            double value =
                isnan(sample->metrics[measure][scope]) ? 0 : sample->metrics[measure][scope];
            entry->metrics[measure][scope] += totals->sign * value;
            totals->now[sample->region].metrics[measure][scope] += value;
        }
    }
    return entry ? 0 : -1;
}

static int load(const char *path, const struct iotide_job *job, struct window_totals *totals,
                struct iotide_error *error)
{
    const struct iotide_regions *regions = &job->regions;
    FILE *file = fopen(path, "re");
    if (!file)
        return iotide_fail_errno(error, path, "open");
    totals->paths = calloc(regions->paths.count + 1, sizeof *totals->paths);
    totals->now = calloc(regions->paths.count + 1, sizeof *totals->now);
    bool has_room = totals->paths && totals->now;
    for (struct window_entry stored, *entry;
         has_room && fread(&stored, sizeof stored, 1, file) == 1;)
        if ((has_room = (entry = entry_for(totals, stored.path)) != NULL))
            *entry = stored;
    fclose(file);
    for (size_t i = 1; has_room && i < regions->paths.count; i++) {
        const struct iotide_region *region = &regions->paths.items[i];
        totals->paths[i] = iotide_hash_word(totals->paths[region->parent] + region->kind) ^
                           iotide_hash_bytes(region->name, strlen(region->name));
    }
    return has_room ? 0 : iotide_fail_memory(error);
}

static void release(struct window_totals *totals)
{
    free(totals->entries.items);
    iotide_map_free(&totals->by_path);
    free(totals->paths);
    free(totals->now);
}

int iotide_window_add(const char *path, const struct iotide_job *job, int sign,
                      struct iotide_error *error)
{
    struct window_totals totals = {.sign = sign};
    int result = load(path, job, &totals, error);
    /* The root's entry shows that the manager was started, even before any region. */
    if (result == 0 &&
        (!entry_for(&totals, 0) || iotide_regions_by_rank(job, add_sample, &totals) < 0))
        result = iotide_fail_memory(error);
    FILE *file = result == 0 ? fopen(path, "we") : NULL;
    bool is_written = file && fwrite(totals.entries.items, sizeof *totals.entries.items,
                                     totals.entries.count, file) == totals.entries.count;
    if ((file && fclose(file) != 0) || (result == 0 && !is_written))
        result = iotide_fail_errno(error, path, "write");
    release(&totals);
    return result;
}

static const struct window_entry *inside(const struct window_totals *totals, size_t region)
{
    static const struct window_entry NOTHING;
    uint32_t index = iotide_map_get(&totals->by_path, totals->paths[region]);
    return index == IOTIDE_NONE ? &NOTHING : &totals->entries.items[index];
}

static bool was_active(const struct window_totals *totals, size_t region)
{
    const struct window_entry *entry = inside(totals, region);
    return entry->metrics[IOTIDE_MEASURE_CALLS][IOTIDE_EXCLUSIVE] > 0 ||
           entry->metrics[IOTIDE_MEASURE_OPERATIONS][IOTIDE_INCLUSIVE] > 0 ||
           entry->metrics[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE] >
               NOISE_S +
                   NOISE_SHARE * totals->now[region].metrics[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE];
}

static int add_row(struct iotide_job *job, uint32_t region, const struct window_entry *entry)
{
    uint32_t row = iotide_job_add_region_row(job, region, 0);
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++) {
        bool is_idle = measure == IOTIDE_MEASURE_IO_TIME &&
                       !(entry->metrics[IOTIDE_MEASURE_OPERATIONS][IOTIDE_INCLUSIVE] > 0);
        for (int scope = 0; scope < (iotide_measure_nests(measure) ? IOTIDE_SCOPE_COUNT : 1);
             scope++)
            if (iotide_job_set_region_measure(
                    job, row, measure, scope,
                    is_idle ? 0 : fmax(entry->metrics[measure][scope], 0)) < 0)
                return -1;
    }
    return 0;
}

/* A loop keeps its blocks of passes only if all of them lie within the window. */
static int copy_blocks(struct iotide_job *job, const struct iotide_regions *old,
                       const struct window_totals *totals, const uint32_t *places)
{
    for (size_t i = 0; i < old->blocks.count; i++) {
        uint32_t loop = old->blocks.items[i].region;
        if (!places[loop] ||
            inside(totals, loop)->metrics[IOTIDE_MEASURE_ITERATIONS][IOTIDE_EXCLUSIVE] <
                totals->now[loop].metrics[IOTIDE_MEASURE_ITERATIONS][IOTIDE_EXCLUSIVE])
            continue;
        struct iotide_loop_block *block = iotide_push(&job->regions.blocks);
        if (!block)
            return -1;
        *block = old->blocks.items[i];
        block->region = places[loop];
    }
    return 0;
}

static int rebuild(struct iotide_job *job, const struct window_totals *totals)
{
    struct iotide_regions old = job->regions;
    uint32_t *places = calloc(old.paths.count, sizeof *places); /* 0 for one that is left out */
    if (!places)
        return -1;
    job->regions = (struct iotide_regions){0};
    for (size_t i = old.paths.count; i-- > 1;)
        if ((places[i] |= was_active(totals, i)) && old.paths.items[i].parent)
            places[old.paths.items[i].parent] = 1;
    int result = add_row(job, IOTIDE_ROOT_REGION, inside(totals, IOTIDE_ROOT_REGION));
    for (size_t i = 1; result == 0 && i < old.paths.count; i++) {
        const struct iotide_region *region = &old.paths.items[i];
        if (!places[i])
            continue;
        places[i] = iotide_job_region(job, places[region->parent], region->name, region->kind);
        result = places[i] == IOTIDE_NONE ? -1 : add_row(job, places[i], inside(totals, i));
    }
    if (result == 0)
        result = copy_blocks(job, &old, totals, places);
    iotide_regions_free(&old);
    free(places);
    return result;
}

int iotide_window_apply(const char *path, struct iotide_job *job, bool is_open,
                        struct iotide_error *error)
{
    struct window_totals totals = {.sign = is_open};
    int result = load(path, job, &totals, error);
    if (result == 0 && totals.entries.count && job->regions.paths.count) {
        if (iotide_regions_by_rank(job, add_sample, &totals) < 0 || rebuild(job, &totals) < 0)
            result = iotide_fail_memory(error);
        /* The layers' counters cover the whole run, so they must not stand in for regions. */
        for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
            iotide_table_free(&job->layers[layer]);
    }
    release(&totals);
    return result;
}
