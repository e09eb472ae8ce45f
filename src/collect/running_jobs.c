/* running_jobs.c: lists and reads live recordings; see running_jobs.h. */
#include "collect/running_jobs.h"

#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "collect/journal/collect.h"
#include "model/timeline.h"

static struct iotide_recording *header_of(const char *path)
{
    struct iotide_error ignored;
    int directory = iotide_open_directory(path);
    if (directory < 0)
        return NULL;
    struct iotide_recording *recording = iotide_recording_read(directory, path, &ignored);
    close(directory);
    return recording;
}

bool iotide_is_spool_directory(const char *path)
{
    struct iotide_recording *recording = header_of(path);
    bool found = recording != NULL;
    free(recording);
    return found;
}

long iotide_job_number(const char *path)
{
    const char *slash = strrchr(path, '/'), *dash = strchr(slash ? slash : path, '-');
    return dash ? strtol(dash + 1, NULL, 10) : 0;
}

static bool is_wanted(const char *path, const char *wanted)
{
    struct iotide_recording *recording = header_of(path);
    char *end;
    long number = wanted ? strtol(wanted, &end, 10) : 0;
    bool matches =
        recording && (!wanted || strcmp(recording->batch_id, wanted) == 0 ||
                      (number > 0 && !*end &&
                       (number == recording->first_pid || number == iotide_job_number(path))));
    free(recording);
    return matches;
}

int iotide_running_jobs(const char *wanted, bool all_users, struct iotide_names *paths,
                        struct iotide_error *error)
{
    struct iotide_settings settings = {0};
    iotide_settings_resolve(&settings, environ);
    if (iotide_spool_recordings(&settings, all_users, paths, error) < 0)
        return -1;
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++) {
        if (is_wanted(paths->items[i], wanted) && iotide_recording_is_alive(paths->items[i]))
            paths->items[kept++] = paths->items[i];
        else
            free(paths->items[i]);
    }
    paths->count = kept;
    return 0;
}

static int64_t bytes_moved(const struct iotide_job *job)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < job->timelines.count; i++) {
        struct iotide_usage usage = iotide_timeline_usage(&job->timelines.items[i]);
        bytes = iotide_known_sum(bytes, iotide_usage_bytes(&usage));
    }
    return bytes;
}

struct iotide_job *iotide_read_running_job(const char *path, bool with_files,
                                           const struct iotide_job *before)
{
    struct iotide_error ignored;
    struct iotide_collect_options options = {.without_trace = true, .without_files = !with_files};
    struct iotide_job *job = iotide_collect(path, &options, &ignored);
    if (job && (!before || bytes_moved(job) >= bytes_moved(before)))
        return job;
    iotide_job_free(job);
    return NULL;
}

uint64_t iotide_path_stamp(const char *path)
{
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    uint64_t stamp = 0;
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_F)
            continue;
        const struct stat *status = entry->fts_statp;
        uint64_t fields[] = {status->st_ino, (uint64_t)status->st_size,
                             (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
        stamp += iotide_hash_bytes(fields, sizeof fields);
    }
    if (walk)
        fts_close(walk);
    return stamp;
}
