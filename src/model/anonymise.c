#include "model/anonymise.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/fixed_text.h"
#include "base/siphash.h"

/* Equal bytes of different kinds get unrelated stand-ins. These numbers decide the stand-ins, which
 * must not change between releases. */
enum kind { PATH, COMMAND, USER, HOST, BATCH_ID, OBJECT_ID, METADATA, BLOB, REGION };

struct mask {
    struct iotide_job *job;
    uint64_t key[2];
    struct iotide_buffer text;
    bool failed;
};

static uint64_t hash(const struct mask *mask, uint64_t salt, const void *bytes, size_t size)
{
    return iotide_siphash((uint64_t[]){mask->key[0], mask->key[1] + salt}, bytes, size);
}

static uint64_t hash_number(const struct mask *mask, enum kind kind, uint64_t number)
{
    number = htole64(number);
    return hash(mask, kind, &number, sizeof number);
}

static const char *keep(struct mask *mask, const char *text)
{
    const char *kept = iotide_job_text(mask->job, text);
    mask->failed = mask->failed || !kept;
    return kept ? kept : "";
}

static const char *word(struct mask *mask, enum kind kind, const char *prefix, const char *text)
{
    char stand_in[48];
    snprintf(stand_in, sizeof stand_in, "%s%016" PRIx64, prefix,
             hash(mask, kind, text, strlen(text)));
    return *text ? keep(mask, stand_in) : "";
}

/* Each component's stand-in depends on those before it, so equal names in different folders cannot
 * be linked. Slashes stay, and the colon of FILE:DATASET. */
static const char *path(struct mask *mask, const char *name)
{
    static const char *const PUBLIC[] = {"<STDIN>", "<STDOUT>", "<STDERR>", "UNKNOWN", NULL};
    if (iotide_is_one_of(name, PUBLIC))
        return name;
    mask->text.size = 0;
    for (uint64_t chain = PATH; *name;) {
        size_t size = strcspn(name, "/:");
        char stand_in[16] = {*name};
        if (size) {
            chain = hash(mask, chain, name, size);
            snprintf(stand_in, sizeof stand_in, "%012" PRIx64, chain >> 16);
        }
        iotide_buffer_add(&mask->text, stand_in, strlen(stand_in));
        name += size ? size : 1;
    }
    iotide_buffer_u8(&mask->text, 0);
    mask->failed = mask->failed || mask->text.failed;
    return mask->failed ? "" : keep(mask, (const char *)mask->text.bytes);
}

static void mask_job(struct mask *mask)
{
    struct iotide_job *job = mask->job;
    char batch_id[24];
    /* Both stay numbers that Darshan's tools can hold. */
    snprintf(batch_id, sizeof batch_id, "%" PRIu64,
             hash(mask, BATCH_ID, job->batch_id, strlen(job->batch_id)) >> 33);
    job->batch_id = *job->batch_id ? keep(mask, batch_id) : "";
    if (job->uid >= 0)
        job->uid = (int64_t)(hash_number(mask, USER, (uint64_t)job->uid) >> 33);
    job->user = word(mask, USER, "user-", job->user);
    job->command = word(mask, COMMAND, "command-", job->command);
    for (size_t i = 0; i < job->processes.count; i++) {
        struct iotide_process *process = &job->processes.items[i];
        process->host = word(mask, HOST, "host-", process->host);
        process->command = word(mask, COMMAND, "command-", process->command);
    }
}

/* An id is a plain hash of its name, against which a guess could be tested. */
static void mask_places(struct mask *mask)
{
    struct iotide_job *job = mask->job;
    iotide_map_free(&job->object_by_id);
    for (uint32_t i = 0; i < job->objects.count; i++) {
        struct iotide_object *object = &job->objects.items[i];
        object->name = path(mask, object->name);
        object->id = hash_number(mask, OBJECT_ID, object->id);
        mask->failed = mask->failed || iotide_map_put(&job->object_by_id, object->id, i) < 0;
    }
    for (size_t i = 0; i < job->mounts.count; i++) {
        struct iotide_mount *mount = &job->mounts.items[i];
        mount->path = path(mask, mount->path);
        if (strncmp(mount->type, "fuse.", strlen("fuse.")) == 0) /* the rest is a program's name */
            mount->type = "fuse";
    }
}

static void mask_metadata(struct mask *mask)
{
    static const char *const PUBLIC[] = {"lib_ver", "iotide_version", "iotide_incomplete", NULL};
    struct iotide_job *job = mask->job;
    size_t kept = 0;
    for (size_t i = 0; i < job->metadata.count; i++) {
        struct iotide_metadata pair = job->metadata.items[i];
        if (!iotide_is_one_of(pair.key, PUBLIC))
            pair = (struct iotide_metadata){word(mask, METADATA, "key-", pair.key),
                                            word(mask, METADATA, "", pair.value), "string"};
        if (!iotide_is_source_key(job->metadata.items[i].key))
            job->metadata.items[kept++] = pair;
    }
    job->metadata.count = kept;
}

/* A note may quote anything, so only the fact that there were some is kept. */
static void mask_notes(struct mask *mask)
{
    static const char *const TEXTS[] = {
        [IOTIDE_NOTE_INFO] = "Anonymising removed notes on how to read these numbers.",
        [IOTIDE_NOTE_LOSS] = "Some data was lost; anonymising removed the note that said which."};
    struct iotide_job *job = mask->job;
    bool has[IOTIDE_COUNT_OF(TEXTS)] = {false};
    for (size_t i = 0; i < job->notes.count; i++)
        has[job->notes.items[i].kind == IOTIDE_NOTE_LOSS] = true;
    job->notes.count = 0;
    for (unsigned kind = 0; kind < IOTIDE_COUNT_OF(TEXTS); kind++)
        if (has[kind] && iotide_job_add_note(job, kind, "%s", TEXTS[kind]) < 0)
            mask->failed = true;
}

/* Returns the new cell. A kind of blob that is not known here is dropped. */
static int64_t mask_blob(struct mask *mask, const char *name, struct iotide_blob blob)
{
    static const char *const NUMBERS[] = {"COMPONENTS", "OST_IDS", "SERVER_OPERATIONS",
                                          "ROUTER_COUNTERS", NULL};
    static const char *const UUIDS[] = {"POOL_UUID", "CONTAINER_UUID", NULL};
    uint64_t uuid[2];
    if (iotide_is_one_of(name, UUIDS)) {
        uuid[0] = htole64(hash(mask, BLOB, blob.bytes, blob.size));
        uuid[1] = htole64(hash(mask, BLOB, uuid, sizeof *uuid));
        blob = (struct iotide_blob){uuid, sizeof uuid};
    } else if (strcmp(name, "PROCESSOR_NAME") == 0) {
        blob.bytes = word(mask, HOST, "host-", blob.bytes);
        blob.size = strlen(blob.bytes);
    } else if (!iotide_is_one_of(name, NUMBERS)) {
        return 0;
    }
    return iotide_job_add_blob(mask->job, blob.bytes, blob.size);
}

/* `old` has the blobs as they were. */
static void mask_column(struct mask *mask, const struct iotide_job *old,
                        struct iotide_counter_column *column, size_t row_count)
{
    enum iotide_unit unit = column->counter->unit;
    bool is_job_id = strcmp(column->name, "CSJOBID") == 0;
    if (unit != IOTIDE_UNIT_ID && unit != IOTIDE_UNIT_BLOB && !is_job_id)
        return;
    int64_t last = 0, stand_in = 0;
    for (size_t row = 0; row < row_count; row++) {
        int64_t cell = iotide_column_get(&column->cells, row);
        if (!cell)
            continue;
        if (cell != last && unit == IOTIDE_UNIT_BLOB)
            stand_in = mask_blob(mask, column->name, iotide_job_blob(old, &column->cells, row));
        else if (cell != last)
            stand_in = (int64_t)(hash_number(mask, OBJECT_ID, (uint64_t)cell) >> 33 * is_job_id);
        last = cell;
        if ((unit == IOTIDE_UNIT_BLOB && stand_in < 0) ||
            iotide_column_set(&column->cells, row, stand_in) < 0)
            mask->failed = true;
    }
}

static void mask_text_cells(struct mask *mask, const struct iotide_job *old,
                            struct iotide_region_column *column)
{
    for (size_t row = 0; row < old->regions.rows.count; row++) {
        if (!iotide_region_cell_exists(column, row))
            continue;
        const char *text = word(mask, REGION, "", iotide_job_blob(old, &column->cells, row).bytes);
        int64_t cell = iotide_job_add_blob(mask->job, text, strlen(text));
        if (cell < 0 || iotide_column_set(&column->cells, row, cell) < 0)
            mask->failed = true;
    }
}

/* A metric whose meaning iotide does not know may have been named by the user. */
static void mask_regions(struct mask *mask, const struct iotide_job *old)
{
    struct iotide_regions *regions = &mask->job->regions;
    for (size_t i = 0; i < regions->paths.count; i++)
        regions->paths.items[i].name = word(mask, REGION, "region-", regions->paths.items[i].name);
    for (size_t i = 0; i < regions->columns.count; i++) {
        struct iotide_region_metric *metric = &regions->columns.items[i].metric;
        if (metric->type == IOTIDE_CELL_TEXT)
            mask_text_cells(mask, old, &regions->columns.items[i]);
        if (metric->measure == IOTIDE_MEASURE_OTHER) {
            metric->name = word(mask, REGION, "metric-", metric->name);
            metric->alias = metric->unit = "";
        }
    }
}

static void mask_tables(struct mask *mask)
{
    struct iotide_job *job = mask->job, old = *job;
    memset(&job->blobs, 0, sizeof job->blobs);
    for (int layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        for (size_t i = 0; i < job->layers[layer].columns.count; i++)
            mask_column(mask, &old, job->layers[layer].columns.items[i],
                        job->layers[layer].row_count);
    mask_regions(mask, &old);
    free(old.blobs.items);
}

int iotide_job_anonymise(struct iotide_job *job, const void *key, size_t key_size)
{
    struct mask mask = {.job = job};
    for (uint64_t half = 0; half < 2; half++)
        mask.key[half] = iotide_siphash((uint64_t[]){half, 0}, key, key_size);
    mask_job(&mask);
    mask_places(&mask);
    mask_metadata(&mask);
    mask_notes(&mask);
    mask_tables(&mask);
    iotide_buffer_free(&mask.text);
    return mask.failed ? -1 : 0;
}
