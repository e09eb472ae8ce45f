/* read_job.c: parses the job region (times, metadata, command, mounts) and the name region of a
 * Darshan log. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/darshan/reader.h"

enum { BILLION = 1000000000 };

/* Unix time in nanoseconds, or IOTIDE_UNKNOWN if the stored time is 0 or out of range. */
static int64_t take_time(struct iotide_cursor *cursor, bool is_old)
{
    uint64_t seconds = iotide_cursor_u64(cursor), ns = is_old ? 0 : iotide_cursor_u64(cursor);
    if (seconds == 0 || seconds >= INT64_MAX / BILLION - 1 || ns >= BILLION)
        return IOTIDE_UNKNOWN;
    return (int64_t)(seconds * BILLION + ns);
}

static int add_metadata(struct iotide_job *job, char *lines)
{
    for (char *line; (line = strsep(&lines, "\n"));) {
        const char *key = strsep(&line, "=");
        if (line && !iotide_is_source_key(key) && iotide_job_add_metadata(job, key, line) < 0)
            return -1;
    }
    return 0;
}

/* Keeps the mounts sorted by falling path length, so that the first match is the longest. Ties stay
 * in file order. */
static int add_mount(struct iotide_job *job, const char *path, const char *type)
{
    uint32_t at = iotide_job_add_mount(job, path, type);
    if (at == IOTIDE_NONE)
        return -1;
    struct iotide_mount *mounts = job->mounts.items, added = mounts[at];
    for (; at > 0 && strlen(mounts[at - 1].path) < strlen(path); at--)
        mounts[at] = mounts[at - 1];
    mounts[at] = added;
    return 0;
}

static int add_command_and_mounts(struct iotide_job *job, char *lines)
{
    const char *command = iotide_job_text(job, strsep(&lines, "\n"));
    if (!command)
        return -1;
    job->command = command;
    for (char *line; (line = strsep(&lines, "\n"));) {
        char *rest;
        const char *type = strtok_r(line, " \t", &rest), *path = strtok_r(NULL, " \t", &rest);
        if (type && path && add_mount(job, path, type) < 0)
            return -1;
    }
    return 0;
}

static char *take_text(struct iotide_cursor *cursor, size_t size, char *text)
{
    const uint8_t *bytes = iotide_cursor_take(cursor, size);
    if (bytes)
        memcpy(text, bytes, size);
    text[bytes ? size : 0] = 0;
    return text;
}

int iotide_darshan_read_job(struct iotide_darshan_reader *reader)
{
    struct iotide_job *job = reader->job;
    struct iotide_cursor cursor;
    if (iotide_darshan_take_up_to(reader->region, IOTIDE_DARSHAN_JOB_BYTES, &cursor) < 0)
        return -1;
    bool is_old = iotide_darshan_is_old(&reader->origin);
    job->uid = (int64_t)iotide_cursor_u64(&cursor);
    job->start_unix_ns = take_time(&cursor, is_old);
    int64_t end = take_time(&cursor, is_old);
    if (job->start_unix_ns >= 0 && end >= job->start_unix_ns)
        job->wall_s = (double)(end - job->start_unix_ns) / BILLION + is_old;
    job->rank_count = (int64_t)iotide_cursor_u64(&cursor);
    char batch_id[24], metadata[IOTIDE_DARSHAN_METADATA_BYTES + 1], tail[IOTIDE_DARSHAN_JOB_BYTES];
    snprintf(batch_id, sizeof batch_id, "%" PRId64, (int64_t)iotide_cursor_u64(&cursor));
    take_text(&cursor, IOTIDE_DARSHAN_METADATA_BYTES, metadata);
    if (cursor.overrun)
        return iotide_darshan_fail(reader->region, "it is too short to describe a job");
    take_text(&cursor, iotide_cursor_left(&cursor), tail);
    if (job->rank_count < 0 || job->rank_count > IOTIDE_DARSHAN_MOST_RANKS)
        return iotide_darshan_fail(reader->region, "%" PRId64 " ranks, and the limit is %d",
                                   job->rank_count, IOTIDE_DARSHAN_MOST_RANKS);
    const char *kept_id = iotide_job_text(job, batch_id);
    if (!kept_id || add_metadata(job, metadata) < 0 || add_command_and_mounts(job, tail) < 0)
        return iotide_fail_memory(reader->error);
    job->batch_id = kept_id;
    /* Reading on to the end checks the compressor's checksum. */
    int more = iotide_darshan_has_more(reader->region);
    if (more > 0 && reader->file.compression != IOTIDE_DARSHAN_PLAIN)
        return iotide_darshan_fail(reader->region,
                                   "it inflates past the format's limit of %d bytes",
                                   IOTIDE_DARSHAN_JOB_BYTES);
    return more < 0 ? -1 : 0;
}

/* Matches as Darshan does: by plain prefix, which need not end at a slash. */
static uint32_t mount_of(const struct iotide_job *job, const char *name)
{
    for (uint32_t i = 0; i < job->mounts.count; i++) {
        const char *path = job->mounts.items[i].path, *rest = name;
        for (; *path && *path == *rest; path++)
            rest++;
        if (!*path)
            return i;
    }
    return IOTIDE_NONE;
}

static int add_name(struct iotide_darshan_reader *reader, uint64_t id, const char *name)
{
    for (uint32_t layer = 0; *name == 'h' && layer < IOTIDE_LAYER_COUNT; layer++) {
        const char *heatmap = iotide_darshan_heatmap_name(layer);
        if (heatmap && strcmp(heatmap, name) == 0)
            return iotide_map_put(&reader->layer_by_heatmap_id, id, layer);
    }
    struct iotide_job *job = reader->job;
    uint32_t index = iotide_job_object(job, id, "", IOTIDE_OBJECT_FILE);
    if (index == IOTIDE_NONE)
        return -1;
    struct iotide_object *object = &job->objects.items[index];
    if (*object->name)
        return 0;
    const char *kept = iotide_job_text(job, name);
    if (!kept)
        return -1;
    object->name = kept;
    object->mount = mount_of(job, name);
    return 0;
}

/* Log version 3.00 gives a length where later ones end the name with a NUL. */
static const char *take_counted_name(struct iotide_darshan_region *region, char *name)
{
    struct iotide_cursor cursor;
    if (iotide_darshan_take(region, 4, &cursor) < 0 ||
        iotide_darshan_take(region, iotide_cursor_u32(&cursor), &cursor) < 0)
        return NULL;
    return take_text(&cursor, cursor.size, name);
}

int iotide_darshan_read_name(void *context)
{
    struct iotide_darshan_reader *reader = context;
    char counted[IOTIDE_DARSHAN_MAX_TAKE + 1];
    struct iotide_cursor cursor;
    if (iotide_darshan_take(reader->region, 8, &cursor) < 0)
        return -1;
    uint64_t id = iotide_cursor_u64(&cursor);
    const char *name = strcmp(reader->origin.version, "3.00") == 0
                           ? take_counted_name(reader->region, counted)
                           : iotide_darshan_take_text(reader->region);
    if (!name)
        return -1;
    return add_name(reader, id, name) < 0 ? iotide_fail_memory(reader->error) : 0;
}
