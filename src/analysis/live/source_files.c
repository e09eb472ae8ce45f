/* source_files.c: follows trace files and pipes that are appended to, as `tail -F` does. One
 * epoll descriptor covers the pipes and an inotify instance for the files. */
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "analysis/live/signal_builder.h"
#include "formats/stream/tail.h"

/* An update reads at most about 64 MiB of a file, so that a fast writer cannot starve the
 * caller. */
enum { MOST_PIECES = 1024 };

struct file_source {
    struct iotide_live_source source;
    struct iotide_signal_builder builder;
    int inotify;
    size_t count;
    struct iotide_tail each[];
};

/* Errors are ignored: inotify misses writes from other nodes anyway, so the caller also polls. */
static void watch(struct file_source *files, const struct iotide_tail *file)
{
    char path[PATH_MAX];
    struct epoll_event readable = {.events = EPOLLIN};
    if (file->is_pipe) {
        epoll_ctl(files->source.fd, file->ended ? EPOLL_CTL_DEL : EPOLL_CTL_ADD, file->input.fd,
                  &readable);
        return;
    }
    snprintf(path, sizeof path, "%s", file->input.path);
    inotify_add_watch(files->inotify, path, IN_MODIFY);
    inotify_add_watch(files->inotify, dirname(path), IN_CREATE | IN_MOVED_TO);
}

static int read_file(struct file_source *files, struct iotide_tail *file,
                     struct iotide_error *error)
{
    watch(files, file);
    int got = 1;
    for (int piece = 0; got > 0 && piece < MOST_PIECES; piece++) {
        got = iotide_tail_read(file, error);
        files->builder.may_start_over |= file->began_again;
        file->began_again = false;
        if (got >= 0 && iotide_signal_builder_drain(&files->builder, &files->source, error) < 0)
            return -1;
    }
    watch(files, file);
    files->source.has_more |= got > 0;
    return got < 0 ? -1 : 0;
}

static int update(struct iotide_live_source *source, struct iotide_error *error)
{
    struct file_source *files = (struct file_source *)source;
    char events[4096];
    while (read(files->inotify, events, sizeof events) > 0)
        continue;
    files->builder.changed = source->has_more = false;
    source->ended = true;
    for (size_t i = 0; i < files->count; i++) {
        if (read_file(files, &files->each[i], error) < 0)
            return -1;
        source->ended &= files->each[i].ended;
    }
    return files->builder.changed;
}

static void close_files(struct iotide_live_source *source)
{
    struct file_source *files = (struct file_source *)source;
    for (size_t i = 0; i < files->count; i++)
        iotide_tail_close(&files->each[i]);
    iotide_signal_builder_close(&files->builder);
    if (files->inotify >= 0)
        close(files->inotify);
    if (source->fd >= 0)
        close(source->fd);
    free(files);
}

struct iotide_live_source *iotide_follow_files(char *const *paths, size_t count,
                                               const struct iotide_live_options *options,
                                               struct iotide_error *error)
{
    struct file_source *files = calloc(1, sizeof *files + count * sizeof *files->each);
    if (!files) {
        iotide_error_set(error, "out of memory");
        return NULL;
    }
    files->source = (struct iotide_live_source){.update = update,
                                                .close = close_files,
                                                .name = paths[0],
                                                .fd = epoll_create1(EPOLL_CLOEXEC),
                                                .needs_polling = true};
    files->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    epoll_ctl(files->source.fd, EPOLL_CTL_ADD, files->inotify,
              &(struct epoll_event){.events = EPOLLIN});
    if (iotide_signal_builder_open(&files->builder, options, error) < 0) {
        close_files(&files->source);
        return NULL;
    }
    for (; files->count < count; files->count++) {
        struct iotide_tail *file = &files->each[files->count];
        file->input.path = paths[files->count];
        file->input.options = &options->inputs;
        file->sink = files->builder.sink;
        file->complain = options->on_bad_record;
        if (strcmp(file->input.path, "-") != 0 && access(file->input.path, F_OK) != 0)
            options->warn("%s: does not exist yet; waiting for it", file->input.path);
    }
    return &files->source;
}
