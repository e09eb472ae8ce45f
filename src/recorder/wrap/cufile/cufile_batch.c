/* cufile_batch.c: GOT hooks for cuFile's batch calls, counted under GDS.
 *
 * A request lasts from its submission until the program reads its status. Requests are on the heap,
 * in a list under the batch's mutex, so the hooks are not async-signal-safe.
 */
#include <pthread.h>
#include <stdlib.h>

#include "recorder/wrap/cufile/cufile.h"
#include "recorder/wrap/library/handles.h"
#include "schema/own_counters.h"

enum { WAITING = 1, PENDING = 2, CANCELLED = 8, COMPLETE = 16, TIMED_OUT = 32 };

struct parameters {
    int mode;
    void *buffer;
    int64_t offset, buffer_offset;
    size_t size;
    void *handle;
    int is_write;
    void *cookie;
};

struct cufile_event {
    void *cookie;
    int status;
    int64_t result;
};

struct cufile_entry {
    struct cufile_entry *next;
    const void *cookie;
    struct iotide_cufile_request request;
};

struct batch {
    pthread_mutex_t lock;
    struct cufile_entry *entries; /* oldest first */
};

static const char BATCHES;

static struct batch *batch_of(const void *handle, bool may_add)
{
    struct batch *batch = NULL;
    if (!iotide_handle_get(&BATCHES, (uintptr_t)handle, &batch, sizeof(void *)) && may_add &&
        (batch = malloc(sizeof *batch))) {
        *batch = (struct batch){.lock = PTHREAD_MUTEX_INITIALIZER};
        iotide_handle_put(&BATCHES, (uintptr_t)handle, &batch, sizeof(void *));
    }
    return batch;
}

static struct cufile_entry *begin_all(const struct iotide_library *library, unsigned count,
                                      const struct parameters *all)
{
    struct cufile_entry *first = NULL, **link = &first;
    for (const struct parameters *one = all; all && one < all + count; one++) {
        struct cufile_entry *entry = malloc(sizeof *entry);
        if (!entry)
            break;
        *entry = (struct cufile_entry){
            .cookie = one->cookie,
            .request = {.direction = one->is_write ? IOTIDE_KIND_WRITE : IOTIDE_KIND_READ,
                        .counter = IOTIDE_GDS_BATCH_READS,
                        .offset = one->offset,
                        .asked = one->size}};
        iotide_pending_begin(&entry->request.pending, IOTIDE_LAYER_GDS,
                             iotide_cufile_file(library, one->handle));
        *link = entry;
        link = &entry->next;
    }
    return first;
}

static void fail_all(struct cufile_entry *entry, int error)
{
    for (struct cufile_entry *next; entry; entry = next) {
        next = entry->next;
        iotide_cufile_end(&entry->request, -error);
        free(entry);
    }
}

IOTIDE_GOT_HOOK(cufile, struct iotide_cufile_status, cuFileBatchIOSubmit,
                (void *handle, unsigned count, const struct parameters *all, unsigned flags))
{
    struct iotide_import import = iotide_import();
    struct batch *batch = handle ? batch_of(handle, true) : NULL;
    if (!batch)
        return IOTIDE_IMPORTED(import, cuFileBatchIOSubmit)(handle, count, all, flags);
    /* Lock across the submission, so that no thread sees an event before its request is listed. */
    pthread_mutex_lock(&batch->lock);
    struct cufile_entry *entries = begin_all(import.library, count, all), **last = &batch->entries;
    iotide_suppress_begin(); /* cuFile may submit the requests through kernel AIO */
    struct iotide_cufile_status status =
        IOTIDE_IMPORTED(import, cuFileBatchIOSubmit)(handle, count, all, flags);
    iotide_suppress_end();
    while (*last)
        last = &(*last)->next;
    if (status.code)
        fail_all(entries, EIO);
    else
        *last = entries;
    pthread_mutex_unlock(&batch->lock);
    return status;
}

/* Unlinks the request that `event` completes. Cookies need not be unique, so among equal cookies
 * the closest size wins. */
static struct cufile_entry *take_entry(struct batch *batch, const struct cufile_event *event)
{
    uint64_t transferred = event->result > 0 ? (uint64_t)event->result : 0;
    struct cufile_entry **best = NULL;
    for (struct cufile_entry **link = &batch->entries; *link; link = &(*link)->next) {
        uint64_t spare = (*link)->request.asked - transferred;
        if ((*link)->cookie == event->cookie &&
            (!best || spare < (*best)->request.asked - transferred))
            best = link;
    }
    struct cufile_entry *entry = best ? *best : NULL;
    if (entry)
        *best = entry->next;
    return entry;
}

static int64_t result_of(const struct cufile_event *event)
{
    if (event->status == COMPLETE || event->result < 0)
        return event->result;
    return event->status == CANCELLED ? -ECANCELED : event->status == TIMED_OUT ? -ETIMEDOUT : -EIO;
}

IOTIDE_GOT_HOOK(cufile, struct iotide_cufile_status, cuFileBatchIOGetStatus,
                (void *handle, unsigned min_events, unsigned *count, struct cufile_event *events,
                 void *timeout))
{
    struct iotide_import import = iotide_import();
    iotide_suppress_begin();
    struct iotide_cufile_status status =
        IOTIDE_IMPORTED(import, cuFileBatchIOGetStatus)(handle, min_events, count, events, timeout);
    iotide_suppress_end();
    struct batch *batch = status.code ? NULL : batch_of(handle, false);
    if (!batch)
        return status;
    pthread_mutex_lock(&batch->lock);
    for (const struct cufile_event *event = events; event < events + *count; event++) {
        struct cufile_entry *entry =
            event->status & (WAITING | PENDING) ? NULL : take_entry(batch, event);
        if (entry)
            iotide_cufile_end(&entry->request, result_of(event));
        free(entry);
    }
    pthread_mutex_unlock(&batch->lock);
    return status;
}

/* Drops the requests whose status the program never read, and counts them as interrupted. */
static void abandon(struct batch *batch)
{
    struct iotide_recorder *recorder = iotide_recorder();
    for (struct cufile_entry *entry; (entry = batch->entries); free(entry)) {
        batch->entries = entry->next;
        if (recorder && entry->request.pending.file)
            recorder->journal->interrupted++;
        iotide_pending_cancel(&entry->request.pending);
    }
}

IOTIDE_GOT_HOOK(cufile, void, cuFileBatchIODestroy, (void *handle))
{
    struct iotide_import import = iotide_import();
    struct batch *batch = batch_of(handle, false);
    iotide_handle_forget(&BATCHES, (uintptr_t)handle);
    IOTIDE_IMPORTED(import, cuFileBatchIODestroy)(handle);
    if (batch)
        abandon(batch);
    free(batch);
}

IOTIDE_GOT_HOOK(cufile, struct iotide_cufile_status, cuFileBatchIOCancel, (void *handle))
{
    struct iotide_import import = iotide_import();
    struct iotide_cufile_status status = IOTIDE_IMPORTED(import, cuFileBatchIOCancel)(handle);
    struct batch *batch = status.code ? NULL : batch_of(handle, false);
    if (batch) {
        pthread_mutex_lock(&batch->lock);
        abandon(batch);
        pthread_mutex_unlock(&batch->lock);
    }
    return status;
}
