#include "recorder/wake.h"

#include <errno.h>
#include <pthread.h>

#include "recorder/copies.h"
#include "recorder/foreign/rebind.h"
#include "recorder/lifecycle.h"
#include "recorder/reason.h"

_Atomic enum iotide_wakefulness iotide_wakefulness;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int iotide_wake(enum iotide_wakefulness wanted, struct iotide_reason *reason)
{
    struct iotide_recorder *recorder = iotide_recorder();
    if (recorder && (!iotide_recording_is_private(recorder->tree) || wanted <= iotide_wakefulness))
        return 0;
    if (iotide_is_spare_copy)
        return iotide_refuse(reason, ENOTSUP, "another copy of iotide does the counting");
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    const char *obstacle = iotide_start_privately();
    if (!obstacle && wanted >= IOTIDE_WAKE_RECORDS)
        iotide_process_recorder.keeps_records = true;
    pthread_mutex_unlock(&lock);
    if (obstacle)
        return iotide_refuse(reason, ENOTSUP, "cannot count this process's I/O: ", obstacle);
#ifndef IOTIDE_STATIC
    /* Not under our lock, for a constructor may call this while it holds the loader's. */
    iotide_foreign_attach();
#endif
    pthread_mutex_lock(&lock);
    if (wanted > iotide_wakefulness)
        iotide_wakefulness = wanted;
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
    return 0;
}

void iotide_wake_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    iotide_process_recorder.keeps_records |= iotide_wakefulness == IOTIDE_WAKE_RECORDS;
}
