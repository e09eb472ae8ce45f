/* activate.c: starts a private recording and installs the GOT hooks, on demand. */
#include "recorder/api/activate.h"

#include <errno.h>
#include <pthread.h>

#include "recorder/api/instances.h"
#include "recorder/api/reason.h"
#include "recorder/process/lifecycle.h"
#include "recorder/track/got/rebind.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int iotide_activate(enum iotide_activation_level wanted, struct iotide_reason *reason)
{
    struct iotide_recorder *recorder = iotide_recorder();
    if (recorder &&
        (!iotide_recording_is_private(recorder->recording) || wanted <= iotide_activation_level))
        return 0;
    if (iotide_is_secondary)
        return iotide_refuse(reason, ENOTSUP, "another copy of iotide does the counting");
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    const char *obstacle = iotide_start_privately();
    if (!obstacle && wanted >= IOTIDE_ACTIVE_RECORDS)
        iotide_process_recorder.keeps_records = true;
    pthread_mutex_unlock(&lock);
    if (obstacle)
        return iotide_refuse(reason, ENOTSUP, "cannot count this process's I/O: ", obstacle);
#ifndef IOTIDE_STATIC
    /* Attach outside our lock. Attaching takes the loader's lock, and a constructor that already
     * holds the loader's may be waiting here for ours. */
    iotide_got_attach();
#endif
    pthread_mutex_lock(&lock);
    if (wanted > iotide_activation_level)
        iotide_activation_level = wanted;
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
    return 0;
}

void iotide_activation_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    iotide_process_recorder.keeps_records |= iotide_activation_level == IOTIDE_ACTIVE_RECORDS;
}
