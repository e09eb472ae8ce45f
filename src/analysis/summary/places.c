/* places.c: where the bytes went: the file systems, and the top files. */
#include <math.h>
#include <stdlib.h>

#include "analysis/summary/parts.h"

static const char MEMORY_TYPES[] = " tmpfs ramfs devtmpfs hugetlbfs proc sysfs cgroup cgroup2 "
                                   "devpts debugfs tracefs securityfs selinuxfs mqueue ";
/* Those whose misses the kernel adds to a process's reads from the device. */
static const char ACCOUNTED_TYPES[] =
    " ext2 ext3 ext4 xfs btrfs f2fs vfat exfat overlay squashfs erofs nfs nfs4 ";

struct weight {
    int64_t bytes, operations;
    uint32_t object;
    bool used, minor; /* minor: not one of the user's files, so it is listed after them */
};

typedef void row_visitor(void *context, uint32_t object, const struct iotide_usage_reader *reader,
                         size_t row);

static void for_counted_rows(const struct iotide_summary *summary, row_visitor *visit,
                             void *context)
{
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_table *table = &summary->job->layers[layer];
        struct iotide_usage_reader reader;
        if (!summary->layers[layer].counted)
            continue;
        iotide_usage_reader_for(summary->job, layer, &reader);
        for (size_t row = 0; row < table->row_count; row++)
            visit(context, iotide_table_object(table, row), &reader, row);
    }
}

static bool is_of_type(const struct iotide_mount *mount, const char *types)
{
    const char *type = mount ? mount->type : "";
    size_t length = strlen(type);
    for (const char *at = types; length && at[1]; at = strchr(at + 1, ' '))
        if (strncmp(at + 1, type, length) == 0 && at[1 + length] == ' ')
            return true;
    return false;
}

static void add_to_file_system(void *context, uint32_t object,
                               const struct iotide_usage_reader *reader, size_t row)
{
    struct iotide_summary *summary = context;
    uint32_t mount = summary->job->objects.items[object].mount;
    struct iotide_usage usage = iotide_usage_of_row(reader, row);
    size_t place = mount == IOTIDE_NONE ? summary->job->mounts.count : mount;
    iotide_usage_add(&summary->file_systems.items[place].usage, &usage);
}

static int most_bytes_first(const void *left, const void *right)
{
    const struct iotide_file_system *a = left, *b = right;
    int64_t of_a = iotide_usage_bytes(&a->usage), of_b = iotide_usage_bytes(&b->usage);
    if (of_a != of_b)
        return of_a > of_b ? -1 : 1;
    return strcmp(b->mount ? b->mount->path : "", a->mount ? a->mount->path : "");
}

/* The kernel's figure includes read-ahead and mapped pages, so this is a lower bound. */
static double cache_share(const struct iotide_summary *summary)
{
    double accounted = 0, all = 0, from_device = (double)summary->job->kernel.device_read;
    for (size_t i = 0; i < summary->file_systems.count; i++) {
        const struct iotide_file_system *system = &summary->file_systems.items[i];
        double bytes = fmax(0, (double)system->usage.metrics[IOTIDE_BYTES_READ]);
        all += system->in_memory ? 0 : bytes;
        accounted += is_of_type(system->mount, ACCOUNTED_TYPES) ? bytes : 0;
    }
    return from_device >= 0 && accounted > 0 ? fmax(0, accounted - from_device) / all
                                             : IOTIDE_UNKNOWN;
}

int iotide_summarise_file_systems(struct iotide_summary *summary)
{
    const struct iotide_job *job = summary->job;
    struct iotide_file_system *systems = calloc(job->mounts.count + 1, sizeof *systems);
    if (!systems)
        return -1;
    summary->file_systems.items = systems;
    for (size_t i = 0; i <= job->mounts.count; i++)
        systems[i].usage = iotide_usage_unknown();
    for_counted_rows(summary, add_to_file_system, summary);
    for (size_t i = 0; i <= job->mounts.count; i++) {
        struct iotide_usage usage = systems[i].usage;
        const struct iotide_mount *mount = i < job->mounts.count ? &job->mounts.items[i] : NULL;
        if (usage.metrics[IOTIDE_OPERATIONS] > 0 || iotide_usage_bytes(&usage) > 0)
            systems[summary->file_systems.count++] =
                (struct iotide_file_system){mount, is_of_type(mount, MEMORY_TYPES), usage};
    }
    qsort(systems, summary->file_systems.count, sizeof *systems, most_bytes_first);
    summary->cache_share = cache_share(summary);
    return 0;
}

static void add_to_weight(void *weights, uint32_t object, const struct iotide_usage_reader *reader,
                          size_t row)
{
    struct weight *weight = (struct weight *)weights + object;
    struct iotide_usage usage = iotide_usage_of_row(reader, row);
    weight->bytes = iotide_known_sum(weight->bytes, iotide_usage_bytes(&usage));
    weight->operations = iotide_known_sum(weight->operations, usage.metrics[IOTIDE_OPERATIONS]);
    weight->used = weight->bytes || weight->operations;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct weight *a = left, *b = right;
    if (!a->bytes != !b->bytes)
        return a->bytes ? -1 : 1;
    if (a->minor != b->minor)
        return a->minor ? 1 : -1;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    if (a->operations != b->operations)
        return a->operations > b->operations ? -1 : 1;
    return a->object < b->object ? -1 : 1;
}

/* Moves the heaviest to the front, in order. Only twice `most` are ever sorted at once. */
static size_t keep_heaviest(struct iotide_summary *summary, struct weight *weights, size_t most)
{
    const struct iotide_job *job = summary->job;
    size_t kept = 0;
    for (uint32_t i = 0; i < job->objects.count; i++) {
        if (!weights[i].used || !*job->objects.items[i].name)
            continue;
        summary->listable_files++;
        weights[i].object = i;
        weights[i].minor = job->objects.items[i].kind == IOTIDE_OBJECT_SYSTEM;
        weights[kept++] = weights[i];
        if (kept / 2 > most) {
            qsort(weights, kept, sizeof *weights, heaviest_first);
            kept = most;
        }
    }
    qsort(weights, kept, sizeof *weights, heaviest_first);
    return kept < most ? kept : most;
}

struct top {
    struct iotide_map places;
    struct iotide_file *files;
};

static void add_to_top(void *context, uint32_t object, const struct iotide_usage_reader *reader,
                       size_t row)
{
    struct top *top = context;
    uint32_t place = iotide_map_get(&top->places, object);
    if (place != IOTIDE_NONE) {
        struct iotide_usage usage = iotide_usage_of_row(reader, row);
        iotide_usage_add(&top->files[place].usage, &usage);
    }
}

int iotide_summarise_top_files(struct iotide_summary *summary, size_t most)
{
    const struct iotide_job *job = summary->job;
    struct weight *weights = calloc(job->objects.count + 1, sizeof *weights);
    if (!weights)
        return -1;
    for_counted_rows(summary, add_to_weight, weights);
    size_t count = keep_heaviest(summary, weights, most);
    struct top top = {.files = summary->top_files.items = calloc(count + 1, sizeof *top.files)};
    int result = top.files ? 0 : -1;
    for (uint32_t i = 0; result == 0 && i < count; i++) {
        top.files[i] = iotide_file_for(&job->objects.items[weights[i].object], IOTIDE_LAYER_COUNT);
        result = iotide_map_put(&top.places, weights[i].object, i);
    }
    if (result == 0 && count) {
        for_counted_rows(summary, add_to_top, &top);
        for (; summary->top_files.count < count; summary->top_files.count++)
            iotide_file_settle_kind(&top.files[summary->top_files.count]);
    }
    iotide_map_free(&top.places);
    free(weights);
    return result;
}
