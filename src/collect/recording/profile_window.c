/* profile_window.c: the regions' figures between a ConfigManager's starts and stops. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/regions.h"
#include "base/hash.h"
#include "collect/recording/profiles.h"

/* Each snapshot measures the clock's rate anew, so a time that stood still differs by about this.
 */
static const double NOISE_S = 2e-6, NOISE_SHARE = 1e-3;

struct entry {
    uint64_t path; /* a hash of the names from the root down */
    double figures[IOTIDE_MEASURE_COUNT][IOTIDE_SCOPE_COUNT];
};

struct account {
    IOTIDE_ARRAY(struct entry) entries;
    struct iotide_map by_path;
    uint64_t *paths;   /* of the job's regions */
    struct entry *now; /* likewise */
    int sign;
};

static struct entry *entry_for(struct account *account, uint64_t path)
{
    uint32_t index = iotide_map_get(&account->by_path, path);
    if (index != IOTIDE_NONE)
        return &account->entries.items[index];
    struct entry *entry = iotide_push(&account->entries);
    if (!entry || iotide_map_put(&account->by_path, path, (uint32_t)account->entries.count - 1) < 0)
        return NULL;
    entry->path = path;
    return entry;
}

static int add_sample(void *context, const struct iotide_region_sample *sample)
{
    struct account *account = context;
    struct entry *entry = entry_for(account, account->paths[sample->region]);
    for (int measure = 0; entry && measure < IOTIDE_MEASURE_COUNT; measure++) {
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++) {
            double value =
                isnan(sample->metrics[measure][scope]) ? 0 : sample->metrics[measure][scope];
            entry->figures[measure][scope] += account->sign * value;
            account->now[sample->region].figures[measure][scope] += value;
        }
    }
    return entry ? 0 : -1;
}

static int load(const char *path, const struct iotide_job *job, struct account *account,
                struct iotide_error *error)
{
    const struct iotide_regions *regions = &job->regions;
    FILE *file = fopen(path, "re");
    if (!file)
        return iotide_fail_errno(error, path, "open");
    account->paths = calloc(regions->paths.count + 1, sizeof *account->paths);
    account->now = calloc(regions->paths.count + 1, sizeof *account->now);
    bool has_room = account->paths && account->now;
    for (struct entry stored, *entry; has_room && fread(&stored, sizeof stored, 1, file) == 1;)
        if ((has_room = (entry = entry_for(account, stored.path)) != NULL))
            *entry = stored;
    fclose(file);
    for (size_t i = 1; has_room && i < regions->paths.count; i++) {
        const struct iotide_region *region = &regions->paths.items[i];
        account->paths[i] = iotide_hash_word(account->paths[region->parent] + region->kind) ^
                            iotide_hash_bytes(region->name, strlen(region->name));
    }
    return has_room ? 0 : iotide_fail_memory(error);
}

static void release(struct account *account)
{
    free(account->entries.items);
    iotide_map_free(&account->by_path);
    free(account->paths);
    free(account->now);
}

int iotide_window_add(const char *path, const struct iotide_job *job, int sign,
                      struct iotide_error *error)
{
    struct account account = {.sign = sign};
    int result = load(path, job, &account, error);
    /* The root's entry shows that there is an account, even before any region. */
    if (result == 0 &&
        (!entry_for(&account, 0) || iotide_regions_by_rank(job, add_sample, &account) < 0))
        result = iotide_fail_memory(error);
    FILE *file = result == 0 ? fopen(path, "we") : NULL;
    bool is_written = file && fwrite(account.entries.items, sizeof *account.entries.items,
                                     account.entries.count, file) == account.entries.count;
    if ((file && fclose(file) != 0) || (result == 0 && !is_written))
        result = iotide_fail_errno(error, path, "write");
    release(&account);
    return result;
}

static const struct entry *inside(const struct account *account, size_t region)
{
    static const struct entry NOTHING;
    uint32_t index = iotide_map_get(&account->by_path, account->paths[region]);
    return index == IOTIDE_NONE ? &NOTHING : &account->entries.items[index];
}

static bool was_active(const struct account *account, size_t region)
{
    const struct entry *entry = inside(account, region);
    return entry->figures[IOTIDE_MEASURE_CALLS][IOTIDE_EXCLUSIVE] > 0 ||
           entry->figures[IOTIDE_MEASURE_OPERATIONS][IOTIDE_INCLUSIVE] > 0 ||
           entry->figures[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE] >
               NOISE_S + NOISE_SHARE *
                             account->now[region].figures[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE];
}

static int add_row(struct iotide_job *job, uint32_t region, const struct entry *entry)
{
    uint32_t row = iotide_job_add_region_row(job, region, 0);
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++) {
        bool is_idle = measure == IOTIDE_MEASURE_IO_TIME &&
                       !(entry->figures[IOTIDE_MEASURE_OPERATIONS][IOTIDE_INCLUSIVE] > 0);
        for (int scope = 0; scope < (iotide_measure_nests(measure) ? IOTIDE_SCOPE_COUNT : 1);
             scope++)
            if (iotide_job_set_region_measure(
                    job, row, measure, scope,
                    is_idle ? 0 : fmax(entry->figures[measure][scope], 0)) < 0)
                return -1;
    }
    return 0;
}

/* A loop keeps its blocks of passes only if all of them lie within the window. */
static int copy_blocks(struct iotide_job *job, const struct iotide_regions *old,
                       const struct account *account, const uint32_t *places)
{
    for (size_t i = 0; i < old->blocks.count; i++) {
        uint32_t loop = old->blocks.items[i].region;
        if (!places[loop] ||
            inside(account, loop)->figures[IOTIDE_MEASURE_ITERATIONS][IOTIDE_EXCLUSIVE] <
                account->now[loop].figures[IOTIDE_MEASURE_ITERATIONS][IOTIDE_EXCLUSIVE])
            continue;
        struct iotide_loop_block *block = iotide_push(&job->regions.blocks);
        if (!block)
            return -1;
        *block = old->blocks.items[i];
        block->region = places[loop];
    }
    return 0;
}

static int rebuild(struct iotide_job *job, const struct account *account)
{
    struct iotide_regions old = job->regions;
    uint32_t *places = calloc(old.paths.count, sizeof *places); /* 0 for one that is left out */
    if (!places)
        return -1;
    job->regions = (struct iotide_regions){0};
    for (size_t i = old.paths.count; i-- > 1;)
        if ((places[i] |= was_active(account, i)) && old.paths.items[i].parent)
            places[old.paths.items[i].parent] = 1;
    int result = add_row(job, IOTIDE_ROOT_REGION, inside(account, IOTIDE_ROOT_REGION));
    for (size_t i = 1; result == 0 && i < old.paths.count; i++) {
        const struct iotide_region *region = &old.paths.items[i];
        if (!places[i])
            continue;
        places[i] = iotide_job_region(job, places[region->parent], region->name, region->kind);
        result = places[i] == IOTIDE_NONE ? -1 : add_row(job, places[i], inside(account, i));
    }
    if (result == 0)
        result = copy_blocks(job, &old, account, places);
    iotide_regions_free(&old);
    free(places);
    return result;
}

int iotide_window_apply(const char *path, struct iotide_job *job, bool is_open,
                        struct iotide_error *error)
{
    struct account account = {.sign = is_open};
    int result = load(path, job, &account, error);
    if (result == 0 && account.entries.count && job->regions.paths.count) {
        if (iotide_regions_by_rank(job, add_sample, &account) < 0 || rebuild(job, &account) < 0)
            result = iotide_fail_memory(error);
        /* The layers' counters cover the whole run, so they must not stand in for regions. */
        for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
            iotide_table_free(&job->layers[layer]);
    }
    release(&account);
    return result;
}
