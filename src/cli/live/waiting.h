/* waiting.h: sleeping until there is news, or until the user asks a live command to stop. */
#ifndef IOTIDE_CLI_LIVE_WAITING_H
#define IOTIDE_CLI_LIVE_WAITING_H

#include "cli/command.h"

/* Seconds on a clock that never steps. */
double iotide_now_s(void);

/* From now on SIGINT, SIGTERM and SIGHUP only make iotide_wait() return false. Call it before any
 * thread starts. */
void iotide_catch_stop_signals(void);
/* `fd` may be -1, and `seconds` infinite. */
bool iotide_wait(int fd, double seconds);

/* Reads --interval, or prints a usage error and returns false. */
bool iotide_value_interval(const struct iotide_arguments *arguments, double *seconds);

#endif
