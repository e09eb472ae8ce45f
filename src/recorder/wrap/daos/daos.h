/* daos.h: what the layers of libdaos and libdfs share. Their handles are structures of one word,
 * and an object's id is one of two, so they travel as words do. */
#ifndef IOTIDE_RECORDER_WRAP_DAOS_DAOS_H
#define IOTIDE_RECORDER_WRAP_DAOS_DAOS_H

#include "recorder/count/pending.h"
#include "recorder/track/got/word_arguments.h"
#include "recorder/wrap/library/library_call.h"
#include "schema/own_counters.h"

enum {
    IOTIDE_UUID_BYTES = 16,
    IOTIDE_DAOS_UNFOLLOWED = -1, /* as an error: its event could not be watched */
};

struct iotide_daos_container {
    bool was_asked;
    uint64_t pool_handle;
    uint8_t pool[IOTIDE_UUID_BYTES], uuid[IOTIDE_UUID_BYTES]; /* zero if unknown */
};

struct iotide_daos_id {
    uint64_t low, high;
};

struct iotide_daos_bytes {
    void *data;
    size_t room, size;
};

/* daos_container.c */
/* The first call for a handle asks the servers. `pool_handle` may be 0. */
struct iotide_daos_container iotide_daos_container(const struct iotide_library *library,
                                                   uint64_t handle, uint64_t pool_handle);
/* "SCHEME://CONTAINER/" and then `path`, or the id if that is NULL. */
iotide_ref iotide_daos_name(const char *scheme, const struct iotide_daos_container *container,
                            const char *path, struct iotide_daos_id id);
/* Sets the counters of IOTIDE_DAOS_PLACE. */
void iotide_daos_describe(const struct iotide_call *call, uint64_t *counters,
                          const struct iotide_daos_container *container, struct iotide_daos_id id);

/* daos_event.c: a call that ends when it returns or, given an event, when that completes. */
struct iotide_daos_call {
    void (*end)(struct iotide_daos_call *call, int error);
    const struct iotide_library *library;
    uintptr_t words[IOTIDE_MOST_WORDS];
    bool has_event;
    atomic_bool has_ended;
    _Atomic int users;
};

/* `call` begins a structure of `size` bytes, which is copied if it has to outlive this. Its `end`
 * is called once. While the real function runs, the thread is covered if `suppresses`. */
int iotide_daos_run(const struct iotide_import *import, const uintptr_t *words, uintptr_t event,
                    struct iotide_daos_call *call, size_t size, bool suppresses);
/* As iotide_pending_stop(), but a call that was not followed is a loss. */
bool iotide_daos_stop(struct iotide_pending *pending, int error, struct iotide_call *call);

#endif
