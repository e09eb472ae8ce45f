/* cufile_stream.c: GOT hooks for cuFile's transfers on a CUDA stream, counted under GDS.
 *
 * A transfer's result is written only when the stream reaches it. Its size and offset are read then
 * too, unless the stream is registered as having them fixed at submission. A host function is
 * therefore queued before each transfer and another after it; both run on a thread of the driver.
 * They share a heap object with a sequentially consistent reference count. The hooks lock and
 * allocate, so they are not async-signal-safe.
 */
#include <dlfcn.h>
#include <stdlib.h>

#include "recorder/wrap/cufile/cufile.h"
#include "recorder/wrap/library/handles.h"
#include "schema/own_counters.h"

enum { FIXED_FILE_OFFSET = 2, FIXED_FILE_SIZE = 4 }; /* cuFileStreamRegister()'s flags */

struct driver {
    int (*launch)(void *stream, void (*function)(void *), void *argument);
    int (*is_capturing)(void *stream, int *status);
};

struct queued {
    struct iotide_cufile_request request;
    iotide_ref file;
    const size_t *size;    /* the caller's variable, or the copy in `request` */
    const int64_t *offset; /* likewise */
    const int64_t *result;
    _Atomic int references;
};

typedef struct iotide_cufile_status stream_call(void *handle, void *buffer, const size_t *size,
                                                const int64_t *offset, const int64_t *buffer_offset,
                                                int64_t *result, void *stream);

static const char STREAM_FLAGS;

IOTIDE_GOT_HOOK(cufile, struct iotide_cufile_status, cuFileStreamRegister,
                (void *stream, unsigned flags))
{
    struct iotide_import import = iotide_import();
    struct iotide_cufile_status status =
        IOTIDE_IMPORTED(import, cuFileStreamRegister)(stream, flags);
    if (!status.code)
        iotide_handle_put(&STREAM_FLAGS, (uintptr_t)stream, &flags, sizeof flags);
    return status;
}

IOTIDE_GOT_HOOK(cufile, struct iotide_cufile_status, cuFileStreamDeregister, (void *stream))
{
    struct iotide_import import = iotide_import();
    struct iotide_cufile_status status = IOTIDE_IMPORTED(import, cuFileStreamDeregister)(stream);
    if (!status.code)
        iotide_handle_forget(&STREAM_FLAGS, (uintptr_t)stream);
    return status;
}

/* Copies the inputs that cuFile reads at submission, since the caller may then reuse them. */
static void copy_fixed_inputs(struct queued *queued, void *stream)
{
    unsigned flags = 0;
    iotide_handle_get(&STREAM_FLAGS, (uintptr_t)stream, &flags, sizeof flags);
    if (flags & FIXED_FILE_SIZE && queued->size) {
        queued->request.asked = *queued->size;
        queued->size = &queued->request.asked;
    }
    if (flags & FIXED_FILE_OFFSET && queued->offset) {
        queued->request.offset = *queued->offset;
        queued->offset = &queued->request.offset;
    }
}

/* cuFile loads the CUDA driver with dlopen(), so the driver is not among its dependencies. */
static const struct driver *driver_of(struct iotide_library *library)
{
    struct driver *driver = library->state;
    void *loaded = driver ? NULL : dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (loaded && (driver = malloc(sizeof *driver))) {
        *(void **)&driver->launch = dlsym(loaded, "cuLaunchHostFunc");
        *(void **)&driver->is_capturing = dlsym(loaded, "cuStreamIsCapturing");
        library->state = driver;
    }
    if (driver && driver->launch && driver->is_capturing)
        return driver;
    dlerror();
    return NULL;
}

static void release(struct queued *queued)
{
    if (--queued->references)
        return;
    iotide_pending_cancel(&queued->request.pending);
    free(queued);
}

static void before_transfer(void *argument)
{
    struct queued *queued = argument;
    iotide_pending_begin(&queued->request.pending, IOTIDE_LAYER_GDS, queued->file);
    release(queued);
}

static void after_transfer(void *argument)
{
    struct queued *queued = argument;
    queued->request.offset = *queued->offset;
    queued->request.asked = *queued->size;
    iotide_cufile_end(&queued->request, *queued->result == -1 ? -EIO : *queued->result);
    release(queued);
}

static bool enqueue(const struct driver *driver, void *stream, void (*function)(void *),
                    struct queued *queued)
{
    queued->references++;
    bool is_queued = driver->launch(stream, function, queued) == 0;
    queued->references -= !is_queued;
    return is_queued;
}

static struct iotide_cufile_status submit(const struct iotide_import *import,
                                          enum iotide_kind direction, void *handle, void *buffer,
                                          const size_t *size, const int64_t *offset,
                                          const int64_t *buffer_offset, int64_t *result,
                                          void *stream)
{
    struct iotide_recorder *recorder = iotide_recorder();
    iotide_ref file = iotide_cufile_file(import->library, handle);
    struct iotide_cufile_request refused = {
        .direction = direction, .counter = IOTIDE_GDS_STREAM_READS, .offset = -1};
    if (!recorder || !iotide_pending_begin(&refused.pending, IOTIDE_LAYER_GDS, file))
        return ((stream_call *)import->real)(handle, buffer, size, offset, buffer_offset, result,
                                             stream);
    /* A transfer captured in a CUDA graph is not followed: it may run any number of times, so its
     * state could never be freed. */
    const struct driver *driver = driver_of(import->library);
    int capture = 0;
    struct queued *queued = driver && driver->is_capturing(stream, &capture) == 0 && !capture
                                ? malloc(sizeof *queued)
                                : NULL;
    if (queued) {
        *queued = (struct queued){refused, file, size, offset, result, 1};
        queued->request.pending = (struct iotide_pending){0};
        copy_fixed_inputs(queued, stream);
    }
    bool is_followed = queued && enqueue(driver, stream, before_transfer, queued);
    struct iotide_cufile_status status =
        ((stream_call *)import->real)(handle, buffer, size, offset, buffer_offset, result, stream);
    int saved_errno = errno;
    if (status.code)
        iotide_cufile_end(&refused, -EIO);
    else if (!is_followed || !size || !offset || !result ||
             !enqueue(driver, stream, after_transfer, queued))
        recorder->journal->unfollowed_streams++;
    iotide_pending_cancel(&refused.pending);
    if (queued)
        release(queued);
    errno = saved_errno;
    return status;
}

#define WRAP(name, direction)                                                                  \
    IOTIDE_GOT_HOOK(cufile, struct iotide_cufile_status, name,                                 \
                    (void *handle, void *buffer, const size_t *size, const int64_t *offset,    \
                     const int64_t *buffer_offset, int64_t *result, void *stream))             \
    {                                                                                          \
        struct iotide_import import = iotide_import();                                         \
        return submit(&import, direction, handle, buffer, size, offset, buffer_offset, result, \
                      stream);                                                                 \
    }

WRAP(cuFileReadAsync, IOTIDE_KIND_READ)
WRAP(cuFileWriteAsync, IOTIDE_KIND_WRITE)
