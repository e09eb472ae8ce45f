/* membership.h: which process tree, and so which log, a process belongs to. */
#ifndef IOTIDE_RECORDER_PROCESS_MEMBERSHIP_H
#define IOTIDE_RECORDER_PROCESS_MEMBERSHIP_H

#include "recorder/state/recorder.h"
#include "recorder/sys/program.h"

/* True if an ancestor has ruled recording out. Makes no system call. */
bool iotide_membership_is_off(void);
/* Joins the tree that the environment names, or begins one. Returns false, with or without a tree,
 * if this program is not to be recorded. */
bool iotide_membership_begin(const struct iotide_program_args *program);
/* For a process that counts without being recorded. NULL if there is no memory. */
struct iotide_recording *
iotide_membership_private_recording(const struct iotide_program_args *program);
/* True if the program's children are each to begin a log, though it was started inside one. */
bool iotide_membership_ends_here(const struct iotide_program_args *program);
/* Leaves the tree. Under plain preloading the last process out has the log written, and waits. */
void iotide_membership_end(void);

#endif
