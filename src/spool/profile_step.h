/* profile_step.h: how a process asks the command for its profiles. The recorder runs the command
 * under another name:
 *
 *   iotide-profile-step STEP RECORDING JOURNAL WINDOW CONFIG KEY RANK SIZE
 *
 * WINDOW is a file with a manager's running totals, or empty. KEY is the same for the ranks that
 * make one profile together, and empty for a process that is alone.
 */
#ifndef IOTIDE_SPOOL_PROFILE_STEP_H
#define IOTIDE_SPOOL_PROFILE_STEP_H

#define IOTIDE_STEP_PROGRAM "iotide-profile-step"

#define IOTIDE_STEP_START "start"
#define IOTIDE_STEP_STOP "stop"
#define IOTIDE_STEP_FLUSH "flush"
#define IOTIDE_STEP_FLUSH_STOPPED "flush-stopped"
/* A flush whose string nothing has checked yet. */
#define IOTIDE_STEP_FLUSH_SETTING "flush-setting"

#endif
