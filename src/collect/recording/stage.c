/* stage.c: gathers the trees of one job on this node into one part. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/hash.h"
#include "collect/parts/parts.h"
#include "collect/recording/joining.h"
#include "formats/format.h"

/* In a stage, a link to the folder of parts that it is for. */
#define PARTS_LINK "/.for"

struct stage {
    char path[IOTIDE_PATH_SIZE], spool[IOTIDE_PATH_SIZE];
    char meant_for[IOTIDE_PATH_SIZE], parts[IOTIDE_PATH_SIZE];
    int lock;
};

static int save(const struct iotide_job *job, const char *folder, const char *name,
                struct iotide_error *error)
{
    char path[IOTIDE_PATH_SIZE];
    iotide_join(path, sizeof path, folder, "/", name);
    struct iotide_save_options options = {.mode = 0600, .replace = true};
    return iotide_job_save(job, iotide_format_named("iotide"), path, &options, error);
}

/* The same origin gives the same name, so a second attempt adds nothing twice. */
static int save_part(const struct iotide_job *job, const char *folder,
                     const struct iotide_parts *holds, const char *origin,
                     struct iotide_error *error)
{
    char host[IOTIDE_HOST_SIZE], id[IOTIDE_KEY_LENGTH + 1], name[128];
    iotide_host_name(host);
    iotide_key_text(iotide_hash_word(iotide_hash_bytes(host, strlen(host))) ^
                        iotide_hash_bytes(origin, strlen(origin)),
                    id);
    snprintf(name, sizeof name, IOTIDE_PART_PREFIX "%" PRIu64 "-%" PRIu64 "-%" PRIu64 "-%s.iotide",
             holds->first_rank, holds->trees, holds->size, id);
    return save(job, folder, name, error);
}

static void aim(struct stage *stage, const struct iotide_joining *joining)
{
    char *folder = joining->folder ? realpath(joining->folder, NULL) : NULL;
    if (joining->folder)
        iotide_join(stage->parts, sizeof stage->parts, folder ? folder : joining->folder, "/",
                    iotide_base_name(stage->meant_for));
    else
        iotide_join(stage->parts, sizeof stage->parts, stage->meant_for);
    free(folder);
}

static void find_spool(struct stage *stage, const char *entry)
{
    char copy[IOTIDE_PATH_SIZE];
    iotide_join(copy, sizeof copy, entry);
    iotide_join(stage->spool, sizeof stage->spool, dirname(copy));
}

/* The holder may remove the stage, so a lock counts only if the folder is still there. */
static int lock_stage(struct stage *stage, struct iotide_error *error)
{
    char link[IOTIDE_PATH_SIZE];
    iotide_join(link, sizeof link, stage->path, PARTS_LINK);
    for (;;) {
        if (mkdir(stage->path, 0700) < 0 && errno != EEXIST)
            return iotide_fail_errno(error, stage->path, "create");
        (void)chmod(stage->path, 0700); /* whatever the umask */
        stage->lock = open(stage->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (stage->lock < 0 && errno == ENOENT)
            continue;
        if (stage->lock < 0)
            return iotide_fail_errno(error, stage->path, "open");
        struct stat status = {0};
        if (flock(stage->lock, LOCK_EX) == 0 && fstat(stage->lock, &status) == 0 &&
            !status.st_nlink) {
            close(stage->lock);
            continue;
        }
        if (symlink(stage->meant_for, link) == 0 || errno == EEXIST)
            return 0;
        iotide_error_set_errno(error, link, "create");
        close(stage->lock);
        return -1;
    }
}

enum company { NO_OTHER_TREE, ONLY_DEAD_TREES, A_LIVING_TREE };

static enum company company_of(const struct stage *stage)
{
    struct iotide_names trees = {0};
    enum company company = NO_OTHER_TREE;
    (void)iotide_list_recordings(stage->spool, &trees);
    for (size_t i = 0; i < trees.count && company != A_LIVING_TREE; i++) {
        int failure;
        struct iotide_recording *tree = iotide_recording_open(trees.items[i], false, &failure);
        if (tree && !tree->launch.handed_over && !tree->spent &&
            tree->launch.role != IOTIDE_RECORDING_LEADS &&
            strncmp(tree->launch.parts, stage->meant_for, sizeof tree->launch.parts) == 0)
            company = iotide_recording_is_alive(trees.items[i]) ? A_LIVING_TREE : ONLY_DEAD_TREES;
        iotide_recording_close(tree);
    }
    iotide_names_free(&trees);
    return company;
}

/* A job that ran on this node alone needs no folder of parts. */
static int publish(struct iotide_joining *joining, const struct stage *stage,
                   const struct iotide_parts *staged, struct iotide_error *error)
{
    struct iotide_job *job = iotide_parts_merge(stage->path, staged, error);
    if (!job)
        return -1;
    if (iotide_parts_are_all_there(staged) && access(stage->parts, F_OK) < 0) {
        if (iotide_note_absent(job, staged) == 0)
            return iotide_write_whole(joining, stage->parts, job, error);
        iotide_job_free(job);
        return iotide_fail_memory(error);
    }
    int result = iotide_open_parts(joining, stage->parts, error);
    if (result == 0)
        result = save_part(job, stage->parts, staged, staged->names.items[0], error);
    iotide_job_free(job);
    return result;
}

static void remove_from_parts(const struct stage *stage, const char *prefix, const char *name,
                              const char *suffix)
{
    char path[IOTIDE_PATH_SIZE];
    iotide_join(path, sizeof path, stage->parts, "/", prefix, name, suffix);
    unlink(path);
}

/* Gives up the stage's lock. */
static int publish_if_last(struct iotide_joining *joining, const struct stage *stage,
                           struct iotide_error *error)
{
    enum company company = company_of(stage);
    struct iotide_parts staged = {0};
    int result = company == A_LIVING_TREE ? 0 : iotide_parts_list(stage->path, &staged, error);
    if (result == 0 && staged.logs)
        result = publish(joining, stage, &staged, error);
    iotide_names_free(&staged.names);
    bool is_published = result == 0 && company != A_LIVING_TREE;
    if (is_published)
        iotide_remove_flat_directory(stage->path);
    if (is_published && company == NO_OTHER_TREE) {
        char host[IOTIDE_HOST_SIZE];
        iotide_host_name(host);
        remove_from_parts(stage, IOTIDE_PARTS_AWAITED, host, "");
    }
    close(stage->lock);
    return is_published ? iotide_merge_if_due(joining, stage->parts, error) : result;
}

/* A trace may be too large for the spool, so it is published at once, as is what finds no room. */
static int put_down(const struct iotide_joining *joining, const struct stage *stage,
                    const struct iotide_recording *tree, const struct iotide_job *job,
                    struct iotide_error *error)
{
    const struct iotide_launch *launch = &tree->launch;
    struct iotide_parts holds = {
        .first_rank = launch->rank > 0 ? (uint64_t)launch->rank : 0,
        .trees = 1,
        .size = launch->role == IOTIDE_RECORDING_IS_RANK ? (uint64_t)launch->size : 0};
    if ((iotide_trace_exists(&job->trace) ||
         save_part(job, stage->path, &holds, tree->path, error) < 0) &&
        (iotide_open_parts(joining, stage->parts, error) < 0 ||
         save_part(job, stage->parts, &holds, tree->path, error) < 0))
        return -1;
    if (holds.size)
        remove_from_parts(stage, IOTIDE_PART_SNAPSHOT, iotide_decimal(launch->rank), ".iotide");
    return 0;
}

static int lead(struct iotide_joining *joining, const struct iotide_recording *tree,
                const struct iotide_job *job, struct iotide_error *error)
{
    const char *parts = tree->launch.parts;
    joining->insist = true;
    return iotide_open_parts(joining, parts, error) < 0 ||
                   (*tree->log_path &&
                    iotide_name_log_of_parts(parts, tree->log_path, error) < 0) ||
                   save(job, parts, IOTIDE_PART_LEAD, error) < 0
               ? -1
               : iotide_merge_if_due(joining, parts, error);
}

int iotide_hand_over(struct iotide_joining *joining, const struct iotide_recording *tree,
                     struct iotide_recording *shared, const struct iotide_job *job,
                     struct iotide_error *error)
{
    if (tree->launch.role == IOTIDE_RECORDING_LEADS)
        return lead(joining, tree, job, error);
    struct stage stage;
    char key[IOTIDE_KEY_LENGTH + 1];
    iotide_join(stage.meant_for, sizeof stage.meant_for, tree->launch.parts);
    iotide_key_text(iotide_hash_bytes(stage.meant_for, strlen(stage.meant_for)), key);
    aim(&stage, joining);
    find_spool(&stage, tree->path);
    iotide_join(stage.path, sizeof stage.path, stage.spool, "/" IOTIDE_STAGE_PREFIX, key);
    if (lock_stage(&stage, error) < 0)
        return -1;
    if (!tree->launch.handed_over && put_down(joining, &stage, tree, job, error) < 0) {
        close(stage.lock);
        return -1;
    }
    if (shared)
        shared->launch.handed_over = true;
    return publish_if_last(joining, &stage, error);
}

int iotide_publish_stage(struct iotide_joining *joining, const char *path,
                         struct iotide_error *error)
{
    struct stage stage = {0};
    char link[IOTIDE_PATH_SIZE];
    iotide_join(stage.path, sizeof stage.path, path);
    iotide_join(link, sizeof link, path, PARTS_LINK);
    if (readlink(link, stage.meant_for, sizeof stage.meant_for - 1) < 0 ||
        !iotide_is_parts_name(stage.meant_for))
        return 0; /* it is being made or removed */
    aim(&stage, joining);
    find_spool(&stage, path);
    return lock_stage(&stage, error) < 0 ? -1 : publish_if_last(joining, &stage, error);
}

int iotide_save_rank_snapshot(const struct iotide_recording *tree, const struct iotide_job *job,
                              struct iotide_error *error)
{
    char name[64];
    iotide_join(name, sizeof name, IOTIDE_PART_SNAPSHOT, iotide_decimal(tree->launch.rank),
                ".iotide");
    struct iotide_joining joining = {.replace = tree->log_is_ours};
    return iotide_open_parts(&joining, tree->launch.parts, error) < 0
               ? -1
               : save(job, tree->launch.parts, name, error);
}
