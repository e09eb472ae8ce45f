/* monitor.c: the public monitors. One lock covers them all; no read or write ever takes it. */
#include "recorder/monitor/monitor.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/sys.h"
#include "recorder/copies.h"
#include "recorder/descriptors.h"
#include "recorder/monitor/reading.h"
#include "recorder/monitor/watch.h"
#include "recorder/reason.h"
#include "recorder/routes/routes.h"
#include "recorder/wake.h"

struct iotide_monitor {
    struct iotide_reader reader;
    bool is_stopped;
    struct iotide_io_summary frozen;
};

struct filter {
    char include[IOTIDE_PATTERNS_SIZE], exclude[IOTIDE_PATTERNS_SIZE];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void iotide_monitors_join(void)
{
    const char *boards = iotide_variable(environ, IOTIDE_BOARDS_VARIABLE);
    if (boards && *boards && iotide_wake(IOTIDE_WAKE_TOTALS, NULL) == 0)
        iotide_boards_join(boards);
}

void iotide_monitors_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    iotide_boards_after_fork();
}

/* Two NULs always follow the list's last item. */
static bool append(char *list, const char *item)
{
    char *end = list;
    for (; *end; end += strlen(end) + 1)
        if (strcmp(end, item) == 0)
            return true;
    size_t room = IOTIDE_PATTERNS_SIZE - 1 - (size_t)(end - list);
    return strlen(item) < room && iotide_join(end, room, item);
}

static void quote(char *out, size_t size, const char *path)
{
    size_t length = 0;
    for (; *path && length + 2 < size; path++) {
        if (strchr("*?[\\", *path))
            out[length++] = '\\';
        out[length++] = *path;
    }
    out[length] = '\0';
}

/* A file is known by the path that it was opened by, or if that was not seen, by its real one. */
static bool add_pattern(char *list, const char *pattern)
{
    char path[PATH_MAX], real[PATH_MAX];
    bool is_relative = *pattern == '.' && strchr("/", pattern[1 + (pattern[1] == '.')]);
    if (!is_relative && *pattern != '/')
        return append(list, pattern);
    *path = '\0';
    if (is_relative && iotide_sys(SYS_getcwd, real, sizeof real) > 2)
        quote(path, sizeof path, real);
    iotide_path_append(path, strlen(path), sizeof path, pattern);
    if (!append(list, path))
        return false;
    if (!realpath(pattern, real))
        return true;
    quote(path, sizeof path, real);
    return append(list, path);
}

static int add_patterns(char *list, const char *const *patterns, struct iotide_reason *reason)
{
    for (; patterns && *patterns; patterns++) {
        const char *fault = **patterns ? iotide_glob_fault(*patterns) : "it is empty";
        if (fault)
            return iotide_refuse(reason, EINVAL, "bad pattern '", *patterns, "': ", fault);
        if (strlen(*patterns) >= PATH_MAX / 2 || !add_pattern(list, *patterns))
            return iotide_refuse(reason, E2BIG, "the patterns take more than ",
                                 iotide_decimal(IOTIDE_PATTERNS_SIZE), " bytes, or one more than ",
                                 iotide_decimal(PATH_MAX / 2));
    }
    return 0;
}

static struct iotide_watch *free_watch(struct iotide_board_link *link)
{
    struct iotide_board *board = link->board;
    for (unsigned i = 0; i < IOTIDE_BOARD_WATCHES; i++)
        if (!(board->active >> i & 1) &&
            iotide_watch_renew(&board->watches[i], iotide_ticks(board->from_counter)))
            return &board->watches[i];
    return NULL;
}

static uint32_t bit_of(const struct iotide_reader *reader)
{
    return 1u << (reader->watch - reader->link->board->watches);
}

static int start(struct iotide_monitor *monitor, uint64_t flags, const struct filter *filter,
                 struct iotide_reason *reason)
{
    bool is_shared = flags & IOTIDE_MONITOR_CHILDREN;
    struct iotide_watch *watch = NULL;
    struct iotide_board_link *link = iotide_boards;
    while (link &&
           !(link->is_own && (link->segment >= 0) == is_shared && (watch = free_watch(link))))
        link = link->next;
    if (!watch && !((link = iotide_board_add(is_shared)) && (watch = free_watch(link))))
        return iotide_refuse(reason, errno, "cannot get ", is_shared ? "System V shared " : "",
                             "memory for a monitor: ", iotide_errno_str(errno));

    enum { FINER_THAN_A_LOG = 4 }; /* so that the first bins are about 60 us wide */
    uint32_t shift = iotide_process_recorder.tree->first_shift;
    if (watch->first_shift)
        iotide_watch_clear_bins(watch, IOTIDE_COUNT_OF(watch->bins));
    watch->first_shift = flags & IOTIDE_MONITOR_TIMELINE ? shift - FINER_THAN_A_LOG : 0;
    watch->epoch = UINT64_MAX;
    watch->from_counter = link->board->from_counter;
    watch->filters = *filter->include || *filter->exclude;
    if (watch->filters) {
        memcpy(watch->include, filter->include, sizeof watch->include);
        memcpy(watch->exclude, filter->exclude, sizeof watch->exclude);
        watch->life++; /* a straggler may have judged a file by half-written patterns */
    }
    iotide_reader_init(&monitor->reader, link, watch);
    iotide_reader_restart(&monitor->reader, NULL);
    link->board->active |= bit_of(&monitor->reader);
    iotide_boards_choose_sole();
    if (watch->filters)
        iotide_descriptors_forget_system(&iotide_process_recorder);
    return 0;
}

int iotide_monitor_create(const struct iotide_monitor_options *options,
                          struct iotide_monitor **monitor, struct iotide_reason *reason)
{
    *monitor = NULL;
    if (iotide_is_spare_copy)
        return iotide_first_copy_has("iotide_monitor_create", reason)
                   ? IOTIDE_IN_FIRST_COPY(iotide_monitor_create)(options, monitor, reason)
                   : -ENOTSUP;
    struct iotide_monitor_options known;
    int result = iotide_take_options(&known, sizeof known, options, reason);
    if (result < 0)
        return result;
    if (known.flags & ~(uint64_t)(IOTIDE_MONITOR_CHILDREN | IOTIDE_MONITOR_TIMELINE))
        return iotide_refuse(reason, ENOTSUP, "the flags need a newer iotide than " IOTIDE_VERSION);
    struct filter *filter = calloc(1, sizeof *filter);
    struct iotide_monitor *made = calloc(1, sizeof *made);
    if (!filter || !made)
        result = iotide_refuse(reason, ENOMEM, "out of memory");
    else if ((result = add_patterns(filter->include, known.include, reason)) == 0 &&
             (result = add_patterns(filter->exclude, known.exclude, reason)) == 0 &&
             (result = iotide_wake(IOTIDE_WAKE_TOTALS, reason)) == 0) {
        iotide_routes_settle(IOTIDE_SETTLE_NOW);
        pthread_mutex_lock(&lock);
        result = start(made, known.flags, filter, reason);
        pthread_mutex_unlock(&lock);
    }
    free(filter);
    if (result < 0)
        free(made);
    else
        *monitor = made;
    return result;
}

void iotide_monitor_get(struct iotide_monitor *monitor, struct iotide_io_summary *summary)
{
    if (iotide_is_spare_copy) {
        IOTIDE_IN_FIRST_COPY(iotide_monitor_get)(monitor, summary);
        return;
    }
    iotide_routes_settle(IOTIDE_SETTLE_CHEAPLY);
    pthread_mutex_lock(&lock);
    if (monitor->is_stopped)
        *summary = monitor->frozen;
    else
        iotide_reader_read(&monitor->reader, summary);
    pthread_mutex_unlock(&lock);
}

void iotide_monitor_reset(struct iotide_monitor *monitor, struct iotide_io_summary *last)
{
    if (iotide_is_spare_copy) {
        IOTIDE_IN_FIRST_COPY(iotide_monitor_reset)(monitor, last);
        return;
    }
    iotide_routes_settle(IOTIDE_SETTLE_NOW);
    pthread_mutex_lock(&lock);
    if (monitor->is_stopped) {
        int64_t end = monitor->frozen.end_unix_ns;
        if (last)
            *last = monitor->frozen;
        monitor->frozen = (struct iotide_io_summary){.start_unix_ns = end, .end_unix_ns = end};
    } else {
        iotide_reader_restart(&monitor->reader, last);
    }
    pthread_mutex_unlock(&lock);
}

void iotide_monitor_stop(struct iotide_monitor *monitor)
{
    if (iotide_is_spare_copy) {
        IOTIDE_IN_FIRST_COPY(iotide_monitor_stop)(monitor);
        return;
    }
    iotide_routes_settle(IOTIDE_SETTLE_NOW);
    pthread_mutex_lock(&lock);
    if (!monitor->is_stopped) {
        iotide_reader_read(&monitor->reader, &monitor->frozen);
        monitor->is_stopped = true;
        if (monitor->reader.link->is_own)
            monitor->reader.link->board->active &= ~bit_of(&monitor->reader);
        iotide_boards_choose_sole();
    }
    pthread_mutex_unlock(&lock);
}

int iotide_monitor_since(struct iotide_monitor *monitor, const struct iotide_io_summary *before,
                         struct iotide_io_summary *interval, struct iotide_reason *reason)
{
    struct iotide_io_summary now;
    iotide_monitor_get(monitor, &now);
    return iotide_io_summary_since(&now, before, interval, reason);
}

void iotide_monitor_destroy(struct iotide_monitor *monitor)
{
    if (monitor && iotide_is_spare_copy) {
        IOTIDE_IN_FIRST_COPY(iotide_monitor_destroy)(monitor);
    } else if (monitor) {
        iotide_monitor_stop(monitor);
        free(monitor);
    }
}
