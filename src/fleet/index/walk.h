/* walk.h: finds the logs below a directory. It streams entries, so memory depends only on the
 * depth. */
#ifndef IOTIDE_FLEET_INDEX_WALK_H
#define IOTIDE_FLEET_INDEX_WALK_H

#include "fleet/index/store.h"

struct iotide_walker {
    /* Returns 0 to go on, or -1. */
    int (*visit)(void *context, const char *path, struct iotide_stamp stamp,
                 struct iotide_error *error);
    /* Called for a path that cannot be examined; the walk continues. */
    void (*on_error)(void *context, const struct iotide_error *problem);
    void *context;
};

/* `root` is absolute. If it is a file, it is visited whatever its name. */
int iotide_walk(const char *root, const struct iotide_walker *walker, struct iotide_error *error);

/* True only if the log is known to be absent. Any other error, such as EACCES, gives false. */
bool iotide_log_is_gone(const char *path);

#endif
