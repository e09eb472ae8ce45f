/* parts.c: lists a parts directory, and reads it as one job. */
#include "formats/parts/parts.h"

#include <stdlib.h>
#include <unistd.h>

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

void iotide_parts_named_log(const char *parts, char log[PATH_MAX])
{
    iotide_join(log, PATH_MAX, parts);
    log[strlen(log) - strlen(IOTIDE_PARTS_SUFFIX) - IOTIDE_KEY_LENGTH - 1] = '\0';
    if (strcmp(iotide_base_name(log), IOTIDE_PARTS_UNNAMED) == 0)
        *log = '\0';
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
    if (!parts->recordings)
        parts->first_rank = numbers[0];
    parts->recordings += numbers[1];
    if (!parts->size || numbers[2] != IOTIDE_PARTS_SIZE_UNKNOWN)
        parts->size = numbers[2];
}

int iotide_parts_list(const char *directory, struct iotide_parts *parts, struct iotide_error *error)
{
    *parts = (struct iotide_parts){0};
    if (iotide_list_names(AT_FDCWD, directory, "", &parts->names) < 0)
        return iotide_fail_errno(error, directory, "list");
    for (size_t i = 0; i < parts->names.count; i++) {
        const char *name = parts->names.items[i];
        parts->logs += is_log(name);
        parts->awaited += iotide_starts_with(name, IOTIDE_PARTS_AWAITED);
        parts->has_lead |= strcmp(name, IOTIDE_PART_LEAD) == 0;
        if (iotide_starts_with(name, IOTIDE_PART_PREFIX))
            count_part(parts, name);
    }
    return 0;
}

bool iotide_parts_stand_for_log(const char *path)
{
    if (!iotide_is_parts_name(path) ||
        access(iotide_path_of(path, IOTIDE_PARTS_LOG_LINK), F_OK) == 0)
        return false;
    struct iotide_parts parts;
    struct iotide_error ignored;
    (void)iotide_parts_list(path, &parts, &ignored);
    iotide_names_free(&parts.names);
    return parts.logs > 0;
}

bool iotide_parts_are_complete(const struct iotide_parts *parts)
{
    return parts->size ? parts->recordings >= parts->size : parts->has_lead && !parts->awaited;
}

static int add_part(struct iotide_merger *merger, const char *directory, const char *name,
                    struct iotide_error *error)
{
    struct iotide_input input = {.path = iotide_path_of(directory, "/", name)};
    if (iotide_input_open(&input, error) < 0)
        return -1;
    struct iotide_job *job = iotide_job_new();
    int result = job ? iotide_format_log.read(&input, job, error) : iotide_fail_memory(error);
    close(input.fd);
    if (result < 0 || !job) {
        iotide_job_free(job);
        return -1;
    }
    /* A part with no ranks has numbered its processes, and those numbers are not the job's ranks.
     */
    if (job->ranks_are_processes) {
        for (size_t i = 0; i < job->processes.count; i++)
            job->processes.items[i].rank = IOTIDE_UNKNOWN;
        job->rank_count = 0;
    }
    return iotide_merger_add(merger, job, error);
}

struct iotide_job *iotide_parts_merge(const char *directory, const struct iotide_parts *parts,
                                      struct iotide_error *error)
{
    if (!parts->logs) {
        iotide_error_set(error, "%.800s: holds no part yet", directory);
        return NULL;
    }
    struct iotide_merger *merger = iotide_merger_new(NULL, true);
    int result = merger ? 0 : iotide_fail_memory(error);
    for (size_t i = 0; result == 0 && i < parts->names.count; i++)
        if (is_log(parts->names.items[i]))
            result = add_part(merger, directory, parts->names.items[i], error);
    struct iotide_job *job = result == 0 ? iotide_merger_finish(merger, error) : NULL;
    iotide_merger_free(merger);
    if (job && job->ranks_are_processes) {
        for (size_t i = 0; i < job->processes.count; i++)
            job->processes.items[i].rank = (int64_t)i;
        job->rank_count = (int64_t)job->processes.count;
    }
    return job;
}

/* Resolves links, because a log that is still in parts is a link to their directory. */
static bool recognises(const struct iotide_input *input)
{
    char *path = input->is_directory ? realpath(input->path, NULL) : NULL;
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
