/* imports.h: the table of foreign wrappers, and the thunks that lead to them. */
#ifndef IOTIDE_RECORDER_TRACK_GOT_IMPORTS_H
#define IOTIDE_RECORDER_TRACK_GOT_IMPORTS_H

#include "recorder/track/got/hook.h"
#include "recorder/track/got/objects.h"

struct iotide_wrapped {
    iotide_function *wrapper; /* NULL if the name is not wrapped */
    const char *marker;       /* of its family; NULL for dlsym */
};

/* All of these need the loader's lock. */

/* Takes note of the copies of known libraries among the objects from `first` on. */
bool iotide_find_new_libraries(const struct iotide_objects *objects, size_t first);
bool iotide_holds_bindings(const struct iotide_loaded *object);
/* `importer` is NULL if it is not known. */
struct iotide_wrapped iotide_wrapped_named(const char *name, const struct iotide_loaded *importer);
/* What to call in place of `real`; `real` itself if no thunk is left or it is one already. */
uintptr_t iotide_thunk_for(const struct iotide_objects *objects, struct iotide_wrapped wrapped,
                           uintptr_t real);

#endif
