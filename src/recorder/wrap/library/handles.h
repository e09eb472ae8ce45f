/* handles.h: maps a library's handles to what a layer knows about them.
 *
 * State is copied in and out, so no thread ever holds a pointer to it. The child of a fork begins
 * with an empty table, as its journal is a new one. Every function takes a mutex and may call
 * malloc, so none is async-signal-safe.
 */
#ifndef IOTIDE_RECORDER_WRAP_LIBRARY_HANDLES_H
#define IOTIDE_RECORDER_WRAP_LIBRARY_HANDLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `space` is any address that tells one kind of handle from another, such as the library's. */
void iotide_handle_put(const void *space, uint64_t handle, const void *state, size_t size);
/* False if there is no state of this size. */
bool iotide_handle_get(const void *space, uint64_t handle, void *state, size_t size);
void iotide_handle_forget(const void *space, uint64_t handle);

#endif
