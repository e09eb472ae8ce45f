/* keeper.h: the supervisor's care of the journals. It packs those of ended processes, and holds the
 * others open, so that they survive the removal of the spool. */
#ifndef IOTIDE_COLLECT_SUPERVISOR_KEEPER_H
#define IOTIDE_COLLECT_SUPERVISOR_KEEPER_H

#include "base/array.h"
#include "spool/recording.h"

struct iotide_held_file {
    int fd;
    char name[80];
};

struct iotide_keeper {
    struct iotide_recording *recording;
    int directory;
    size_t most_held;
    IOTIDE_ARRAY(struct iotide_held_file) held;
    uint64_t rest_until_ns, due_ns; /* a `due_ns` of 0 is never */
    char rescued_path[IOTIDE_SPOOL_PATH_SIZE];
};

/* Call it after the command has started, because it raises the limit on descriptors. */
void iotide_keeper_start(struct iotide_keeper *keeper, struct iotide_recording *recording);
/* For SIGIO, which the kernel sends when the directory has changed. Sets `due_ns`. */
void iotide_keeper_notice_change(struct iotide_keeper *keeper);
void iotide_keeper_tend(struct iotide_keeper *keeper);
/* The path to read the recording from: its own, or that of an up-to-date copy (spool/rescue.h) if
 * any of it was removed. NULL if the copy cannot be made. */
const char *iotide_keeper_path(struct iotide_keeper *keeper);
void iotide_keeper_free(struct iotide_keeper *keeper);

#endif
