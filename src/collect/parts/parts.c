#include "collect/parts/parts.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "formats/format.h"
#include "formats/input.h"
#include "formats/log/log.h"
#include "model/merge.h"

bool iotide_is_parts_name(const char *path)
{
    const char *name = iotide_base_name(path);
    size_t tail = IOTIDE_KEY_LENGTH + strlen(IOTIDE_PARTS_SUFFIX), length = strlen(name);
    return length > tail + 1 && iotide_ends_with(name, IOTIDE_PARTS_SUFFIX) &&
           name[length - tail - 1] == '.' &&
           strspn(name + length - tail, "0123456789abcdef") == IOTIDE_KEY_LENGTH;
}

static bool is_log(const char *name)
{
    return iotide_ends_with(name, iotide_format_log.extension);
}

static void count_part(struct iotide_parts *parts, const char *name)
{
    uint64_t numbers[3];
    const char *rest = name + strlen(IOTIDE_PART_PREFIX);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(numbers); i++, rest++)
        if (!(rest = iotide_parse_decimal(rest, &numbers[i])) || *rest != '-')
            return;
    if (!parts->trees)
        parts->first_rank = numbers[0];
    parts->trees += numbers[1];
    parts->size = numbers[2];
}

int iotide_parts_list(const char *folder, struct iotide_parts *parts, struct iotide_error *error)
{
    *parts = (struct iotide_parts){0};
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int result = fd < 0 || iotide_list_names(fd, "", &parts->names) < 0
                     ? iotide_fail_errno(error, folder, "list")
                     : 0;
    if (fd >= 0)
        close(fd);
    for (size_t i = 0; i < parts->names.count; i++) {
        const char *name = parts->names.items[i];
        parts->logs += is_log(name);
        parts->awaited += iotide_starts_with(name, IOTIDE_PARTS_AWAITED);
        parts->has_lead |= strcmp(name, IOTIDE_PART_LEAD) == 0;
        if (iotide_starts_with(name, IOTIDE_PART_PREFIX))
            count_part(parts, name);
    }
    return result;
}

bool iotide_parts_stand_for_log(const char *path)
{
    char link[IOTIDE_PATH_SIZE];
    iotide_join(link, sizeof link, path, IOTIDE_PARTS_LOG_LINK);
    if (!iotide_is_parts_name(path) || access(link, F_OK) == 0)
        return false;
    struct iotide_parts parts;
    struct iotide_error ignored;
    (void)iotide_parts_list(path, &parts, &ignored);
    iotide_names_free(&parts.names);
    return parts.logs > 0;
}

bool iotide_parts_are_all_there(const struct iotide_parts *parts)
{
    return parts->size ? parts->trees >= parts->size : parts->has_lead && !parts->awaited;
}

static bool has_own_ranks(const struct iotide_job *job)
{
    return !job->ranks_are_processes;
}

/* A part with no ranks has numbered its processes, which must not pass for ranks of the whole. */
static void unnumber(struct iotide_job *job)
{
    for (size_t i = 0; i < job->processes.count; i++)
        job->processes.items[i].rank = IOTIDE_UNKNOWN;
    job->rank_count = 0;
}

static void number_processes(struct iotide_job *job)
{
    for (size_t i = 0; i < job->processes.count; i++)
        job->processes.items[i].rank = (int64_t)i;
    job->rank_count = (int64_t)job->processes.count;
}

static int add_part(struct iotide_merger *merger, const char *folder, const char *name,
                    struct iotide_error *error)
{
    char path[IOTIDE_PATH_SIZE];
    iotide_join(path, sizeof path, folder, "/", name);
    struct iotide_input input = {.path = path};
    if (iotide_input_open(&input, error) < 0)
        return -1;
    struct iotide_job *job = iotide_job_new();
    int result = job ? iotide_format_log.read(&input, job, error) : iotide_fail_memory(error);
    close(input.fd);
    if (result < 0 || !job) {
        iotide_job_free(job);
        return -1;
    }
    if (!has_own_ranks(job))
        unnumber(job);
    return iotide_merger_add(merger, job, error);
}

struct iotide_job *iotide_parts_merge(const char *folder, const struct iotide_parts *parts,
                                      struct iotide_error *error)
{
    if (!parts->logs) {
        iotide_error_set(error, "%.800s: holds no part yet", folder);
        return NULL;
    }
    struct iotide_merger *merger = iotide_merger_new(NULL, true);
    int result = merger ? 0 : iotide_fail_memory(error);
    for (size_t i = 0; result == 0 && i < parts->names.count; i++)
        if (is_log(parts->names.items[i]))
            result = add_part(merger, folder, parts->names.items[i], error);
    struct iotide_job *job = result == 0 ? iotide_merger_finish(merger, error) : NULL;
    iotide_merger_free(merger);
    if (job && !has_own_ranks(job))
        number_processes(job);
    return job;
}

/* By its real name, since a log that is still in parts is a link to them. */
static bool recognises(const struct iotide_input *input)
{
    char *path = input->is_folder ? realpath(input->path, NULL) : NULL;
    bool is_parts = path && iotide_is_parts_name(path);
    free(path);
    return is_parts;
}

static int read_parts(const struct iotide_input *input, struct iotide_job *job,
                      struct iotide_error *error)
{
    struct iotide_parts parts;
    struct iotide_job *merged = iotide_parts_list(input->path, &parts, error) == 0
                                    ? iotide_parts_merge(input->path, &parts, error)
                                    : NULL;
    int result = !merged                                  ? -1
                 : iotide_note_absent(merged, &parts) < 0 ? iotide_fail_memory(error)
                                                          : 0;
    if (result == 0) {
        struct iotide_job empty = *job;
        *job = *merged;
        *merged = empty;
        job->format = iotide_format_log.name;
    }
    iotide_job_free(merged);
    iotide_names_free(&parts.names);
    return result;
}

const struct iotide_format iotide_format_parts = {
    .name = "parts", .extension = "", .recognises = recognises, .read = read_parts};
