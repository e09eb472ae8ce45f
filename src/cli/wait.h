/* wait.h: sleeps between the updates of `watch` and `predict`, and handles the signals that stop
 * them. */
#ifndef IOTIDE_CLI_WAIT_H
#define IOTIDE_CLI_WAIT_H

#include "base/clock.h"
#include "cli/command.h"

/* Blocks SIGINT, SIGTERM and SIGHUP, which then only make iotide_wait() return false. Call it
 * before any thread starts (libzmq has some), so that threads inherit the signal mask. */
void iotide_catch_stop_signals(void);
/* Waits until `fd` is readable or the time is up; `fd` may be -1, and `seconds` infinite.
 * Returns false once a stop signal is pending. */
bool iotide_wait(int fd, double seconds);

/* Reads --interval, or prints a usage error and returns false. */
bool iotide_value_interval(const struct iotide_arguments *arguments, double *seconds);

#endif
