/* source_job.c: follows an input that cannot be read incrementally: a running job's recording,
 * or a log that is saved repeatedly. The whole job is read again whenever its stamp changes. */
#include <stdlib.h>

#include "analysis/live/source.h"
#include "collect/journal/activity.h"
#include "collect/running_jobs.h"
#include "formats/load.h"

struct job_source {
    struct iotide_live_source source;
    const struct iotide_live_options *options;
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

static int take_job(struct job_source *self, struct iotide_job *job, struct iotide_error *error)
{
    double bytes_before = bytes_of(&self->traffic);
    iotide_job_free(self->job);
    iotide_traffic_free(&self->traffic);
    self->source.job = self->job = job;
    self->source.ended |= !self->is_running && is_final(job);
    if (iotide_traffic_of(job, &self->options->period, &self->traffic, error) < 0)
        return self->is_running ? 0 : -1; /* the layer asked for may have no I/O yet */
    double bytes = bytes_of(&self->traffic);
    return bytes > 0 && (bytes > bytes_before + 0.5 || bytes < bytes_before - 0.5);
}

static int update(struct iotide_live_source *source, struct iotide_error *error)
{
    struct job_source *self = (struct job_source *)source;
    source->ended = self->is_running && !iotide_recording_is_alive(self->path);
    uint64_t stamp =
        self->is_running ? iotide_recording_activity(self->path) : iotide_path_stamp(self->path);
    if (stamp == self->stamp)
        return 0;
    self->stamp = stamp;
    const char *path = self->path;
    struct iotide_job *job = self->is_running
                                 ? iotide_read_running_job(path, false, self->job)
                                 : iotide_job_load_with(&path, 1, &self->options->inputs, error);
    if (job)
        return take_job(self, job, error);
    if (!self->is_running)
        self->options->warn("%s (waiting for a change)", error->message);
    return 0;
}

static void close_job(struct iotide_live_source *source)
{
    struct job_source *self = (struct job_source *)source;
    iotide_traffic_free(&self->traffic);
    iotide_job_free(self->job);
    free(self->path);
    free(self);
}

struct iotide_live_source *iotide_follow_job(const char *path,
                                             const struct iotide_live_options *options,
                                             struct iotide_error *error)
{
    struct job_source *self = calloc(1, sizeof *self);
    if (!self || !(self->path = strdup(path))) {
        free(self);
        iotide_error_set(error, "out of memory");
        return NULL;
    }
    self->options = options;
    self->is_running = iotide_is_spool_directory(path);
    self->source = (struct iotide_live_source){.update = update,
                                               .close = close_job,
                                               .name = self->path,
                                               .traffic = &self->traffic,
                                               .fd = -1,
                                               .needs_polling = true};
    return &self->source;
}

struct iotide_live_source *iotide_follow_running_job(const char *wanted,
                                                     const struct iotide_live_options *options,
                                                     struct iotide_error *error)
{
    struct iotide_names paths = {0};
    struct iotide_live_source *source = NULL;
    int result = iotide_running_jobs(wanted, false, &paths, error);
    if (result == 0 && paths.count == 1)
        source = iotide_follow_job(paths.items[0], options, error);
    else if (result == 0 && paths.count > 1)
        iotide_error_set(error,
                         "%zu jobs are running; choose one, as in --job %ld (see `iotide watch`)",
                         paths.count, iotide_job_number(paths.items[0]));
    else if (result == 0)
        iotide_error_set(error, "you have no running job%s%s on this node", wanted ? " " : "",
                         wanted ? wanted : "");
    iotide_names_free(&paths);
    return source;
}
