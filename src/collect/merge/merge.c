/* merge.c: the MERGING state, which turns a parts directory into the job's log. */
#include "collect/merge/merge.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/log_file.h"
#include "collect/profiles/profiles.h"
#include "formats/parts/parts.h"

int iotide_link_parts_to_log(const char *parts, const char *log, struct iotide_error *error)
{
    char *link = iotide_path_of(parts, IOTIDE_PARTS_LOG_LINK), known[PATH_MAX];
    if (iotide_read_link(link, known) && strcmp(known, log) == 0)
        return 0;
    unlink(link);
    return symlink(log, link) < 0 ? iotide_fail_errno(error, link, "create") : 0;
}

/* A log is named after its recording's header. A merged job has none, so this fills one in. */
static void describe(const struct iotide_job *job, struct iotide_recording *header)
{
    const char *word = job->command + (*job->command == '\'');
    char program[PATH_MAX];
    snprintf(program, sizeof program, "%.*s", (int)strcspn(word, word == job->command ? " " : "'"),
             word);
    iotide_join(header->program, sizeof header->program, iotide_base_name(program));
    iotide_join(header->batch_id, sizeof header->batch_id, job->batch_id);
    header->uid = geteuid();
    header->start_unix_ns = job->start_unix_ns;
    header->first_pid = job->processes.count ? job->processes.items[0].pid : 0;
}

/* MIN_BYTES applies only to a preloaded job whose log was neither named nor written before. */
static bool is_wanted(const struct iotide_collect_context *context)
{
    char named[PATH_MAX];
    iotide_parts_named_log(context->parts, named);
    return !context->recording || context->recording->under_run || *named ||
           access(iotide_path_of(context->parts, IOTIDE_PARTS_LOG_LINK), F_OK) == 0 ||
           iotide_is_worth_a_log(context->job, &context->recording->settings);
}

int iotide_write_merged(struct iotide_collect_context *context)
{
    struct iotide_job *job = context->job;
    struct iotide_profile_request profiles = iotide_take_profile_request(job);
    struct iotide_recording header = {.settings = context->recording ? context->recording->settings
                                                                     : *context->request.settings};
    describe(job, &header);
    if (!profiles.without_log && is_wanted(context) && iotide_write_log(context, &header) < 0)
        return -1;
    iotide_write_profiles(job, profiles);
    iotide_job_free(context->job); /* NULL if it was logged */
    context->job = NULL;
    return 0;
}

static int64_t modified_ns(const char *path)
{
    struct stat status;
    return lstat(path, &status) < 0 ? -1
                                    : status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
}

/* A process that came through a stage leaves incomplete parts to the nodes still to come. The lead,
 * whose job is over, and `recover` on a parts directory merge them if any is newer than the log.
 * Every node of a job whose size is unknown merges them, since each may be the last. */
static bool is_due(const struct iotide_collect_context *context, const struct iotide_parts *found)
{
    char log[PATH_MAX];
    if (iotide_parts_are_complete(found))
        return true;
    if (*context->stage || !found->logs)
        return found->size == IOTIDE_PARTS_SIZE_UNKNOWN;
    int64_t written = iotide_read_link(iotide_path_of(context->parts, IOTIDE_PARTS_LOG_LINK), log)
                          ? modified_ns(log)
                          : -1;
    for (size_t i = 0; i < found->names.count; i++)
        if (modified_ns(iotide_path_of(context->parts, "/", found->names.items[i])) >= written)
            return true;
    return false;
}

/* Sets `hidden` if the parts are no longer needed, and have been renamed to that. */
static int merge_locked(struct iotide_collect_context *context, const struct iotide_parts *found,
                        const struct iotide_merge_lock *lock, char hidden[PATH_MAX])
{
    struct iotide_error *error = &context->error;
    struct iotide_job *job = context->job = iotide_parts_merge(context->parts, found, error);
    if (!job)
        return -1;
    if (!iotide_merge_lock_is_held(lock)) {
        iotide_job_free(job);
        context->job = NULL;
        return 0;
    }
    size_t notes = job->notes.count;
    if (iotide_note_absent(job, found) < 0)
        return iotide_fail_memory(error);
    /* Under a lead, a rank that is absent once no host is awaited was never recorded. */
    bool is_final = iotide_parts_are_complete(found) && (!found->size || notes == job->notes.count);
    if (iotide_write_merged(context) < 0)
        return -1;
    if (is_final && !iotide_parts_hide(context->parts, hidden))
        *hidden = '\0';
    return is_final || !context->logged
               ? 0
               : iotide_link_parts_to_log(context->parts, context->log, error);
}

/* A node that publishes while the lock is held leaves its part to the lock's owner. So after each
 * merge the state is entered again, until the directory holds nothing new. */
int iotide_step_merge(struct iotide_collect_context *context)
{
    struct iotide_error ignored; /* the directory is gone if another process has finished the job */
    struct iotide_parts found;
    struct iotide_merge_lock lock;
    char hidden[PATH_MAX] = "";
    if (!iotide_parts_resolve(context->parts))
        return IOTIDE_ON_NO_WORK;
    bool is_locked = iotide_parts_list(context->parts, &found, &ignored) == 0 &&
                     found.logs + found.recordings != context->last_merged &&
                     is_due(context, &found) && iotide_merge_trylock(context->parts, &lock);
    iotide_names_free(&found.names);
    if (!is_locked)
        return IOTIDE_ON_NO_WORK;
    int result = iotide_parts_list(context->parts, &found, &context->error);
    if (result == 0)
        result = merge_locked(context, &found, &lock, hidden);
    context->last_merged = found.logs + found.recordings;
    iotide_names_free(&found.names);
    iotide_merge_unlock(&lock);
    /* Only now, as NFS cannot empty a directory in which a file is open. */
    if (*hidden)
        iotide_parts_remove_hidden(hidden);
    return result;
}
