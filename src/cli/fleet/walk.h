/* walk.h: finds the logs below a folder, holding no more than one name for each level. */
#ifndef IOTIDE_CLI_FLEET_WALK_H
#define IOTIDE_CLI_FLEET_WALK_H

#include "fleet/store.h"

struct iotide_walker {
    /* Returns 0 to go on, or -1. */
    int (*visit)(void *context, const char *path, struct iotide_stamp stamp,
                 struct iotide_error *error);
    /* Told of what cannot be looked at; the walk goes on. */
    void (*complain)(void *context, const struct iotide_error *problem);
    void *context;
};

/* `root` is absolute. If it is a file, it is visited whatever its name. */
int iotide_walk(const char *root, const struct iotide_walker *walker, struct iotide_error *error);

/* True only if the log is known not to be there; a folder that cannot be searched proves nothing.
 */
bool iotide_log_is_gone(const char *path);

#endif
