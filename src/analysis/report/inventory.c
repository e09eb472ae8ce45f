#include "analysis/report/inventory.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/advice/survey.h"
#include "base/order.h"

enum { MOST_TIMESTAMPS = 16 };

struct timestamps {
    size_t count;
    const struct iotide_column *columns[MOST_TIMESTAMPS];
};

static struct timestamps timestamps_of(const struct iotide_table *table)
{
    struct timestamps found = {0};
    for (size_t i = 0; i < table->columns.count && found.count < MOST_TIMESTAMPS; i++)
        if (table->columns.items[i]->counter->unit == IOTIDE_UNIT_TIMESTAMP)
            found.columns[found.count++] = &table->columns.items[i]->cells;
    return found;
}

static void add_times(struct iotide_listed_file *file, const struct iotide_use *use,
                      const struct timestamps *timestamps)
{
    for (size_t i = 0; i < timestamps->count; i++) {
        for (size_t at = 0; at < use->row_count; at++) {
            double time_s = iotide_column_get_double(timestamps->columns[i], use->rows[at].row);
            if (time_s > 0 && (file->first_s < 0 || time_s < file->first_s))
                file->first_s = time_s;
            if (time_s > 0 && time_s > file->last_s)
                file->last_s = time_s;
        }
    }
}

/* `size` is left alone if no layer tells offsets. */
static struct iotide_listed_file list_file(const struct iotide_summary *summary,
                                           const struct iotide_surveyed_file *surveyed,
                                           const struct timestamps *timestamps, int64_t *size)
{
    struct iotide_listed_file file = {.object = surveyed->index,
                                      .usage = iotide_usage_unknown(),
                                      .mapped_bytes = IOTIDE_UNKNOWN,
                                      .first_s = IOTIDE_UNKNOWN,
                                      .last_s = IOTIDE_UNKNOWN};
    const struct iotide_use *uses = surveyed->uses, *end = uses + surveyed->use_count;
    bool any_counts = false;
    for (const struct iotide_use *use = uses; use < end; use++)
        any_counts |= summary->layers[use->layer].counted;
    for (const struct iotide_use *use = uses; use < end; use++) {
        add_times(&file, use, &timestamps[use->layer]);
        if (any_counts ? !summary->layers[use->layer].counted : use != uses)
            continue;
        iotide_usage_add(&file.usage, &use->usage);
        file.users = use->users > file.users ? use->users : file.users;
        for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
            int64_t highest = iotide_use_most(use, IOTIDE_CLUE_MAX_BYTE_READ + direction);
            if (iotide_use_bytes(use, direction) > 0 && highest >= 0 && highest >= *size)
                *size = iotide_known_sum(highest, 1);
        }
    }
    file.is_counted_beneath = !any_counts && summary->layers[IOTIDE_LAYER_DAOS].counted;
    file.kind = iotide_usage_only_failed(&file.usage)
                    ? IOTIDE_FILE_FAILED
                    : (enum iotide_file_kind)surveyed->object->kind;
    return file;
}

static void count_in(struct iotide_class_total *total, const struct iotide_listed_file *file,
                     int64_t size)
{
    total->files++;
    iotide_usage_add(&total->usage, &file->usage);
    total->largest = size > total->largest ? size : total->largest;
}

static void classify(struct iotide_class_total *classes, const struct iotide_listed_file *file,
                     int64_t size, const struct iotide_usage *mapped)
{
    if (mapped)
        count_in(&classes[IOTIDE_FILE_CLASS_MAPPED], &(struct iotide_listed_file){.usage = *mapped},
                 IOTIDE_UNKNOWN);
    bool read = file->usage.metrics[IOTIDE_BYTES_READ] > 0;
    bool written = file->usage.metrics[IOTIDE_BYTES_WRITTEN] > 0;
    if (written) {
        count_in(&classes[read ? IOTIDE_FILE_CLASS_READ_WRITE : IOTIDE_FILE_CLASS_WRITE_ONLY], file,
                 size);
        count_in(&classes[IOTIDE_FILE_CLASS_CREATED], file, size);
    } else if (iotide_usage_bytes(&file->usage) >= 0 && (read || !mapped)) {
        count_in(&classes[read ? IOTIDE_FILE_CLASS_READ_ONLY : IOTIDE_FILE_CLASS_UNTOUCHED], file,
                 size);
    }
    count_in(&classes[file->users > 1 ? IOTIDE_FILE_CLASS_SHARED : IOTIDE_FILE_CLASS_PRIVATE], file,
             size);
}

static int busiest_first(const void *left, const void *right)
{
    const struct iotide_listed_file *a = left, *b = right;
    int64_t a_bytes = iotide_known_sum(iotide_usage_bytes(&a->usage), a->mapped_bytes);
    int64_t b_bytes = iotide_known_sum(iotide_usage_bytes(&b->usage), b->mapped_bytes);
    if (a_bytes != b_bytes)
        return a_bytes < b_bytes ? 1 : -1;
    double a_s = iotide_usage_seconds(&a->usage), b_s = iotide_usage_seconds(&b->usage);
    return a_s != b_s ? (a_s < b_s ? 1 : -1) : iotide_order(a->object, b->object);
}

/* Each object's use of MMAP, and a map from the object to that. */
struct mappings {
    IOTIDE_ARRAY(struct iotide_usage) usages;
    struct iotide_map places;
};

static int find_mappings(const struct iotide_job *job, struct mappings *found)
{
    const struct iotide_table *table = &job->layers[IOTIDE_LAYER_MMAP];
    struct iotide_usage_reader reader;
    if (table->row_count)
        iotide_usage_reader_for(job, IOTIDE_LAYER_MMAP, &reader);
    for (size_t row = 0; row < table->row_count; row++) {
        uint32_t object = iotide_table_object(table, row);
        uint32_t place = iotide_map_get(&found->places, object);
        struct iotide_usage usage = iotide_usage_of_row(&reader, row);
        if (place != IOTIDE_NONE) {
            iotide_usage_add(&found->usages.items[place], &usage);
            continue;
        }
        struct iotide_usage *first = iotide_push(&found->usages);
        if (!first || iotide_map_put(&found->places, object, (uint32_t)found->usages.count - 1) < 0)
            return -1;
        *first = usage;
    }
    return 0;
}

int iotide_inventory_of(const struct iotide_summary *summary, struct iotide_inventory *inventory)
{
    const struct iotide_job *job = summary->job;
    struct timestamps timestamps[IOTIDE_LAYER_COUNT];
    struct iotide_survey survey;
    struct iotide_surveyed_file surveyed;
    *inventory = (struct iotide_inventory){0};
    for (size_t i = 0; i < IOTIDE_FILE_CLASS_COUNT; i++)
        inventory->classes[i] =
            (struct iotide_class_total){0, iotide_usage_unknown(), IOTIDE_UNKNOWN};
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        timestamps[layer] = timestamps_of(&job->layers[layer]);
    struct mappings mappings = {0};
    int status = iotide_survey_of(job, &survey) < 0 ? -1 : find_mappings(job, &mappings);
    for (uint32_t object = 0; status == 0 && object < job->objects.count; object++) {
        /* A trace that names no files has them all under one empty name. */
        bool is_nameless = job->objects.count == 1 && !*job->objects.items[object].name;
        if (is_nameless || !iotide_survey_file(&survey, object, &surveyed))
            continue;
        int64_t size = IOTIDE_UNKNOWN;
        struct iotide_listed_file *file = iotide_push(&inventory->files);
        if (!file) {
            status = -1;
            break;
        }
        *file = list_file(summary, &surveyed, timestamps, &size);
        uint32_t place = iotide_map_get(&mappings.places, object);
        const struct iotide_usage *mapped =
            place == IOTIDE_NONE ? NULL : &mappings.usages.items[place];
        if (mapped)
            file->mapped_bytes = iotide_usage_bytes(mapped);
        if (file->kind == IOTIDE_FILE_PLAIN && !file->is_counted_beneath)
            classify(inventory->classes, file, size, mapped);
    }
    free(mappings.usages.items);
    iotide_map_free(&mappings.places);
    iotide_survey_free(&survey);
    if (inventory->files.count)
        qsort(inventory->files.items, inventory->files.count, sizeof *inventory->files.items,
              busiest_first);
    return status;
}
