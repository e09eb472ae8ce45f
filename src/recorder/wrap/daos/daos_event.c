/* daos_event.c: ends a DAOS call when it returns or, if it has an event, when the event completes.
 *
 * The caller and the completion callback, perhaps on different threads, share a heap copy of the
 * call. An atomic exchange picks which of them ends it, and a reference count frees it; both are
 * sequentially consistent.
 */
#include <stdlib.h>

#include "recorder/wrap/daos/daos.h"

typedef int on_completion(void *argument, void *event, int result);

static int errno_of(int result)
{
    /* libdfs returns errno values; libdaos returns its own codes, from -1001 down. */
    static const uint8_t ERRNOS[] = {EPERM,  EBADF,    EINVAL, EEXIST, ENOENT,   EHOSTUNREACH,
                                     ENOSPC, EALREADY, ENOMEM, ENOSYS, ETIMEDOUT};
    unsigned index = (unsigned)(-1001 - (long)result);
    return result >= 0 ? result : index < sizeof ERRNOS ? ERRNOS[index] : EIO;
}

static void release(struct iotide_daos_call *call, bool ends, int result)
{
    if (ends && !atomic_exchange(&call->has_ended, true))
        call->end(call, errno_of(result));
    if (!--call->references)
        free(call);
}

static int completed(void *argument, void *event, int result)
{
    (void)event;
    release(argument, true, result);
    return 0;
}

/* Returns a heap copy of the call, which the event's completion will end; or NULL. */
static struct iotide_daos_call *attach(struct iotide_daos_call *call, size_t size, uintptr_t event)
{
    struct iotide_library *library = (struct iotide_library *)call->library;
    if (!library->state)
        library->state = iotide_library_symbol(library, "daos_event_register_comp_cb");
    int (*add)(uintptr_t, on_completion *, void *) =
        (int (*)(uintptr_t, on_completion *, void *))(uintptr_t)library->state;
    struct iotide_daos_call *copy = add ? malloc(size) : NULL;
    if (!copy)
        return NULL;
    memcpy(copy, call, size);
    copy->references = 2;
    if (add(event, completed, copy) == 0)
        return copy;
    free(copy);
    return NULL;
}

int iotide_daos_run(const struct iotide_import *import, const uintptr_t *args, uintptr_t event,
                    struct iotide_daos_call *call, size_t size, bool suppresses)
{
    call->library = import->library;
    call->has_event = event != 0;
    memcpy(call->args, args, sizeof call->args);
    struct iotide_daos_call *copy = event ? attach(call, size, event) : NULL;
    if (suppresses)
        iotide_suppress_begin();
    int result = iotide_forward(import, args);
    if (suppresses)
        iotide_suppress_end();
    int saved_errno = errno;
    /* A refused call may never launch its event, so it is ended now. The callback then fires at the
     * event's next use, and finds `has_ended` set. */
    if (copy)
        release(copy, result != 0, result);
    else
        call->end(call, event && !result ? IOTIDE_DAOS_UNFOLLOWED : errno_of(result));
    errno = saved_errno;
    return result;
}

bool iotide_daos_stop(struct iotide_pending *pending, int error, struct iotide_call *call)
{
    if (!iotide_pending_stop(pending, call))
        return false;
    if (error != IOTIDE_DAOS_UNFOLLOWED)
        return true;
    call->recorder->journal->lost++;
    iotide_call_finish(call);
    return false;
}
