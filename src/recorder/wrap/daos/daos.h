/* daos.h: what the DAOS and DFS layers share, declared without DAOS's headers.
 *
 * A DAOS handle is a structure of one 64-bit integer and an object id is one of two, so both are
 * passed as integer arguments are. These functions lock and allocate (library/handles.h).
 */
#ifndef IOTIDE_RECORDER_WRAP_DAOS_DAOS_H
#define IOTIDE_RECORDER_WRAP_DAOS_DAOS_H

#include "recorder/count/pending.h"
#include "recorder/track/got/word_arguments.h"
#include "recorder/wrap/library/library_call.h"
#include "schema/own_counters.h"

enum {
    IOTIDE_UUID_BYTES = 16,
    IOTIDE_DAOS_UNFOLLOWED = -1, /* as an error: no callback could be added to the event */
};

struct iotide_daos_container {
    bool was_queried;
    uint64_t pool_handle;
    uint8_t pool[IOTIDE_UUID_BYTES], uuid[IOTIDE_UUID_BYTES]; /* zero if unknown */
};

struct iotide_daos_id {
    uint64_t low, high;
};

struct iotide_daos_bytes {
    void *data;
    size_t capacity, size;
};

/* daos_container.c */
/* Returns a container's UUIDs. The first call for a handle queries the servers. `pool_handle` may
 * be 0. */
struct iotide_daos_container iotide_daos_container(const struct iotide_library *library,
                                                   uint64_t handle, uint64_t pool_handle);
/* Returns the object named "SCHEME://CONTAINER/PATH", with the id as PATH if `path` is NULL. */
iotide_ref iotide_daos_name(const char *scheme, const struct iotide_daos_container *container,
                            const char *path, struct iotide_daos_id id);
/* Sets the counters of IOTIDE_DAOS_PLACE. */
void iotide_daos_describe(const struct iotide_call *call, uint64_t *counters,
                          const struct iotide_daos_container *container, struct iotide_daos_id id);

/* daos_event.c: a call that ends when it returns or, given an event, when that completes.
 *
 * `end` may follow a pointer in `args` only after a success, and only to an output, which DAOS has
 * just written. The caller may reuse an input as soon as the call returns. */
struct iotide_daos_call {
    void (*end)(struct iotide_daos_call *call, int error);
    const struct iotide_library *library;
    uintptr_t args[IOTIDE_MOST_WORDS];
    bool has_event;
    atomic_bool has_ended;
    _Atomic int references;
};

/* Makes the real call. `call` is the first member of a structure of `size` bytes, which is copied
 * to the heap if there is an event. `call->end` runs exactly once. With `suppresses`, transfers
 * that the real function makes on this thread are not counted. */
int iotide_daos_run(const struct iotide_import *import, const uintptr_t *args, uintptr_t event,
                    struct iotide_daos_call *call, size_t size, bool suppresses);
/* As iotide_pending_stop(), but IOTIDE_DAOS_UNFOLLOWED counts as a lost call and returns false. */
bool iotide_daos_stop(struct iotide_pending *pending, int error, struct iotide_call *call);

#endif
