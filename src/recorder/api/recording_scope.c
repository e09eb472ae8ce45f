/* recording_scope.c: opens and closes a scope, and runs `iotide convert` to write its log. */
#include "recorder/api/recording_scope.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "base/sys.h"
#include "iotide/record.h"
#include "recorder/api/activate.h"
#include "recorder/api/instances.h"
#include "recorder/api/reason.h"
#include "recorder/api/scope_copy.h"
#include "recorder/api/snapshot.h"
#include "recorder/process/command.h"
#include "recorder/track/track.h"
#include "spool/policy.h"
#include "spool/warning.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct iotide_recording_scope *_Atomic open_scope;
/* Keep the previous scope's header mapped until the next scope ends: another thread may still be
 * reading it to start a child. */
static struct iotide_recording *last_recording;
static uint32_t last_segment;

void iotide_scope_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    open_scope = NULL;
    last_recording = NULL;
}

/* Checks the log's path at the start, so that a bad one is not discovered after the work is
 * done. */
static int choose_path(char *absolute, size_t size, const char *path, struct iotide_reason *reason)
{
    if (!path || !*path)
        return iotide_refuse(reason, EINVAL, "the log's path is empty");
    long fault = iotide_path_absolute(absolute, size, path);
    struct stat status;
    if (fault >= 0 && iotide_sys(SYS_newfstatat, AT_FDCWD, absolute, &status, 0) == 0 &&
        S_ISDIR(status.st_mode))
        fault = -EISDIR;
    if (fault >= 0) {
        char dir[IOTIDE_PATH_SIZE];
        iotide_join(dir, sizeof dir, absolute);
        dir[iotide_base_name(dir) - dir] = '\0';
        fault = iotide_sys(SYS_faccessat, AT_FDCWD, dir, W_OK | X_OK);
    }
    return fault >= 0 ? 0
                      : iotide_refuse(reason, (int)-fault, "cannot write ", path, ": ",
                                      strerror((int)-fault));
}

static int begin(struct iotide_recording_scope *scope, bool traces, struct iotide_reason *reason)
{
    struct iotide_recorder *recorder = &iotide_process_recorder;
    if (open_scope)
        return iotide_refuse(reason, EBUSY, "a block is already being recorded, for ",
                             open_scope->path);
    if (recorder->shares_journal)
        return iotide_refuse(reason, ENOSPC, "this process could get no journal of its own");
    int result = iotide_snapshot_recording(traces, &scope->recording, reason);
    if (result < 0)
        return result;
    iotide_track_poll(IOTIDE_POLL_FULL);
    memcpy(&scope->before, recorder->journal, sizeof scope->before);
    scope->segment = ++last_segment;
    scope->recording->is_scope = true;
    scope->recording->scope_start = recorder->segment_start = iotide_now(recorder);
    if (!iotide_own_recording)
        iotide_own_recording = scope->recording;
    if (!*recorder->recording->trace_path)
        recorder->trace_recording = scope->recording;
    recorder->keeps_records = true;
    __atomic_store_n(&recorder->segment, scope->segment, __ATOMIC_SEQ_CST);
    recorder->traces_scope = traces;
    recorder->tracing |= traces;
    recorder->recording->open_scopes++;
    open_scope = scope;
    return 0;
}

int iotide_record_start(const char *path, const struct iotide_record_options *options,
                        struct iotide_reason *reason)
{
    if (iotide_is_secondary)
        return iotide_primary_has("iotide_record_start", reason)
                   ? IOTIDE_IN_PRIMARY(iotide_record_start)(path, options, reason)
                   : -ENOTSUP;
    struct iotide_record_options known;
    int result = iotide_take_options(&known, sizeof known, options, reason);
    if (result < 0)
        return result;
    if (known.flags & ~(uint64_t)IOTIDE_RECORD_TRACE)
        return iotide_refuse(reason, ENOTSUP, "the flags need a newer iotide than " IOTIDE_VERSION);
    struct iotide_recording_scope *scope = calloc(1, sizeof *scope);
    if (!scope)
        return iotide_refuse(reason, ENOMEM, "out of memory");
    if ((result = choose_path(scope->path, sizeof scope->path, path, reason)) == 0 &&
        (result = iotide_activate(IOTIDE_ACTIVE_TOTALS, reason)) == 0) {
        pthread_mutex_lock(&lock);
        result = begin(scope, known.flags & IOTIDE_RECORD_TRACE, reason);
        pthread_mutex_unlock(&lock);
    }
    if (result < 0)
        free(scope);
    return result;
}

static void end(struct iotide_recording_scope *scope)
{
    struct iotide_recorder *recorder = &iotide_process_recorder;
    iotide_track_poll(IOTIDE_POLL_FULL);
    recorder->traces_scope = false;
    recorder->tracing = iotide_traces_rank(&recorder->recording->settings, recorder->journal->rank);
    recorder->segment_start = iotide_now(recorder);
    __atomic_store_n(&recorder->segment, 0, __ATOMIC_SEQ_CST);
    recorder->keeps_records = !iotide_recording_is_private(recorder->recording) ||
                              iotide_activation_level >= IOTIDE_ACTIVE_RECORDS;
    recorder->trace_recording = recorder->recording;
    scope->end = iotide_anchor_now(recorder->from_counter);
    if (iotide_own_recording == scope->recording)
        iotide_own_recording = NULL;
}

static int write_log(struct iotide_recording_scope *scope, struct iotide_reason *reason)
{
    int result = iotide_scope_copy(scope, reason);
    iotide_process_recorder.recording->open_scopes--;
    if (result < 0)
        return result;
    char messages[IOTIDE_SPOOL_PATH_SIZE + 16], text[sizeof reason->text];
    iotide_join(messages, sizeof messages, scope->recording->path, "/messages");
    bool is_darshan = iotide_ends_with(scope->path, ".darshan");
    char *arguments[] = {"iotide",   "convert",   scope->recording->path,
                         "--output", scope->path, "--force",
                         "--quiet",  "--to",      is_darshan ? "darshan" : "iotide",
                         NULL};
    int status = iotide_command_spawn(scope->recording, arguments, messages);
    if (status < 0)
        return iotide_refuse(reason, ENOENT, IOTIDE_NO_COMMAND_STR);
    /* If the program reaps the command, its exit status is lost. Its error message still shows a
     * failure. */
    if (iotide_sys_read_text(messages, text, sizeof text) <= 0 && status == 0)
        return 0;
    text[strcspn(text, "\n")] = '\0';
    const char *complaint = iotide_starts_with(text, "iotide: ") ? text + strlen("iotide: ") : text;
    return iotide_refuse(reason, EIO, *complaint ? complaint : "the iotide command was killed");
}

int iotide_record_stop(struct iotide_reason *reason)
{
    if (iotide_is_secondary)
        return iotide_primary_has("iotide_record_stop", reason)
                   ? IOTIDE_IN_PRIMARY(iotide_record_stop)(reason)
                   : -ENOTSUP;
    pthread_mutex_lock(&lock);
    struct iotide_recording_scope *scope = open_scope;
    open_scope = NULL;
    int result = scope ? 0 : iotide_refuse(reason, EINVAL, "no block is being recorded");
    if (scope) {
        end(scope);
        result = write_log(scope, reason);
        iotide_recording_remove(scope->recording);
        iotide_recording_close(last_recording);
        last_recording = scope->recording;
    }
    pthread_mutex_unlock(&lock);
    free(scope);
    return result;
}

void iotide_scope_at_exit(void)
{
    struct iotide_reason reason;
    if (!open_scope)
        return;
    fflush(NULL);
    if (iotide_record_stop(&reason) < 0)
        iotide_warn(reason.text);
}
