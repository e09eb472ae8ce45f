/* takeover.c: the LOCKING state, which takes over a recording that has no supervisor.
 *
 * Two locks are involved. Each process of the job holds a shared flock() on the header, and the one
 * process that may write the log holds an exclusive flock() on the directory.
 */
#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

#include "collect/journal/spool.h"
#include "collect/state_machine.h"

/* False if the job still runs. Otherwise marks the recording as closed, while no process can join
 * it, so that a late child begins a recording of its own. */
static bool close_recording(struct iotide_collect_context *context)
{
    int lock = iotide_recording_lock_members_out(context->path), failure;
    if (lock == -EWOULDBLOCK)
        return false;
    bool is_over =
        !iotide_recording_has_running_journal(context->directory, context->options.ended_pid);
    if (is_over && (context->shared = iotide_recording_open(context->path, false, &failure)))
        context->shared->closed = true;
    if (lock >= 0)
        close(lock);
    return is_over;
}

int iotide_step_lock(struct iotide_collect_context *context)
{
    const struct iotide_collect_request *request = &context->request;
    const char *path = context->path;
    int directory = context->directory;
    /* The last process of a job is this one's parent, and is alive only to wait for the log. */
    context->options.ended_pid = request->driver == IOTIDE_BY_RECOVER ? 0 : getppid();
    context->options.without_trace = request->without_trace;
    if ((request->driver != IOTIDE_BY_LAST_OUT && iotide_recording_is_alive(path)) ||
        flock(directory, LOCK_EX | (request->driver == IOTIDE_BY_SWEEP ? LOCK_NB : 0)) < 0 ||
        iotide_recording_discard_if_unfinished(path, directory) || !close_recording(context))
        return IOTIDE_ON_NO_WORK;
    if (request->discard && iotide_recording_discard_if_other_release(path, directory))
        return IOTIDE_ON_DISCARD;
    if (!(context->recording = iotide_recording_read(directory, path, &context->error)))
        return IOTIDE_ON_ERROR;
    iotide_join(context->recording->path, sizeof context->recording->path, path);
    return request->discard || context->recording->spent ? IOTIDE_ON_DISCARD : IOTIDE_ON_SUCCESS;
}
