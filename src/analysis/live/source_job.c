/* source_job.c: follows an input that cannot be read incrementally: a running job's recording,
 * or a log that is saved repeatedly. The whole job is read again whenever its stamp changes. */
#include <stdlib.h>

#include "analysis/live/source.h"
#include "collect/journal/activity.h"
#include "collect/running_jobs.h"
#include "formats/load.h"

struct whole_job {
    struct iotide_feed feed;
    const struct iotide_feed_options *options;
    char *path;
    bool is_running; /* `path` is a recording in the spool */
    uint64_t stamp;
    struct iotide_job *job;
    struct iotide_traffic traffic;
};

static double bytes_of(const struct iotide_traffic *traffic)
{
    return traffic->signals[IOTIDE_READING].bytes + traffic->signals[IOTIDE_WRITING].bytes;
}

/* A log whose recorded processes have all ended will not be saved again. */
static bool is_final(const struct iotide_job *job)
{
    bool any_ended = false;
    for (size_t i = 0; i < job->processes.count; i++) {
        if (job->processes.items[i].ending == IOTIDE_ENDING_RUNNING)
            return false;
        any_ended |= job->processes.items[i].ending != IOTIDE_ENDING_UNKNOWN;
    }
    return any_ended && iotide_job_is_complete(job);
}

static int take_job(struct whole_job *whole, struct iotide_job *job, struct iotide_error *error)
{
    double bytes_before = bytes_of(&whole->traffic);
    iotide_job_free(whole->job);
    iotide_traffic_free(&whole->traffic);
    whole->feed.job = whole->job = job;
    whole->feed.ended |= !whole->is_running && is_final(job);
    if (iotide_traffic_of(job, &whole->options->period, &whole->traffic, error) < 0)
        return whole->is_running ? 0 : -1; /* the layer asked for may have no I/O yet */
    double bytes = bytes_of(&whole->traffic);
    return bytes > 0 && (bytes > bytes_before + 0.5 || bytes < bytes_before - 0.5);
}

static int update(struct iotide_feed *feed, struct iotide_error *error)
{
    struct whole_job *whole = (struct whole_job *)feed;
    feed->ended = whole->is_running && !iotide_recording_is_alive(whole->path);
    uint64_t stamp =
        whole->is_running ? iotide_recording_activity(whole->path) : iotide_path_stamp(whole->path);
    if (stamp == whole->stamp)
        return 0;
    whole->stamp = stamp;
    const char *path = whole->path;
    struct iotide_job *job = whole->is_running
                                 ? iotide_read_running_job(path, false, whole->job)
                                 : iotide_job_load_with(&path, 1, &whole->options->inputs, error);
    if (job)
        return take_job(whole, job, error);
    if (!whole->is_running)
        whole->options->warn("%s (waiting for a change)", error->message);
    return 0;
}

static void close_job(struct iotide_feed *feed)
{
    struct whole_job *whole = (struct whole_job *)feed;
    iotide_traffic_free(&whole->traffic);
    iotide_job_free(whole->job);
    free(whole->path);
    free(whole);
}

struct iotide_feed *iotide_feed_of_job(const char *path, const struct iotide_feed_options *options,
                                       struct iotide_error *error)
{
    struct whole_job *whole = calloc(1, sizeof *whole);
    if (!whole || !(whole->path = strdup(path))) {
        free(whole);
        iotide_error_set(error, "out of memory");
        return NULL;
    }
    whole->options = options;
    whole->is_running = iotide_is_spool_directory(path);
    whole->feed = (struct iotide_feed){.update = update,
                                       .close = close_job,
                                       .name = whole->path,
                                       .traffic = &whole->traffic,
                                       .fd = -1,
                                       .needs_polling = true};
    return &whole->feed;
}

struct iotide_feed *iotide_feed_of_running_job(const char *wanted,
                                               const struct iotide_feed_options *options,
                                               struct iotide_error *error)
{
    struct iotide_names paths = {0};
    struct iotide_feed *feed = NULL;
    int result = iotide_running_jobs(wanted, false, &paths, error);
    if (result == 0 && paths.count == 1)
        feed = iotide_feed_of_job(paths.items[0], options, error);
    else if (result == 0 && paths.count > 1)
        iotide_error_set(error,
                         "%zu jobs are running; choose one, as in --job %ld (see `iotide watch`)",
                         paths.count, iotide_job_number(paths.items[0]));
    else if (result == 0)
        iotide_error_set(error, "you have no running job%s%s on this node", wanted ? " " : "",
                         wanted ? wanted : "");
    iotide_names_free(&paths);
    return feed;
}
