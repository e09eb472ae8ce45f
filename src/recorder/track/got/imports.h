/* imports.h: the table of GOT hooks, the loaded copies of hooked libraries, and the thunks.
 * An import is a hook, a real function and the copy of the library that has it; each has a thunk.
 *
 * Call these functions only inside iotide_with_objects(): the loader's lock is all that protects
 * the tables. They may allocate, and are not async-signal-safe. An import is filled in before its
 * thunk is handed out and never changes, so a hooked call reads it without a lock.
 */
#ifndef IOTIDE_RECORDER_TRACK_GOT_IMPORTS_H
#define IOTIDE_RECORDER_TRACK_GOT_IMPORTS_H

#include "recorder/track/got/hook.h"
#include "recorder/track/got/objects.h"

struct iotide_wrapped {
    iotide_function *wrapper; /* NULL if the name is not wrapped */
    /* The symbol that identifies the hook's library. NULL if the name is not wrapped, for dlsym,
     * and for a hook on one library's own imports. */
    const char *marker;
};

/* Registers the copies of hooked libraries among the objects from `first` on. Returns whether any
 * was new. */
bool iotide_find_new_libraries(const struct iotide_objects *objects, size_t first);
/* True for a library whose family is declared with IOTIDE_FAMILY_WITH_BINDINGS. */
bool iotide_holds_bindings(const struct iotide_loaded *object);
/* Finds the hook for a function's name. `importer` is NULL if it is not known. */
struct iotide_wrapped iotide_wrapped_named(const char *name, const struct iotide_loaded *importer);
/* Returns the thunk to call in place of `real`. Returns `real` itself if it is a thunk already, if
 * it belongs to no known library, or if no thunk is left. */
uintptr_t iotide_thunk_for(const struct iotide_objects *objects, struct iotide_wrapped wrapped,
                           uintptr_t real);

#endif
