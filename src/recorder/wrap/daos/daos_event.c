/* daos_event.c: ends a DAOS call when it returns or, if it has an event, when the event completes.
 *
 * The caller and the completion callback, perhaps on different threads, share a heap copy of the
 * call. An atomic exchange picks which of them ends it, and a reference count frees it; both are
 * sequentially consistent.
 *
 * An event's callbacks run in the order of their registration, and one of the program's may free
 * the call's outputs. So a callback that ends the call is put ahead of each of the program's.
 */
#include <stdlib.h>

#include "recorder/wrap/daos/daos.h"
#include "recorder/wrap/library/handles.h"

typedef int on_completion(void *argument, void *event, int result);

/* Each event's latest call is kept only once the program has registered a callback of its own. */
static const char CALLS_BY_EVENT;
static atomic_bool program_has_callbacks;

static int errno_of(int result)
{
    /* libdfs returns errno values; libdaos returns its own codes, from -1001 down. */
    static const uint8_t ERRNOS[] = {EPERM,  EBADF,    EINVAL, EEXIST, ENOENT,   EHOSTUNREACH,
                                     ENOSPC, EALREADY, ENOMEM, ENOSYS, ETIMEDOUT};
    unsigned index = (unsigned)(-1001 - (long)result);
    return result >= 0 ? result : index < sizeof ERRNOS ? ERRNOS[index] : EIO;
}

static void end_once(struct iotide_daos_call *call, int result)
{
    if (!atomic_exchange(&call->has_ended, true))
        call->end(call, errno_of(result));
}

static void release(struct iotide_daos_call *call, bool ends, int result)
{
    if (ends)
        end_once(call, result);
    if (!--call->references)
        free(call);
}

static struct iotide_daos_call *call_of(const void *event)
{
    struct iotide_daos_call *call = NULL;
    if (program_has_callbacks)
        iotide_handle_get(&CALLS_BY_EVENT, (uintptr_t)event, &call, sizeof(void *));
    return call;
}

static int completed(void *argument, void *event, int result)
{
    const struct iotide_daos_call *latest = call_of(event);
    if (latest && latest == argument)
        iotide_handle_forget(&CALLS_BY_EVENT, (uintptr_t)event);
    release(argument, true, result);
    return 0;
}

/* The call is still allocated: completed() has not run, or it would have been forgotten. */
static int completing(void *unused, void *event, int result)
{
    (void)unused;
    struct iotide_daos_call *call = call_of(event);
    if (call)
        end_once(call, result);
    return 0;
}

IOTIDE_GOT_HOOK(daos, int, daos_event_register_comp_cb,
                (void *event, on_completion *callback, void *argument))
{
    struct iotide_import import = iotide_import();
    if (callback != completed) {
        program_has_callbacks = true;
        IOTIDE_IMPORTED(import, daos_event_register_comp_cb)(event, completing, NULL);
    }
    return IOTIDE_IMPORTED(import, daos_event_register_comp_cb)(event, callback, argument);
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
    if (add(event, completed, copy) != 0) {
        free(copy);
        return NULL;
    }
    if (program_has_callbacks)
        iotide_handle_put(&CALLS_BY_EVENT, event, &copy, sizeof(void *));
    return copy;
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
