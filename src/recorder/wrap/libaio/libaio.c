/* libaio.c: GOT hooks for libaio, whose requests track/async_io/kernel_aio.h counts under POSIX.
 *
 * libaio's calls return a negated errno. Older releases enter the kernel themselves. Newer ones
 * call syscall(), whose wrapper would count the requests again, so `in_libaio` tells it to pass
 * them through. The hooks take the queue's spin lock and never call malloc.
 */
#include "recorder/state/recorder.h"
#include "recorder/track/async_io/kernel_aio.h"
#include "recorder/track/got/hook.h"

IOTIDE_FAMILY(libaio, "io_queue_init");

IOTIDE_GOT_HOOK(libaio, int, io_submit, (uintptr_t context, long count, struct iocb **iocbs))
{
    struct iotide_import import = iotide_import();
    long noted = iotide_aio_submitting(context, count, iocbs);
    iotide_thread.in_libaio = true;
    int result = IOTIDE_IMPORTED(import, io_submit)(context, count, iocbs);
    iotide_thread.in_libaio = false;
    iotide_aio_submitted(context, noted, iocbs, result);
    return result;
}

/* Also serves io_pgetevents(), which alone uses `mask`. */
IOTIDE_GOT_HOOK(libaio, int, io_getevents,
                (uintptr_t context, long min_events, long max_events, struct io_event *events,
                 void *timeout, void *mask))
{
    struct iotide_import import = iotide_import();
    iotide_thread.in_libaio = true;
    int result = IOTIDE_IMPORTED(import, io_getevents)(context, min_events, max_events, events,
                                                       timeout, mask);
    iotide_thread.in_libaio = false;
    iotide_aio_reaped(context, events, result);
    return result;
}
IOTIDE_GOT_HOOK_ALIAS(libaio, io_pgetevents, io_getevents);

IOTIDE_GOT_HOOK(libaio, int, io_queue_run, (uintptr_t context))
{
    struct iotide_import import = iotide_import();
    int result = IOTIDE_IMPORTED(import, io_queue_run)(context);
    iotide_aio_reaped(context, NULL, 0);
    return result;
}

IOTIDE_GOT_HOOK(libaio, int, io_destroy, (uintptr_t context))
{
    struct iotide_import import = iotide_import();
    iotide_aio_destroying(context);
    return IOTIDE_IMPORTED(import, io_destroy)(context);
}
IOTIDE_GOT_HOOK_ALIAS(libaio, io_queue_release, io_destroy);
