/* supervisor.h: starts a command and stands in for it: passes on signals, and reaps what it leaves.
 */
#ifndef IOTIDE_COLLECT_RECORDING_SUPERVISOR_H
#define IOTIDE_COLLECT_RECORDING_SUPERVISOR_H

#include <signal.h>

#include "collect/journal/collect.h"
#include "spool/recording.h"

struct iotide_supervisor {
    const struct iotide_recording *tree;
    pid_t child;
    bool child_ended;
    int wait_status;
    sigset_t watched;
    uint64_t next_glimpse_ns;
    IOTIDE_ARRAY(struct iotide_child_exit_status) sightings;
    struct iotide_proc_io kernel; /* of all that were reaped */
    bool has_kernel;
};

enum iotide_supervisor_event {
    IOTIDE_COMMAND_ENDED,
    IOTIDE_TOLD_TO_END, /* SIGTERM, which has been passed on */
    IOTIDE_TIME_IS_UP,
};

/* Replaces this process by the command, or says why not and returns the shell's status for that. */
int iotide_exec_command(char **command);

/* Returns 0, or the status to exit with. */
int iotide_supervisor_start(struct iotide_supervisor *supervisor,
                            const struct iotide_recording *tree, char **command);
/* Waits for at most `seconds`, or for ever if that is 0. */
enum iotide_supervisor_event iotide_supervisor_wait(struct iotide_supervisor *supervisor,
                                                    uint64_t seconds);
/* Gives what the command left running a moment to end. True if all did. */
bool iotide_supervisor_wait_for_stragglers(struct iotide_supervisor *supervisor);
/* Dies of the command's signal, or returns its exit status. */
int iotide_supervisor_end_alike(struct iotide_supervisor *supervisor);

#endif
