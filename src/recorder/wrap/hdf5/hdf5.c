/* hdf5.c: GOT hooks for HDF5's calls, counted under H5F and H5D by the functions of hdf5.h.
 *
 * Parameters that are only passed on have one-letter names. The hooks lock and allocate
 * (library/handles.h), so they are not async-signal-safe.
 */
#include "recorder/wrap/hdf5/hdf5.h"

/* HDF5 1.8, whose ids have 32 bits, lacks this function and is left alone. */
IOTIDE_FAMILY(hdf5, "H5Sis_regular_hyperslab");

typedef iotide_hid hid;
typedef const char *text;
/* H5O_token_t, which is passed by value. */
struct token {
    uint8_t bytes[16];
};

#define WRAP(type, name, parameters, arguments, begin, end)  \
    IOTIDE_GOT_HOOK(hdf5, type, name, parameters)            \
    {                                                        \
        struct iotide_hdf5_call call;                        \
        begin;                                               \
        type result = IOTIDE_IMPORTED(call, name) arguments; \
        int saved_errno = errno;                             \
        end;                                                 \
        errno = saved_errno;                                 \
        return result;                                       \
    }

/* An _async form takes the caller's source location first, and an event set last. */
#define LIST(...) __VA_ARGS__
#define WRAP_BOTH(type, name, async_name, parameters, arguments, begin, end)                       \
    WRAP(type, name, parameters, arguments, begin, end)                                            \
    WRAP(type, async_name, (text source, text caller, unsigned line, LIST parameters, hid events), \
         (source, caller, line, LIST arguments, events), begin, end)

#define ENTER iotide_hdf5_enter(&call)
#define ON_FILE iotide_hdf5_begin(&call, IOTIDE_LAYER_H5F)
#define ON_DATASET iotide_hdf5_begin(&call, IOTIDE_LAYER_H5D)
#define ON_ID iotide_hdf5_begin_on(&call, id)
#define OPENED_FILE iotide_hdf5_end_file_open(&call, path, access, result)
#define OPENED(how) iotide_hdf5_end_open(&call, IOTIDE_HDF5_##how, result)
#define CLOSED iotide_hdf5_end_close(&call, id, result)
#define TRANSFERRED(direction, ...)                          \
    iotide_hdf5_end_transfer(&call, IOTIDE_KIND_##direction, \
                             &(struct iotide_hdf5_transfer){__VA_ARGS__, transfer}, result)

#define WRAP_TRANSFERS(name, direction)                                                      \
    WRAP_BOTH(int, name, name##_async,                                                       \
              (hid id, hid type, hid memory, hid file, hid transfer, void *buffer),          \
              (id, type, memory, file, transfer, buffer), ON_DATASET,                        \
              TRANSFERRED(direction, 1, &id, &memory, &file))                                \
    WRAP_BOTH(int, name##_multi, name##_multi_async,                                         \
              (size_t count, hid * ids, hid * types, hid * memory, hid * file, hid transfer, \
               void *buffers),                                                               \
              (count, ids, types, memory, file, transfer, buffers), ON_DATASET,              \
              TRANSFERRED(direction, count, ids, memory, file))

/* clang-format off */
WRAP_BOTH(hid, H5Fcreate, H5Fcreate_async, (text path, unsigned a, hid b, hid access),
          (path, a, b, access), ON_FILE, OPENED_FILE)
WRAP_BOTH(hid, H5Fopen, H5Fopen_async, (text path, unsigned a, hid access),
          (path, a, access), ON_FILE, OPENED_FILE)
WRAP_BOTH(hid, H5Freopen, H5Freopen_async, (hid id), (id),
          ON_FILE, iotide_hdf5_end_file_reopen(&call, result))
WRAP_BOTH(int, H5Fflush, H5Fflush_async, (hid id, int a), (id, a),
          ON_FILE, iotide_hdf5_end_file_flush(&call, id, result))

WRAP(hid, H5Dcreate1, (hid a, text b, hid c, hid d, hid e), (a, b, c, d, e),
     ON_DATASET, OPENED(DEPRECATED))
WRAP_BOTH(hid, H5Dcreate2, H5Dcreate_async, (hid a, text b, hid c, hid d, hid e, hid f, hid g),
          (a, b, c, d, e, f, g), ON_DATASET, OPENED(BY_NAME))
WRAP(hid, H5Dcreate_anon, (hid a, hid b, hid c, hid d, hid e), (a, b, c, d, e),
     ON_DATASET, OPENED(ANONYMOUS))
WRAP(int, H5Olink, (hid id, hid a, text b, hid c, hid d), (id, a, b, c, d),
     ON_ID, iotide_hdf5_end_link(&call, id, result))

WRAP(hid, H5Dopen1, (hid a, text b), (a, b), ON_DATASET, OPENED(DEPRECATED))
WRAP_BOTH(hid, H5Dopen2, H5Dopen_async, (hid a, text b, hid c), (a, b, c),
          ON_DATASET, OPENED(BY_NAME))
IOTIDE_GOT_HOOK_ALIAS(hdf5, H5Oopen, H5Dopen2);
IOTIDE_GOT_HOOK_ALIAS(hdf5, H5Oopen_async, H5Dopen_async);
WRAP_BOTH(hid, H5Oopen_by_idx, H5Oopen_by_idx_async, (hid a, text b, int c, int d, uint64_t e, hid f),
          (a, b, c, d, e, f), ON_DATASET, OPENED(BY_NAME))
WRAP(hid, H5Oopen_by_addr, (hid a, uint64_t b), (a, b), ON_DATASET, OPENED(BY_REFERENCE))
WRAP(hid, H5Oopen_by_token, (hid a, struct token b), (a, b), ON_DATASET, OPENED(BY_REFERENCE))
WRAP(hid, H5Rdereference1, (hid a, int b, void *c), (a, b, c), ON_DATASET, OPENED(BY_REFERENCE))
WRAP(hid, H5Rdereference2, (hid a, hid b, int c, void *d), (a, b, c, d),
     ON_DATASET, OPENED(BY_REFERENCE))
WRAP_BOTH(hid, H5Ropen_object, H5Ropen_object_async, (void *a, hid b, hid c), (a, b, c),
          ON_DATASET, OPENED(BY_REFERENCE))

WRAP_TRANSFERS(H5Dread, READ)
WRAP_TRANSFERS(H5Dwrite, WRITE)
WRAP(int, H5Dwrite_chunk, (hid id, hid a, uint32_t b, void *c, size_t size, void *d),
     (id, a, b, c, size, d), ON_DATASET, iotide_hdf5_end_chunk_write(&call, id, size, result))
WRAP(int, H5Dread_chunk, (hid id, hid a, uint64_t *offset, void *b, void *c), (id, a, offset, b, c),
     ON_DATASET, iotide_hdf5_end_chunk_read(&call, id, offset, SIZE_MAX, result))
IOTIDE_GOT_HOOK_ALIAS(hdf5, H5Dread_chunk1, H5Dread_chunk);

WRAP(int, H5Dflush, (hid id), (id), ON_ID,
     iotide_end_on(&call.timed, IOTIDE_KIND_FLUSH, result < 0 ? EIO : 0))
WRAP_BOTH(hid, H5Dget_space, H5Dget_space_async, (hid id), (id),
          ENTER, iotide_hdf5_note_extent(&call, id, result))

WRAP_BOTH(int, H5Fclose, H5Fclose_async, (hid id), (id), ON_ID, CLOSED)
IOTIDE_GOT_HOOK_ALIAS(hdf5, H5Dclose, H5Fclose);
IOTIDE_GOT_HOOK_ALIAS(hdf5, H5Oclose, H5Fclose);
IOTIDE_GOT_HOOK_ALIAS(hdf5, H5Idec_ref, H5Fclose);
IOTIDE_GOT_HOOK_ALIAS(hdf5, H5Dclose_async, H5Fclose_async);
IOTIDE_GOT_HOOK_ALIAS(hdf5, H5Oclose_async, H5Fclose_async);
/* clang-format on */

IOTIDE_GOT_HOOK(hdf5, int, H5Dread_chunk2,
                (hid id, hid transfer, uint64_t *offset, void *filters, void *buffer, size_t *size))
{
    struct iotide_hdf5_call call;
    iotide_hdf5_begin(&call, IOTIDE_LAYER_H5D);
    size_t room = buffer && size ? *size : 0;
    int result = IOTIDE_IMPORTED(call, H5Dread_chunk2)(id, transfer, offset, filters, buffer, size);
    int saved_errno = errno;
    iotide_hdf5_end_chunk_read(&call, id, offset, room, result);
    errno = saved_errno;
    return result;
}

IOTIDE_GOT_HOOK(hdf5, int, H5close, (void))
{
    struct iotide_hdf5_call call;
    iotide_hdf5_enter(&call);
    int result = IOTIDE_IMPORTED(call, H5close)();
    if (call.hdf5)
        call.hdf5->generation++;
    return result;
}
