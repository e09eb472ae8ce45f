/* libaio.c: its calls return a negated errno.
 *
 * Older releases enter the kernel themselves. Newer ones call syscall(), whose wrapper does the
 * same as these for programs that have no libaio, and so must be told to let the call pass.
 */
#include "recorder/state/recorder.h"
#include "recorder/track/async_io/kernel_aio.h"
#include "recorder/track/got/hook.h"

IOTIDE_FAMILY(libaio, "io_queue_init");

IOTIDE_GOT_HOOK(libaio, int, io_submit, (uintptr_t context, long count, struct iocb **blocks))
{
    struct iotide_import import = iotide_import();
    long noted = iotide_aio_submitting(context, count, blocks);
    iotide_thread.in_libaio = true;
    int result = IOTIDE_IMPORTED(import, io_submit)(context, count, blocks);
    iotide_thread.in_libaio = false;
    iotide_aio_submitted(context, noted, blocks, result);
    return result;
}

/* io_pgetevents() takes a signal mask as well. */
IOTIDE_GOT_HOOK(libaio, int, io_getevents,
                (uintptr_t context, long least, long most, struct io_event *events, void *timeout,
                 void *mask))
{
    struct iotide_import import = iotide_import();
    iotide_thread.in_libaio = true;
    int result = IOTIDE_IMPORTED(import, io_getevents)(context, least, most, events, timeout, mask);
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
