#include "recorder/block.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "base/sys.h"
#include "iotide/record.h"
#include "recorder/block_copy.h"
#include "recorder/command.h"
#include "recorder/copies.h"
#include "recorder/membership.h"
#include "recorder/reason.h"
#include "recorder/routes/routes.h"
#include "recorder/snapshot.h"
#include "recorder/wake.h"
#include "spool/policy.h"
#include "spool/warning.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct iotide_recorded_block *_Atomic open_block;
/* Unmapped a block late, as another thread may be starting a child with it. */
static struct iotide_recording *last_tree;
static uint32_t last_segment;

void iotide_block_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    open_block = NULL;
    last_tree = NULL;
}

/* Now, so that nobody learns of a bad path only when the work is done. */
static int choose_path(char *whole, size_t size, const char *path, struct iotide_reason *reason)
{
    if (!path || !*path)
        return iotide_refuse(reason, EINVAL, "the log's path is empty");
    long fault = iotide_path_absolute(whole, size, path);
    struct stat status;
    if (fault >= 0 && iotide_sys(SYS_newfstatat, AT_FDCWD, whole, &status, 0) == 0 &&
        S_ISDIR(status.st_mode))
        fault = -EISDIR;
    if (fault >= 0) {
        char folder[IOTIDE_PATH_SIZE];
        iotide_join(folder, sizeof folder, whole);
        folder[iotide_base_name(folder) - folder] = '\0';
        fault = iotide_sys(SYS_faccessat, AT_FDCWD, folder, W_OK | X_OK);
    }
    return fault >= 0 ? 0
                      : iotide_refuse(reason, (int)-fault, "cannot write ", path, ": ",
                                      strerror((int)-fault));
}

static int begin(struct iotide_recorded_block *block, bool traces, struct iotide_reason *reason)
{
    struct iotide_recorder *recorder = &iotide_process_recorder;
    if (open_block)
        return iotide_refuse(reason, EBUSY, "a block is already being recorded, for ",
                             open_block->path);
    if (recorder->is_guest)
        return iotide_refuse(reason, ENOSPC, "this process could get no journal of its own");
    int result = iotide_snapshot_recording(traces, &block->tree, reason);
    if (result < 0)
        return result;
    iotide_routes_settle(IOTIDE_SETTLE_NOW);
    memcpy(&block->before, recorder->journal, sizeof block->before);
    block->segment = ++last_segment;
    block->tree->is_block = true;
    block->tree->block_start = recorder->segment_start = iotide_now(recorder);
    if (!iotide_own_recording)
        iotide_own_recording = block->tree;
    if (!*recorder->tree->trace_path)
        recorder->trace_tree = block->tree;
    recorder->keeps_records = true;
    __atomic_store_n(&recorder->segment, block->segment, __ATOMIC_SEQ_CST);
    recorder->traces_block = traces;
    recorder->tracing |= traces;
    open_block = block;
    return 0;
}

int iotide_record_start(const char *path, const struct iotide_record_options *options,
                        struct iotide_reason *reason)
{
    if (iotide_is_spare_copy)
        return iotide_first_copy_has("iotide_record_start", reason)
                   ? IOTIDE_IN_FIRST_COPY(iotide_record_start)(path, options, reason)
                   : -ENOTSUP;
    struct iotide_record_options known;
    int result = iotide_take_options(&known, sizeof known, options, reason);
    if (result < 0)
        return result;
    if (known.flags & ~(uint64_t)IOTIDE_RECORD_TRACE)
        return iotide_refuse(reason, ENOTSUP, "the flags need a newer iotide than " IOTIDE_VERSION);
    struct iotide_recorded_block *block = calloc(1, sizeof *block);
    if (!block)
        return iotide_refuse(reason, ENOMEM, "out of memory");
    if ((result = choose_path(block->path, sizeof block->path, path, reason)) == 0 &&
        (result = iotide_wake(IOTIDE_WAKE_TOTALS, reason)) == 0) {
        pthread_mutex_lock(&lock);
        result = begin(block, known.flags & IOTIDE_RECORD_TRACE, reason);
        pthread_mutex_unlock(&lock);
    }
    if (result < 0)
        free(block);
    return result;
}

static void end(struct iotide_recorded_block *block)
{
    struct iotide_recorder *recorder = &iotide_process_recorder;
    iotide_routes_settle(IOTIDE_SETTLE_NOW);
    recorder->traces_block = false;
    recorder->tracing = iotide_traces_rank(&recorder->tree->settings, recorder->journal->rank);
    recorder->segment_start = iotide_now(recorder);
    __atomic_store_n(&recorder->segment, 0, __ATOMIC_SEQ_CST);
    recorder->keeps_records =
        !iotide_recording_is_private(recorder->tree) || iotide_wakefulness >= IOTIDE_WAKE_RECORDS;
    recorder->trace_tree = recorder->tree;
    block->end = iotide_anchor_now(recorder->from_counter);
    if (iotide_own_recording == block->tree)
        iotide_own_recording = NULL;
}

static int write_log(struct iotide_recorded_block *block, struct iotide_reason *reason)
{
    int result = iotide_block_copy(block, reason);
    if (result < 0)
        return result;
    char messages[IOTIDE_SPOOL_PATH_SIZE + 16], text[sizeof reason->text];
    iotide_join(messages, sizeof messages, block->tree->path, "/messages");
    bool is_darshan = iotide_ends_with(block->path, ".darshan");
    char *arguments[] = {"iotide",   "convert",   block->tree->path,
                         "--output", block->path, "--force",
                         "--quiet",  "--to",      is_darshan ? "darshan" : "iotide",
                         NULL};
    int status = iotide_command_run_aside(block->tree, arguments, messages);
    if (status < 0)
        return iotide_refuse(reason, ENOENT, IOTIDE_NO_COMMAND_WORDS);
    /* The status is lost if the program reaps its children, but the complaint is not. */
    if (iotide_sys_read_text(messages, text, sizeof text) <= 0 && status == 0)
        return 0;
    text[strcspn(text, "\n")] = '\0';
    const char *complaint = iotide_starts_with(text, "iotide: ") ? text + strlen("iotide: ") : text;
    return iotide_refuse(reason, EIO, *complaint ? complaint : "the iotide command was killed");
}

int iotide_record_stop(struct iotide_reason *reason)
{
    if (iotide_is_spare_copy)
        return iotide_first_copy_has("iotide_record_stop", reason)
                   ? IOTIDE_IN_FIRST_COPY(iotide_record_stop)(reason)
                   : -ENOTSUP;
    pthread_mutex_lock(&lock);
    struct iotide_recorded_block *block = open_block;
    open_block = NULL;
    int result = block ? 0 : iotide_refuse(reason, EINVAL, "no block is being recorded");
    if (block) {
        end(block);
        result = write_log(block, reason);
        iotide_recording_remove(block->tree);
        iotide_recording_close(last_tree);
        last_tree = block->tree;
    }
    pthread_mutex_unlock(&lock);
    free(block);
    return result;
}

void iotide_block_at_exit(void)
{
    struct iotide_reason reason;
    if (!open_block)
        return;
    fflush(NULL);
    if (iotide_record_stop(&reason) < 0)
        iotide_warn(reason.text);
}
