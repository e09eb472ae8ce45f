/* environment.h: what children must find in their environment in order to be recorded. */
#ifndef IOTIDE_RECORDER_PROCESS_ENVIRONMENT_H
#define IOTIDE_RECORDER_PROCESS_ENVIRONMENT_H

#include <stdbool.h>
#include <stddef.h>

#include "recorder/state/monitor_shm.h"
#include "spool/launch.h"

/* Sets IOTIDE_TREE, the path of the recording, in this process and without the heap. It is for
 * start-up, and for turning recording off. */
void iotide_environment_name_recording(const char *path);
/* The same for IOTIDE_LEAD; NULL empties it. */
void iotide_environment_name_lead(const struct iotide_launch *launch);

struct iotide_environment_changes {
    struct {
        const char *name, *value;
    } items[3];
    size_t count;
    const char *unwanted; /* NULL, or the part of LD_PRELOAD to leave out: a library that is gone */
    size_t unwanted_length;
    char shm_names[IOTIDE_SHM_NAMES_SIZE];
};

/* Under `iotide run`, in a recording scope, and for a monitor that includes children, a child is
 * followed whatever environment it is given. True if `environment` needs changes for that,
 * or names the recorder where the loader would not find it. */
bool iotide_environment_needs(struct iotide_environment_changes *changes, char *const *environment);
/* The bytes that iotide_environment_change() needs. */
size_t iotide_environment_changed_size(const struct iotide_environment_changes *changes,
                                       char *const *environment);
/* Builds a changed copy in `room`, which is aligned for pointers. */
char **iotide_environment_change(const struct iotide_environment_changes *changes,
                                 char *const *environment, void *room);

/* For system() and popen(), which take no environment: a shell command that sets the variables
 * and then runs `command`. NULL if none is needed; else release it with iotide_sys_unmap(). */
char *iotide_environment_wrap_command(const char *command, size_t *size);

#endif
