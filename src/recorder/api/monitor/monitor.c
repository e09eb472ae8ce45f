/* monitor.c: creates, reads, resets and destroys the monitors of iotide/monitor.h.
 *
 * One mutex covers all monitors, and creation allocates, so none of this is async-signal-safe. The
 * program's reads and writes never take the mutex: count/accumulator.h counts them lock-free.
 */
#include "recorder/api/monitor/monitor.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/sys.h"
#include "recorder/api/activate.h"
#include "recorder/api/instances.h"
#include "recorder/api/monitor/reading.h"
#include "recorder/api/monitor/shm_attach.h"
#include "recorder/api/reason.h"
#include "recorder/count/accumulator.h"
#include "recorder/state/descriptors.h"
#include "recorder/track/track.h"

/* libc's own: the wrapper would count our call as the program's. */
IOTIDE_BINDING(realpath);

struct iotide_monitor {
    struct iotide_reader reader;
    bool is_stopped;
    struct iotide_io_summary frozen;
};

struct path_filter {
    char include[IOTIDE_PATTERNS_SIZE], exclude[IOTIDE_PATTERNS_SIZE];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void iotide_monitors_join(void)
{
    const char *shm_names = iotide_variable(environ, IOTIDE_MONITORS_VARIABLE);
    if (shm_names && *shm_names && iotide_activate(IOTIDE_ACTIVE_TOTALS, NULL) == 0)
        iotide_shm_join(shm_names);
}

void iotide_monitors_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    iotide_shm_after_fork();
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

/* A file is recorded under the path that opened it or, if no wrapper saw the open, under its
 * canonical path. So a pattern that is a path is added in both forms. */
static bool add_pattern(char *list, const char *pattern)
{
    char path[PATH_MAX], resolved[PATH_MAX];
    bool is_relative = *pattern == '.' && strchr("/", pattern[1 + (pattern[1] == '.')]);
    if (!is_relative && *pattern != '/')
        return append(list, pattern);
    *path = '\0';
    if (is_relative && iotide_sys(SYS_getcwd, resolved, sizeof resolved) > 2)
        quote(path, sizeof path, resolved);
    iotide_path_append(path, strlen(path), sizeof path, pattern);
    if (!append(list, path))
        return false;
    if (!((__typeof__(&realpath))iotide_real(&binding_realpath))(pattern, resolved))
        return true;
    quote(path, sizeof path, resolved);
    return append(list, path);
}

static int add_patterns(char *list, const char *const *patterns, struct iotide_reason *reason)
{
    for (; patterns && *patterns; patterns++) {
        const char *fault = **patterns ? iotide_glob_error(*patterns) : "it is empty";
        if (fault)
            return iotide_refuse(reason, EINVAL, "bad pattern '", *patterns, "': ", fault);
        if (strlen(*patterns) >= PATH_MAX / 2 || !add_pattern(list, *patterns))
            return iotide_refuse(reason, E2BIG, "the patterns take more than ",
                                 iotide_decimal(IOTIDE_PATTERNS_SIZE), " bytes, or one more than ",
                                 iotide_decimal(PATH_MAX / 2));
    }
    return 0;
}

static struct iotide_accumulator *free_accumulator(struct iotide_shm_link *link)
{
    struct iotide_monitor_shm *shm = link->shm;
    for (unsigned i = 0; i < IOTIDE_SHM_ACCUMULATORS; i++)
        if (!(shm->active >> i & 1) &&
            iotide_accumulator_reuse(&shm->accumulators[i], iotide_ticks(shm->from_counter)))
            return &shm->accumulators[i];
    return NULL;
}

static uint32_t bit_of(const struct iotide_reader *reader)
{
    return 1u << (reader->acc - reader->link->shm->accumulators);
}

static int start(struct iotide_monitor *monitor, uint64_t flags, const struct path_filter *filter,
                 struct iotide_reason *reason)
{
    bool is_shared = flags & IOTIDE_MONITOR_CHILDREN;
    struct iotide_accumulator *acc = NULL;
    struct iotide_shm_link *link = iotide_shm_links;
    while (link &&
           !(link->is_own && (link->shm_id >= 0) == is_shared && (acc = free_accumulator(link))))
        link = link->next;
    if (!acc && !((link = iotide_shm_create(is_shared)) && (acc = free_accumulator(link))))
        return iotide_refuse(reason, errno, "cannot get ", is_shared ? "System V shared " : "",
                             "memory for a monitor: ", iotide_errno_str(errno));

    enum { FINER_THAN_A_LOG = 4 }; /* so that the first bins are about 60 us wide */
    uint32_t shift = iotide_process_recorder.recording->first_shift;
    if (acc->first_shift)
        iotide_accumulator_clear_bins(acc, IOTIDE_COUNT_OF(acc->bins));
    acc->first_shift = flags & IOTIDE_MONITOR_TIMELINE ? shift - FINER_THAN_A_LOG : 0;
    acc->epoch = UINT64_MAX;
    acc->from_counter = link->shm->from_counter;
    acc->filters = *filter->include || *filter->exclude;
    if (acc->filters) {
        memcpy(acc->include, filter->include, sizeof acc->include);
        memcpy(acc->exclude, filter->exclude, sizeof acc->exclude);
        acc->incarnation++; /* voids filter results cached from half-written patterns */
    }
    iotide_reader_init(&monitor->reader, link, acc);
    iotide_reader_restart(&monitor->reader, NULL);
    link->shm->active |= bit_of(&monitor->reader);
    iotide_choose_sole_accumulator();
    if (acc->filters)
        iotide_descriptors_forget_system(&iotide_process_recorder);
    return 0;
}

int iotide_monitor_create(const struct iotide_monitor_options *options,
                          struct iotide_monitor **monitor, struct iotide_reason *reason)
{
    *monitor = NULL;
    if (iotide_is_secondary)
        return iotide_primary_has("iotide_monitor_create", reason)
                   ? IOTIDE_IN_PRIMARY(iotide_monitor_create)(options, monitor, reason)
                   : -ENOTSUP;
    struct iotide_monitor_options known;
    int result = iotide_take_options(&known, sizeof known, options, reason);
    if (result < 0)
        return result;
    if (known.flags & ~(uint64_t)(IOTIDE_MONITOR_CHILDREN | IOTIDE_MONITOR_TIMELINE))
        return iotide_refuse(reason, ENOTSUP, "the flags need a newer iotide than " IOTIDE_VERSION);
    struct path_filter *filter = calloc(1, sizeof *filter);
    struct iotide_monitor *made = calloc(1, sizeof *made);
    if (!filter || !made)
        result = iotide_refuse(reason, ENOMEM, "out of memory");
    else if ((result = add_patterns(filter->include, known.include, reason)) == 0 &&
             (result = add_patterns(filter->exclude, known.exclude, reason)) == 0 &&
             (result = iotide_activate(IOTIDE_ACTIVE_TOTALS, reason)) == 0) {
        iotide_track_poll(IOTIDE_POLL_FULL);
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
    if (iotide_is_secondary) {
        IOTIDE_IN_PRIMARY(iotide_monitor_get)(monitor, summary);
        return;
    }
    iotide_track_poll(IOTIDE_POLL_CHEAP);
    pthread_mutex_lock(&lock);
    if (monitor->is_stopped)
        *summary = monitor->frozen;
    else
        iotide_reader_read(&monitor->reader, summary);
    pthread_mutex_unlock(&lock);
}

void iotide_monitor_reset(struct iotide_monitor *monitor, struct iotide_io_summary *last)
{
    if (iotide_is_secondary) {
        IOTIDE_IN_PRIMARY(iotide_monitor_reset)(monitor, last);
        return;
    }
    iotide_track_poll(IOTIDE_POLL_FULL);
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
    if (iotide_is_secondary) {
        IOTIDE_IN_PRIMARY(iotide_monitor_stop)(monitor);
        return;
    }
    iotide_track_poll(IOTIDE_POLL_FULL);
    pthread_mutex_lock(&lock);
    if (!monitor->is_stopped) {
        iotide_reader_read(&monitor->reader, &monitor->frozen);
        monitor->is_stopped = true;
        if (monitor->reader.link->is_own)
            monitor->reader.link->shm->active &= ~bit_of(&monitor->reader);
        iotide_choose_sole_accumulator();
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
    if (monitor && iotide_is_secondary) {
        IOTIDE_IN_PRIMARY(iotide_monitor_destroy)(monitor);
    } else if (monitor) {
        iotide_monitor_stop(monitor);
        free(monitor);
    }
}
