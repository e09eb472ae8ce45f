/* hooks.h: how process/ tells api/ and wrap/, which it may not call, of start, fork and exit.
 *
 * The table is constant, is defined in wrap/hooks.c, and is one of the recorder's two upward
 * references (the other is the lazy start, in state/recorder.h). No member is NULL.
 */
#ifndef IOTIDE_RECORDER_PROCESS_HOOKS_H
#define IOTIDE_RECORDER_PROCESS_HOOKS_H

#include "recorder/state/recorder.h"

struct iotide_lifecycle_hooks {
    /* The process has its journal, and no call has been counted yet. */
    void (*journal_opened)(struct iotide_recorder *recorder);
    /* After journal_opened, in a process that was dormant until now. */
    void (*activated)(struct iotide_recorder *recorder);
    /* At the end of the library's constructor, in the primary instance of an unprivileged process.
     */
    void (*loaded)(bool is_dormant);
    /* In the child of a fork, with signals blocked, once the child has its journal. */
    void (*forked)(void);
    /* In exit(), after the program's destructors and before its streams are flushed. */
    void (*destructors_done)(void);
    /* On any exit, once the journal has the exit status and before the log is written. */
    void (*exited)(void);
};

extern const struct iotide_lifecycle_hooks iotide_lifecycle_hooks;

#endif
