/* cufile.c: GOT hooks for cuFile's handles and blocking transfers, counted under GDS. The hooks
 * lock and allocate (library/handles.h), so they are not async-signal-safe.
 */
#include "recorder/wrap/cufile/cufile.h"

#include <sys/uio.h>

#include "recorder/track/got/word_arguments.h"
#include "recorder/wrap/library/handles.h"
#include "recorder/wrap/library/library_call.h"
#include "schema/own_counters.h"

IOTIDE_FAMILY(cufile, "cuFileHandleRegister");
IOTIDE_FAMILY_OF_ITS_IMPORTS(within_cufile, "cuFileHandleRegister");

enum { FIRST_CUFILE_ERROR = 5000, HANDLE_IS_DESCRIPTOR = 1 };

struct cufile_description {
    int type;
    union {
        int fd;
        void *other;
    };
};

/* The name for a handle that was registered before recording began, or without a descriptor. */
static const char UNKNOWN_FILE[] = "cufile://unknown";

iotide_ref iotide_cufile_file(const struct iotide_library *library, const void *handle)
{
    iotide_ref file;
    return iotide_handle_get(library, (uintptr_t)handle, &file, sizeof file)
               ? file
               : iotide_object_named(UNKNOWN_FILE);
}

void iotide_cufile_end(struct iotide_cufile_request *request, int64_t result)
{
    struct iotide_call call;
    if (!iotide_pending_stop(&request->pending, &call))
        return;
    int error = result >= 0 ? 0 : result > -FIRST_CUFILE_ERROR ? (int)-result : EIO;
    struct iotide_journal_record *record = iotide_pending_count(
        &call, &(struct iotide_transfer){request->direction, error, request->offset, request->asked,
                                         error ? 0 : (uint64_t)result, 0});
    uint64_t *counters = iotide_own_counters(&call, record, IOTIDE_GDS_COUNT);
    if (!error && request->counter >= 0)
        counters[request->counter + (int)request->direction]++;
    iotide_call_finish(&call);
}

IOTIDE_GOT_HOOK(cufile, struct iotide_cufile_status, cuFileHandleRegister,
                (void **handle, const struct cufile_description *description))
{
    struct iotide_import import = iotide_import();
    struct iotide_call call;
    if (description && description->type == HANDLE_IS_DESCRIPTOR)
        iotide_begin_on(&call, IOTIDE_LAYER_GDS, description->fd);
    else
        return IOTIDE_IMPORTED(import, cuFileHandleRegister)(handle, description);
    struct iotide_cufile_status status =
        IOTIDE_IMPORTED(import, cuFileHandleRegister)(handle, description);
    int saved_errno = errno;
    if (!status.code && call.file)
        iotide_handle_put(import.library, (uintptr_t)*handle, &call.file, sizeof call.file);
    iotide_end_on(&call, IOTIDE_KIND_OPEN, status.code ? EIO : 0);
    errno = saved_errno;
    return status;
}

IOTIDE_GOT_HOOK(cufile, void, cuFileHandleDeregister, (void *handle))
{
    struct iotide_import import = iotide_import();
    iotide_ref file = IOTIDE_FILE_OTHER;
    iotide_handle_get(import.library, (uintptr_t)handle, &file, sizeof file);
    iotide_handle_forget(import.library, (uintptr_t)handle);
    struct iotide_call call;
    iotide_begin(&call, IOTIDE_LAYER_GDS);
    call.file = file;
    IOTIDE_IMPORTED(import, cuFileHandleDeregister)(handle);
    iotide_end_on(&call, IOTIDE_KIND_CLOSE, 0);
}

typedef ssize_t five_arg_call(IOTIDE_WORDS_5(uintptr_t));

static ssize_t transfer(const struct iotide_import *import, const uintptr_t *args,
                        enum iotide_kind direction, bool is_vector)
{
    enum { HANDLE, DATA, SIZE, OFFSET, LAST };
    struct iotide_cufile_request request = {
        .direction = direction, .counter = -1, .offset = (int64_t)args[OFFSET]};
    iotide_pending_begin(&request.pending, IOTIDE_LAYER_GDS,
                         iotide_cufile_file(import->library, (void *)args[HANDLE]));
    ssize_t result = ((five_arg_call *)import->real)(args[HANDLE], args[DATA], args[SIZE],
                                                     args[OFFSET], args[LAST]);
    int saved_errno = errno;
    request.asked = is_vector ? 0 : args[SIZE];
    for (size_t i = 0; is_vector && result > 0 && i < args[SIZE]; i++)
        request.asked += ((const struct iovec *)args[DATA])[i].iov_len;
    iotide_cufile_end(&request, result == -1 ? -iotide_error_if(true) : result);
    errno = saved_errno;
    return result;
}

/* In compatibility mode cuFile calls pread() and pwrite(), on its own threads too. Those calls are
 * parts of a transfer that is counted under GDS, so they are suppressed under POSIX. */
static ssize_t internal_transfer(const struct iotide_import *import, const uintptr_t *args,
                                 enum iotide_kind direction)
{
    iotide_suppress_begin();
    ssize_t result = ((five_arg_call *)import->real)(args[0], args[1], args[2], args[3], 0);
    iotide_suppress_end();
    struct iotide_recorder *recorder = iotide_recorder();
    if (recorder && result > 0)
        recorder->journal->own_bytes[direction] += (uint64_t)result;
    return result;
}

#define WRAP(family, name, handler, ...)                                       \
    IOTIDE_GOT_HOOK(family, ssize_t, name, (IOTIDE_WORDS_5(uintptr_t)))        \
    {                                                                          \
        struct iotide_import import = iotide_import();                         \
        return handler(&import, (uintptr_t[]){IOTIDE_WORDS_5()}, __VA_ARGS__); \
    }

WRAP(cufile, cuFileRead, transfer, IOTIDE_KIND_READ, false)
WRAP(cufile, cuFileWrite, transfer, IOTIDE_KIND_WRITE, false)
WRAP(cufile, cuFileReadv, transfer, IOTIDE_KIND_READ, true)
WRAP(cufile, cuFileWritev, transfer, IOTIDE_KIND_WRITE, true)

WRAP(within_cufile, pread, internal_transfer, IOTIDE_KIND_READ)
IOTIDE_GOT_HOOK_ALIAS(within_cufile, pread64, pread);
IOTIDE_GOT_HOOK_ALIAS(within_cufile, preadv, pread);
IOTIDE_GOT_HOOK_ALIAS(within_cufile, preadv64, pread);
WRAP(within_cufile, pwrite, internal_transfer, IOTIDE_KIND_WRITE)
IOTIDE_GOT_HOOK_ALIAS(within_cufile, pwrite64, pwrite);
IOTIDE_GOT_HOOK_ALIAS(within_cufile, pwritev, pwrite);
IOTIDE_GOT_HOOK_ALIAS(within_cufile, pwritev64, pwrite);
