#include "collect/recording/joining.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "collect/parts/parts.h"
#include "collect/recording/claim.h"
#include "collect/recording/log_place.h"
#include "collect/recording/profiles.h"
#include "spool/private_directory.h"

struct path {
    char text[IOTIDE_PATH_SIZE];
};

static struct path path_of(const char *start, const char *end)
{
    struct path path;
    iotide_join(path.text, sizeof path.text, start, end);
    return path;
}

static bool read_link(const char *link, char target[IOTIDE_PATH_SIZE])
{
    ssize_t length = readlink(link, target, IOTIDE_PATH_SIZE - 1);
    target[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool iotide_links_to_parts(const char *path)
{
    struct path target;
    return read_link(path, target.text) && iotide_is_parts_name(target.text);
}

/* The log that the user named; empty if none was. */
static struct path named_log(const char *parts)
{
    struct path log = path_of(parts, "");
    log.text[strlen(log.text) - strlen(IOTIDE_PARTS_SUFFIX) - IOTIDE_KEY_LENGTH - 1] = '\0';
    if (strcmp(iotide_base_name(log.text), IOTIDE_PARTS_UNNAMED) == 0)
        *log.text = '\0';
    return log;
}

void iotide_remove_flat_directory(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(path);
}

int iotide_open_parts(const struct iotide_joining *joining, const char *parts,
                      struct iotide_error *error)
{
    if (!iotide_is_parts_name(parts))
        return iotide_fail(error, "%.800s: is not the name of a folder of parts", parts);
    struct path above = path_of(parts, ""), log = named_log(parts);
    if (iotide_make_directories(above.text, error) < 0)
        return -1;
    bool is_first = mkdir(parts, 0700) == 0;
    if (is_first)
        (void)chmod(parts, 0700); /* whatever the umask */
    const char *fault = iotide_private_directory_prepare(parts);
    if (fault)
        return iotide_fail(error, "%.800s: cannot hold the job's parts: %s", parts, fault);
    if (is_first && *log.text) {
        if (joining->replace)
            unlink(log.text);
        if (symlink(iotide_base_name(parts), log.text) < 0)
            return 0; /* the parts can be read under their own name too */
    }
    return 0;
}

int iotide_name_log_of_parts(const char *parts, const char *log, struct iotide_error *error)
{
    struct path link = path_of(parts, IOTIDE_PARTS_LOG_LINK), known;
    if (read_link(link.text, known.text) && strcmp(known.text, log) == 0)
        return 0;
    unlink(link.text);
    return symlink(log, link.text) < 0 ? iotide_fail_errno(error, link.text, "create") : 0;
}

/* A log is named after its tree, and a merged job has none. */
static void describe_as_tree(const struct iotide_job *job, struct iotide_recording *tree)
{
    const char *word = job->command + (*job->command == '\'');
    char program[IOTIDE_PATH_SIZE];
    snprintf(program, sizeof program, "%.*s", (int)strcspn(word, word == job->command ? " " : "'"),
             word);
    iotide_join(tree->program, sizeof tree->program, iotide_base_name(program));
    iotide_join(tree->batch_id, sizeof tree->batch_id, job->batch_id);
    tree->uid = geteuid();
    tree->start_unix_ns = job->start_unix_ns;
    tree->first_pid = job->processes.count ? job->processes.items[0].pid : 0;
}

/* The file that was written before, else the one that was named if it is free, else a new name. */
static int choose_log(const struct iotide_joining *joining, const char *parts,
                      struct iotide_recording *tree, struct iotide_error *error)
{
    char *log = tree->log_path;
    struct path named = named_log(parts), above = path_of(parts, ""), target;
    struct stat status;
    if (read_link(named.text, target.text) && strcmp(target.text, iotide_base_name(parts)) == 0)
        unlink(named.text);
    if ((tree->log_is_ours = read_link(path_of(parts, IOTIDE_PARTS_LOG_LINK).text, log)))
        return 0;
    iotide_join(log, sizeof tree->log_path, named.text);
    tree->log_is_ours = *log && joining->replace;
    if (*log && (joining->replace || lstat(log, &status) < 0))
        return iotide_make_directories(named.text, error);
    return iotide_default_log_path(tree, dirname(above.text), log, sizeof tree->log_path, error);
}

int iotide_write_whole(struct iotide_joining *joining, const char *parts, struct iotide_job *job,
                       struct iotide_error *error)
{
    struct iotide_recording tree = {.settings = *joining->settings};
    struct iotide_profile_order order = iotide_take_profile_order(job);
    if (order.without_log || (joining->only_if_worth && !*named_log(parts).text &&
                              access(path_of(parts, IOTIDE_PARTS_LOG_LINK).text, F_OK) < 0 &&
                              !iotide_is_worth_a_log(job, joining->settings))) {
        iotide_write_profiles(job, order);
        iotide_job_free(job);
        return 0;
    }
    describe_as_tree(job, &tree);
    if (choose_log(joining, parts, &tree, error) < 0 ||
        iotide_save_log(job, &tree, tree.log_path, tree.log_is_ours, error) < 0) {
        iotide_job_free(job);
        return -1;
    }
    iotide_write_profiles(job, order);
    iotide_job_free(joining->whole);
    joining->whole = job;
    iotide_join(joining->log, sizeof joining->log, tree.log_path);
    return 0;
}

/* Renamed first, so that nobody takes what is left of it for the job. */
static void remove_parts(const char *parts)
{
    struct path gone = path_of(parts, "");
    gone.text[iotide_base_name(parts) - parts] = '\0';
    iotide_join(gone.text, sizeof gone.text, gone.text, ".",
                parts + strlen(parts) - strlen(IOTIDE_PARTS_SUFFIX) - IOTIDE_KEY_LENGTH, "-",
                iotide_decimal(getpid()));
    if (rename(parts, gone.text) < 0)
        return;
    iotide_remove_claim(gone.text);
    iotide_remove_flat_directory(gone.text);
}

static int64_t modified_ns(const char *path)
{
    struct stat status;
    return lstat(path, &status) < 0 ? -1
                                    : status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
}

static bool is_due(const struct iotide_joining *joining, const char *parts,
                   const struct iotide_parts *found)
{
    struct path log, folder = path_of(parts, "/");
    if (iotide_parts_are_all_there(found))
        return true;
    if (!joining->insist || !found->logs)
        return false;
    int64_t written = read_link(path_of(parts, IOTIDE_PARTS_LOG_LINK).text, log.text)
                          ? modified_ns(log.text)
                          : -1;
    for (size_t i = 0; i < found->names.count; i++)
        if (modified_ns(path_of(folder.text, found->names.items[i]).text) >= written)
            return true;
    return false;
}

static int merge_claimed(struct iotide_joining *joining, const char *parts,
                         const struct iotide_parts *found, struct iotide_error *error)
{
    struct iotide_job *job = iotide_parts_merge(parts, found, error);
    if (!job)
        return -1;
    size_t notes = job->notes.count;
    if (iotide_note_absent(job, found) < 0) {
        iotide_job_free(job);
        return iotide_fail_memory(error);
    }
    /* Under a lead, an absent rank that no host is awaited for was never recorded. */
    bool is_final =
        iotide_parts_are_all_there(found) && (!found->size || notes == job->notes.count);
    if (iotide_write_whole(joining, parts, job, error) < 0)
        return -1;
    if (is_final)
        remove_parts(parts);
    return is_final || !joining->whole ? 0 : iotide_name_log_of_parts(parts, joining->log, error);
}

int iotide_merge_if_due(struct iotide_joining *joining, const char *parts,
                        struct iotide_error *error)
{
    struct iotide_error ignored; /* the folder is gone if another has finished the job */
    struct iotide_parts found;
    int result = 0, lock = -1;
    /* A node that published while the claim was held has left its part to the holder. */
    for (size_t merged = 0; result == 0;) {
        bool goes_on = iotide_parts_list(parts, &found, &ignored) == 0 &&
                       found.logs + found.trees != merged && is_due(joining, parts, &found) &&
                       iotide_claim_parts(parts, &lock);
        iotide_names_free(&found.names);
        if (!goes_on)
            break;
        result = iotide_parts_list(parts, &found, error);
        if (result == 0)
            result = merge_claimed(joining, parts, &found, error);
        merged = found.logs + found.trees;
        iotide_names_free(&found.names);
        iotide_release_parts(parts, lock);
    }
    return result;
}
