/* job_list.c: scans the spool or saved logs for `watch`; see job_list.h. */
#include "analysis/live/job_list.h"

#include <stdlib.h>

#include "collect/running_jobs.h"
#include "formats/load.h"
#include "model/merge.h"

static struct iotide_job_list_entry *entry_for(struct iotide_job_list *list, const char *id)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i]->id, id) == 0)
            return list->items[i];
    struct iotide_job_list_entry *entry = calloc(1, sizeof *entry + strlen(id) + 1);
    struct iotide_job_list_entry **place = entry ? iotide_push(list) : NULL;
    if (!place) {
        free(entry);
        return NULL;
    }
    memcpy(entry->id, id, strlen(id) + 1);
    return *place = entry;
}

static void free_entry(struct iotide_job_list_entry *entry)
{
    if (entry->parts)
        iotide_merger_free(entry->parts);
    iotide_live_sample_free(&entry->latest);
    free(entry);
}

static int busiest_first(const void *left, const void *right)
{
    const struct iotide_job_list_entry *a = *(void *const *)left, *b = *(void *const *)right;
    const double *of_a = a->latest.total.bytes_per_s, *of_b = b->latest.total.bytes_per_s;
    double excess = (of_b[0] + of_b[1]) - (of_a[0] + of_a[1]);
    return excess != 0 ? (excess > 0 ? 1 : -1) : strverscmp(a->id, b->id);
}

/* Drops the jobs that this scan did not see, and sorts the rest. */
static void end_scan(struct iotide_job_list *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct iotide_job_list_entry *entry = list->items[i];
        if (entry->seen) {
            entry->seen = false;
            list->items[kept++] = entry;
        } else {
            free_entry(entry);
        }
    }
    list->count = kept;
    if (kept > 0)
        qsort(list->items, kept, sizeof(void *), busiest_first);
}

static int scan_recording(struct iotide_job_list *list, const char *path,
                          struct iotide_error *error)
{
    char id[24];
    snprintf(id, sizeof id, "%ld", iotide_job_number(path));
    struct iotide_job_list_entry *entry = entry_for(list, id);
    if (!entry)
        return iotide_fail_memory(error);
    struct iotide_job *job = iotide_read_running_job(path, true, entry->latest.job);
    entry->seen = job || entry->latest.job;
    return job ? iotide_live_sample_take(&entry->latest, job, error) : 0;
}

int iotide_job_list_scan_spool(struct iotide_job_list *list, const char *wanted, bool all_users,
                               struct iotide_error *error)
{
    struct iotide_names paths = {0};
    int result = iotide_running_jobs(wanted, all_users, &paths, error);
    for (size_t i = 0; result == 0 && i < paths.count; i++)
        result = scan_recording(list, paths.items[i], error);
    iotide_names_free(&paths);
    if (result == 0)
        end_scan(list);
    return result;
}

struct log_scan {
    struct iotide_job_list *list;
    const char *wanted;
};

static int take_part(void *context, struct iotide_job *job, const char *name,
                     struct iotide_error *error)
{
    const struct log_scan *scan = context;
    if (scan->wanted && strcmp(job->batch_id, scan->wanted) != 0) {
        iotide_job_free(job);
        return 0;
    }
    struct iotide_job_list_entry *entry =
        entry_for(scan->list, *job->batch_id ? job->batch_id : name);
    if (entry && (entry->parts || (entry->parts = iotide_merger_new(NULL, false))))
        return iotide_merger_add(entry->parts, job, error);
    iotide_job_free(job);
    return iotide_fail_memory(error);
}

int iotide_job_list_scan_logs(struct iotide_job_list *list, const char *wanted, char *const *paths,
                              size_t count, struct iotide_error *error)
{
    static const struct iotide_load_options DEFAULTS;
    uint64_t stamp = 1;
    for (size_t i = 0; i < count; i++)
        stamp +=
            iotide_is_spool_directory(paths[i]) ? list->stamp + 1 : iotide_path_stamp(paths[i]);
    if (stamp == list->stamp)
        return 0;
    list->stamp = stamp;
    struct log_scan scan = {list, wanted};
    int result =
        iotide_jobs_load((const char *const *)paths, count, &DEFAULTS, take_part, &scan, error);
    for (size_t i = 0; i < list->count; i++) {
        struct iotide_job_list_entry *entry = list->items[i];
        if (!entry->parts)
            continue;
        struct iotide_job *job = result == 0 ? iotide_merger_finish(entry->parts, error) : NULL;
        result = job ? iotide_live_sample_take(&entry->latest, job, error) : -1;
        entry->seen = result == 0;
        iotide_merger_free(entry->parts);
        entry->parts = NULL;
    }
    if (result == 0)
        end_scan(list);
    return result;
}

void iotide_job_list_free(struct iotide_job_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free_entry(list->items[i]);
    free(list->items);
}
