/* top_files.c: the files that moved most, under their final names. */
#include <stdlib.h>

#include "analysis/summary/steps.h"
#include "base/order.h"

struct file_weight {
    int64_t bytes, operations;
    uint32_t object;
    bool is_system; /* a system directory's record, which sorts after the user's files */
};

static int heaviest_first(const void *left, const void *right)
{
    const struct file_weight *a = left, *b = right;
    if (!a->bytes != !b->bytes)
        return a->bytes ? -1 : 1;
    if (a->is_system != b->is_system)
        return a->is_system ? 1 : -1;
    if (a->bytes != b->bytes)
        return iotide_order(b->bytes, a->bytes);
    return a->operations != b->operations ? iotide_order(b->operations, a->operations)
                                          : iotide_order(a->object, b->object);
}

/* Leaves the `most` heaviest files in `weights`, in order, and returns their number. Sorting in
 * batches of about twice `most` avoids a sort of all files. */
static size_t find_heaviest(struct iotide_summary *summary, struct file_weight *weights,
                            size_t most)
{
    size_t kept = 0;
    for (uint32_t object = 0; object < summary->job->objects.count; object++) {
        struct iotide_file file;
        if (!iotide_file_under_final_name(&summary->rollup, object, &file))
            continue;
        struct file_weight weight = {iotide_known_sum(0, iotide_usage_bytes(&file.usage)),
                                     iotide_known_sum(0, file.usage.metrics[IOTIDE_OPERATIONS]),
                                     object, file.kind == IOTIDE_FILE_SYSTEM};
        if ((!weight.bytes && !weight.operations) || !*file.path)
            continue;
        summary->listable_files++;
        weights[kept++] = weight;
        if (kept / 2 > most) {
            qsort(weights, kept, sizeof *weights, heaviest_first);
            kept = most;
        }
    }
    qsort(weights, kept, sizeof *weights, heaviest_first);
    return kept < most ? kept : most;
}

int iotide_summarise_top_files(struct iotide_summary *summary, size_t most)
{
    struct file_weight *weights = calloc(summary->job->objects.count + 1, sizeof *weights);
    size_t count = weights ? find_heaviest(summary, weights, most) : 0;
    struct iotide_file *files = weights ? calloc(count + 1, sizeof *files) : NULL;
    for (size_t i = 0; files && i < count; i++)
        iotide_file_under_final_name(&summary->rollup, weights[i].object, &files[i]);
    summary->top_files.items = files;
    summary->top_files.count = files ? count : 0;
    free(weights);
    return files ? 0 : -1;
}
