/* recovery.h: finds the recordings, stages and parts directories that no process is looking after,
 * and runs the state machine on each. */
#ifndef IOTIDE_COLLECT_RECOVERY_H
#define IOTIDE_COLLECT_RECOVERY_H

#include "collect/state_machine.h"

struct iotide_recovery {
    struct iotide_collect_request request;
    bool quiet;     /* do not list the logs on stdout */
    bool all_users; /* as root, act for each user who has a directory in the spool */

    /* Zero at the start. */
    size_t found;              /* recordings that were taken over, and logs merged without one */
    struct iotide_names parts; /* directories that may now be worth merging */
    struct iotide_names directories; /* where a killed writer may have left a temporary file */
};

/* Recovers these recordings or parts directories, or all that the user has on this node if `count`
 * is 0. Reports each failure on stderr and goes on; returns -1 if there was one. */
int iotide_recover(struct iotide_recovery *recovery, char *const *paths, size_t count);

#endif
