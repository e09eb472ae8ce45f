/* absent.c: notes the ranks and hosts that are missing from a parallel job's log. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/fixed_text.h"
#include "base/order.h"
#include "base/range_list.h"
#include "formats/parts/parts.h"

static int by_value(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return iotide_order(x, y);
}

int64_t *iotide_sorted_ranks(const struct iotide_job *job)
{
    int64_t *ranks = calloc(job->processes.count + 1, sizeof *ranks);
    if (!ranks)
        return NULL;
    for (size_t i = 0; i < job->processes.count; i++)
        ranks[i] = job->processes.items[i].rank;
    qsort(ranks, job->processes.count, sizeof *ranks, by_value);
    return ranks;
}

static int note_ranks(struct iotide_job *job)
{
    size_t count = job->processes.count;
    int64_t *ranks = iotide_sorted_ranks(job), next = 0, absent = 0;
    if (!ranks)
        return -1;
    ranks[count] = job->rank_count;
    struct iotide_range_list list = {0};
    for (size_t i = 0; i <= count; i++) {
        if (ranks[i] > next) {
            iotide_list_range(&list, next, ranks[i] - 1);
            absent += ranks[i] - next;
        }
        if (ranks[i] >= next && ranks[i] < INT64_MAX)
            next = ranks[i] + 1;
    }
    free(ranks);
    if (!absent)
        return 0;
    return iotide_job_add_note(job, IOTIDE_NOTE_LOSS,
                               "%" PRId64 " of %" PRId64 " ranks %s absent (%s): not recorded, "
                               "still running, or waiting for `iotide recover` on the node.",
                               absent, job->rank_count, absent == 1 ? "is" : "are", list.text);
}

static int note_hosts(struct iotide_job *job, const struct iotide_parts *parts)
{
    struct iotide_range_list list = {0};
    for (size_t i = 0; i < parts->names.count; i++)
        if (iotide_starts_with(parts->names.items[i], IOTIDE_PARTS_AWAITED))
            iotide_list_item(&list, parts->names.items[i] + strlen(IOTIDE_PARTS_AWAITED));
    if (parts->awaited &&
        iotide_job_add_note(job, IOTIDE_NOTE_LOSS,
                            "Not all that ran on %s is here; `iotide recover` there adds the rest.",
                            list.text) < 0)
        return -1;
    return parts->recordings && !parts->size && !parts->has_lead
               ? iotide_job_add_note(job, IOTIDE_NOTE_LOSS,
                                     "The host on which the job was launched has left no part.")
               : 0;
}

int iotide_note_absent(struct iotide_job *job, const struct iotide_parts *parts)
{
    return note_ranks(job) < 0 || (parts && note_hosts(job, parts) < 0) ? -1 : 0;
}
